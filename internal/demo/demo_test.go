package demo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/demo"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// scratchHome moves the home and cache folders of every system to a new one.
func scratchHome(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	return home
}

func run(t *testing.T, server, dir string) *demo.Tour {
	t.Helper()
	tour, err := demo.Run(t.Context(), server, dir)
	if err != nil {
		t.Fatal(err)
	}
	return tour
}

func TestCommandShowsEachStep(t *testing.T) {
	home := scratchHome(t)
	t.Chdir(t.TempDir())
	for range 2 {
		exit := testenv.Run(t, "", "demo", "--dir", "sample")
		for _, want := range []string{
			"finds 9 tools", "Engineering  8416.55\n", "annual leave?\"\n    people/leave.md, lines 13-22: Leave > Carrying leave over\n", "They expire on 31 March",
			"no hits\n    people/leave.md, lines 32-40: Leave > Parental leave\n", "reveals 1 query", "ok: the bundle proves 1 of",
			"decision allow", "IMAGE_INVALID", "claude mcp add --scope user handbook -- ",
		} {
			if exit.Code != 0 || exit.Stderr != "" || !strings.Contains(exit.Stdout, want) {
				t.Fatalf("want %q in %+v", want, exit)
			}
		}
	}
	if receipts, _ := filepath.Glob("sample/audit/qr_*.json"); len(receipts) != 6 {
		t.Errorf("receipts: %v", receipts)
	}
	if strays, _ := os.ReadDir(home); len(strays) > 0 {
		t.Errorf("wrote %v outside --dir", strays)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	home, server := scratchHome(t), testenv.Binary(t, "knolo-mcp")
	first := run(t, server, "")
	if again := run(t, server, ""); again.Dir != first.Dir || !strings.HasPrefix(first.Dir, home) {
		t.Errorf("unpacked into %s, then %s", first.Dir, again.Dir)
	}
	edited, removed := filepath.Join(first.Dir, "handbook", "people", "leave.md"), filepath.Join(first.Dir, "handbook", "README.md")
	testenv.WriteFile(t, edited, []byte("mine"))
	if err := os.Remove(removed); err != nil {
		t.Fatal(err)
	}

	if next := run(t, server, ""); !strings.HasPrefix(next.Dir, first.Dir+"-") {
		t.Errorf("unpacked into %s", next.Dir)
	}
	if _, err := demo.Run(t.Context(), server, first.Dir); err == nil || !strings.Contains(err.Error(), edited) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(removed); err == nil || string(testenv.ReadFile(t, edited)) != "mine" {
		t.Error("the user's folder was written to")
	}
}

func TestRegistrationOutlivesGoRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	scratchHome(t)
	program := testenv.ReadFile(t, testenv.Binary(t, "knolo-mcp"))
	dir := filepath.Join(t.TempDir(), "it's a $sample")
	for _, place := range []string{"go-build123/b001/exe", "cache/ab/" + strings.Repeat("ab", 32) + "-d"} {
		temporary := filepath.Join(t.TempDir(), place, "knolo-mcp")
		program = append(program, 0) // a later build must not replace the earlier copy
		if err := os.MkdirAll(filepath.Dir(temporary), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(temporary, program, 0o755); err != nil {
			t.Fatal(err)
		}
		tour := run(t, temporary, dir)
		if err := os.Remove(temporary); err != nil {
			t.Fatal(err)
		}
		// This stand-in for the client runs the command that it is given.
		output, err := exec.Command("sh", "-c", `claude() { shift 6; "$@" search rollback; }; `+tour.Register).CombinedOutput()
		if err != nil || !strings.Contains(string(output), "engineering/releases.md") {
			t.Errorf("%s: %v\n%s", tour.Register, err, output)
		}
	}
}
