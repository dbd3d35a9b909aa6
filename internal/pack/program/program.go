// Package program finds and runs the two programs that knolo-pack can be asked
// to use, Tesseract and LibreOffice. No shell is involved.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// A Spec says where a program is found, and how it is installed.
type Spec struct {
	Command string
	// Places lists, by GOOS, where installers put the program without adding it
	// to PATH. A place may begin with an environment variable, as in ${HOME}.
	Places  map[string][]string
	Install Install
}

// Install holds the command that installs something on each system.
type Install struct{ Debian, MacOS, Windows string }

// A MissingError reports a program, or a part of one, that is needed and not
// installed. It must stop the run, or the image would depend on the machine.
type MissingError struct {
	Problem string
	Install Install
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("%s; to install it:\n  Debian, Ubuntu: %s\n  macOS:          %s\n  Windows:        %s",
		e.Problem, e.Install.Debian, e.Install.MacOS, e.Install.Windows)
}

// A Failure is a crash or a hang of one run. It need not happen again, so it
// costs the file that was being read, and is never remembered.
type Failure struct{ Command, What string }

func (f *Failure) Error() string { return f.Command + " " + f.What }

// A Program is one that is installed.
type Program struct{ command, path string }

// Find looks on PATH, and then in the usual places. Its error is a [*MissingError].
func Find(spec Spec) (Program, error) {
	for _, place := range append([]string{spec.Command}, spec.Places[runtime.GOOS]...) {
		// LookPath refuses what it finds in the working folder, which may be the one packed.
		if path, err := exec.LookPath(expand(place)); err == nil {
			return Program{spec.Command, path}, nil
		}
	}
	return Program{}, &MissingError{spec.Command + " is needed, and is not on PATH", spec.Install}
}

// expand returns nothing for a place whose variable is not set.
func expand(place string) string {
	complete := true
	place = os.Expand(place, func(name string) string {
		value := os.Getenv(name)
		complete = complete && value != ""
		return value
	})
	if !complete {
		return ""
	}
	return place
}

// A Call is one run of a program.
type Call struct {
	Args  []string
	Env   []string // added to this process's own
	Dir   string
	Stdin io.Reader
	// Limit is how long the program may take over one step of its work.
	Limit time.Duration
	// Steps, if set, counts the steps done. Without it the whole run is one.
	Steps func() int
}

// Output is what a program printed, up to 32 MiB of each.
type Output struct{ Stdout, Stderr []byte }

const (
	maxOutputBytes = 32 << 20
	checksPerLimit = 20
	// pipePatience is how long a child's child may hold the pipes open.
	pipePatience = 2 * time.Second
)

var errHung = errors.New("the program made no progress")

// Run waits for the program. A crash or a hang is a [*Failure]. When ctx ends
// or the limit passes, the program is killed with all that it started.
func (p Program) Run(ctx context.Context, call Call) (Output, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go watch(running, call, stop)

	var stdout, stderr boundedBuffer
	cmd := exec.CommandContext(running, p.path, call.Args...)
	cmd.Dir, cmd.Env = call.Dir, append(os.Environ(), call.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Stdin, &stdout, &stderr
	cmd.WaitDelay = pipePatience
	killAsTree(cmd)
	err := cmd.Run()

	out := Output{stdout.data, stderr.data}
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return out, context.Cause(ctx)
	case stdout.overflowed:
		return out, &Failure{p.command, fmt.Sprintf("printed more than %d MiB", maxOutputBytes>>20)}
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case errors.Is(context.Cause(running), errHung):
		return out, &Failure{p.command, fmt.Sprintf("was stopped after %v", call.Limit)}
	case exited:
		return out, &Failure{p.command, fmt.Sprintf("failed (%v)%s", exit, lastWords(out.Stderr))}
	}
	return out, fmt.Errorf("cannot run %s: %w", p.command, err)
}

func watch(ctx context.Context, call Call, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(call.Limit / checksPerLimit)
	defer ticker.Stop()
	for steps, idle := 0, 0; idle < checksPerLimit; idle++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if call.Steps == nil {
			continue
		}
		if now := call.Steps(); now != steps {
			steps, idle = now, -1
		}
	}
	stop(errHung)
}

// lastWords quotes the last line of a program's complaints.
func lastWords(stderr []byte) string {
	stderr = bytes.TrimSpace(stderr)
	if len(stderr) == 0 {
		return ""
	}
	return fmt.Sprintf(": %.200q", stderr[bytes.LastIndexByte(stderr, '\n')+1:])
}

// Release returns the program's name and version, such as "tesseract 5.3.0".
// Its error is no [*Failure]: a program that cannot tell them is broken for every file.
func (p Program) Release(ctx context.Context, args ...string) (string, error) {
	out, err := p.Run(ctx, Call{Args: append(args, "--version"), Limit: time.Minute})
	if failure, ok := errors.AsType[*Failure](err); ok {
		return "", fmt.Errorf("%s --version %s; install it again", p.command, failure.What)
	}
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.ToValidUTF8(string(out.Stdout), ""))
	if len(words) < 2 {
		return "", fmt.Errorf("%s --version names no release; install a current one", p.command)
	}
	return words[0] + " " + words[1], nil
}

type boundedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxOutputBytes {
		b.overflowed = true
	} else {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}
