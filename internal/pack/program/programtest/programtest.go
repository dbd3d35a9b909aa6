// Package programtest gives tests the installed programs, or stand-ins for them.
package programtest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Need skips a test whose program could not be found, which err reports. With
// KNOLO_NEED_PROGRAMS set it fails the test.
func Need(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("KNOLO_NEED_PROGRAMS") != "":
		t.Fatal(err)
	default:
		t.Skip(err)
	}
}

// Main is a TestMain that runs standIn when the test binary is started as command.
func Main(m *testing.M, command string, standIn func(args []string) (exitCode int)) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == command {
		os.Exit(standIn(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// StandIn makes the test binary the only program on PATH, under the name command.
func StandIn(t testing.TB, command string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir+string(os.PathListSeparator)+filepath.Join(os.Getenv("SystemRoot"), "System32")) // for taskkill
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	if runtime.GOOS != "windows" {
		err = os.Symlink(self, filepath.Join(dir, command))
	} else if binary, readErr := os.ReadFile(self); readErr != nil {
		err = readErr
	} else {
		err = os.WriteFile(filepath.Join(dir, command+".exe"), binary, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
}
