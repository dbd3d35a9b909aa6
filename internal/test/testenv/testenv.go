// Package testenv gives tests what they share: outside test data, the built
// binaries, scratch images and configs, and a real MCP client.
package testenv

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Shared returns the path of a file or folder under KNOLO_TESTDATA. It skips
// the test when that is unset, and fails it when the file is missing.
func Shared(t testing.TB, relative string) string {
	t.Helper()
	root := os.Getenv("KNOLO_TESTDATA")
	if root == "" {
		t.Skip("KNOLO_TESTDATA does not name the folder of Knolo's vectors and the public corpora")
	}
	path := filepath.Join(root, filepath.FromSlash(relative))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// ReadShared returns the content of a file under KNOLO_TESTDATA.
func ReadShared(t testing.TB, relative string) []byte {
	t.Helper()
	return ReadFile(t, Shared(t, relative))
}

// SharedJSON decodes a file under KNOLO_TESTDATA.
func SharedJSON[T any](t testing.TB, relative string) (value T) {
	t.Helper()
	if err := json.Unmarshal(ReadShared(t, relative), &value); err != nil {
		t.Fatalf("%s: %v", relative, err)
	}
	return value
}

// ReadFile is os.ReadFile, failing the test on an error.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// WriteFile is os.WriteFile, failing the test on an error.
func WriteFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// Root returns the module's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var (
	binaryDir string
	buildLock sync.Mutex
	// buildEnv is taken before a test can move HOME, and with it Go's caches.
	buildEnv = os.Environ()
)

// Main runs the tests of a package that uses Binary, and exits.
func Main(m interface{ Run() int }) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "knolo-test-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(binaryDir) // a leftover folder is no reason to fail
	os.Exit(code)
}

// Binary returns the path of cmd/name, which is built on first use.
func Binary(t testing.TB, name string) string {
	t.Helper()
	if binaryDir == "" {
		t.Fatal("TestMain must call testenv.Main")
	}
	buildLock.Lock()
	defer buildLock.Unlock()
	path := filepath.Join(binaryDir, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if _, err := os.Stat(path); err != nil {
		touchSources(t)
		build := exec.Command("go", "build", "-o", path, "./cmd/"+name)
		build.Dir, build.Env = Root(), buildEnv
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("building %s: %v\n%s", name, err, output)
		}
	}
	return path
}

// touchSources lists the module's folders. go test caches a result until a file
// that the test itself opened changes, and cannot see what go build reads.
func touchSources(t testing.TB) {
	err := filepath.WalkDir(Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
