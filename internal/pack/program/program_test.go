package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
)

func TestMain(m *testing.M) {
	programtest.Main(m, "standin", func(args []string) int {
		switch args[0] {
		case "--version":
			fmt.Println("standin 1.2.3 (build 4)\n library 5")
		case "crash":
			fmt.Fprintln(os.Stderr, "first\nlast \x1b[2Jwords")
			return 3
		case "launch": // as soffice does
			_ = exec.Command(os.Args[0], "grow", args[1]).Run()
		case "grow":
			for i := range 3000 {
				_ = os.WriteFile(args[1], make([]byte, i), 0o600)
				time.Sleep(10 * time.Millisecond)
			}
		case "sleep":
			pause, _ := time.ParseDuration(args[1])
			time.Sleep(pause)
		default:
			fmt.Print(strings.Join(args, "|"))
		}
		return 0
	})
}

func standIn(t *testing.T) Program {
	programtest.StandIn(t, "standin")
	p, err := Find(Spec{Command: "standin"})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAProgramIsFoundInItsUsualPlace(t *testing.T) {
	installed := standIn(t).path
	t.Setenv("PATH", t.TempDir())
	spec := Spec{"standin", map[string][]string{runtime.GOOS: {"${PLACE}" + installed[len(filepath.Dir(installed)):]}}, Install{"apt it", "brew it", "winget it"}}
	_, err := Find(spec)
	for _, want := range []string{"standin", "apt it", "brew it", "winget it"} {
		if _, ok := errors.AsType[*MissingError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a MissingError with %q", err, want)
		}
	}
	t.Setenv("PLACE", filepath.Dir(installed))
	p, err := Find(spec)
	if err != nil {
		t.Fatal(err)
	}
	if release, err := p.Release(t.Context()); release != "standin 1.2.3" {
		t.Errorf("got the release %q, %v", release, err)
	}
}

func TestArgumentsReachNoShell(t *testing.T) {
	out, err := standIn(t).Run(t.Context(), Call{Args: []string{"a b", "$(x); *"}, Limit: time.Minute})
	if string(out.Stdout) != "a b|$(x); *" {
		t.Errorf("got %q, %v", out.Stdout, err)
	}
}

func TestCrashesAndHangsAreFailures(t *testing.T) {
	p := standIn(t)
	for want, call := range map[string]Call{
		`standin failed (exit status 3): "last \x1b[2Jwords"`: {Args: []string{"crash"}, Limit: time.Minute},
		"standin was stopped after 100ms":                     {Args: []string{"sleep", "1m"}, Limit: 100 * time.Millisecond},
	} {
		_, err := p.Run(t.Context(), call)
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Error() != want {
			t.Errorf("got %v, want the Failure %s", err, want)
		}
	}
}

func TestTheLimitIsForEachStep(t *testing.T) {
	steps := 0
	call := Call{Args: []string{"sleep", "300ms"}, Limit: 100 * time.Millisecond, Steps: func() int { steps++; return steps }}
	if _, err := standIn(t).Run(t.Context(), call); err != nil {
		t.Error(err)
	}
}

func TestAnInterruptKillsWhatTheProgramStarted(t *testing.T) {
	file := filepath.Join(t.TempDir(), "sign of life")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := standIn(t).Run(ctx, Call{Args: []string{"launch", file}, Limit: 2 * time.Second, Steps: func() int {
		if _, err := os.Stat(file); err == nil {
			interrupt()
		}
		return int(time.Now().UnixNano())
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	time.Sleep(100 * time.Millisecond)
	if _, err := os.Stat(file); err == nil {
		t.Error("the program's child still runs")
	}
}
