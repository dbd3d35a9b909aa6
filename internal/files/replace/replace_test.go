package replace_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(t *testing.T, dir string) (all []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

// litter makes a file as a command that was killed an hour ago left it.
func litter(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte("half"), 0o600))
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "page")
	must(t, replace.Bytes(path, replace.Private, []byte("old")))
	failure := errors.New("no more")
	err := replace.File(path, replace.Private, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	})
	if !errors.Is(err, failure) || !replace.Holds(path, []byte("old")) || len(names(t, dir)) != 1 {
		t.Errorf("got %v, and the folder has %q", err, names(t, dir))
	}
}

func TestModesAndLinksStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	mode := func() os.FileMode {
		info, err := os.Stat(path)
		must(t, err)
		return info.Mode().Perm()
	}
	must(t, replace.Bytes(path, replace.Private, []byte("one")))
	if mode() != 0o600 {
		t.Errorf("a private file has the mode %o", mode())
	}
	must(t, os.Chmod(path, 0o664))
	must(t, os.Symlink(path, link))
	must(t, replace.Bytes(link, replace.Private, []byte("two")))
	if mode() != 0o664 || !replace.Holds(path, []byte("two")) {
		t.Errorf("the link's target has the mode %o, or the old text", mode())
	}
}

func TestErrorsNameTheTarget(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "file")} {
		err := replace.Bytes(path, replace.Shared, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "cannot write ") || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestNextRunClearsOnlyWhatIsAbandoned(t *testing.T) {
	dir := t.TempDir()
	litter(t, filepath.Join(dir, ".knolo-1.tmp"))
	litter(t, filepath.Join(dir, "notes.tmp"))
	must(t, replace.File(filepath.Join(dir, "first"), replace.Shared, func(io.Writer) error {
		return replace.Bytes(filepath.Join(dir, "second"), replace.Shared, nil)
	}))
	if got := names(t, dir); !slices.Equal(got, []string{"first", "notes.tmp", "second"}) {
		t.Errorf("the folder has %q", got)
	}
}

func TestScratchClearsOnlyWhatIsAbandoned(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	litter(t, filepath.Join(temp, "knolo-scratch-old", ".held"))
	litter(t, filepath.Join(temp, "knolo-scratch-old", "files", "salaries.doc"))
	first, removeFirst, err := replace.Scratch()
	must(t, err)
	_, removeSecond, err := replace.Scratch()
	must(t, err)
	if got := names(t, temp); len(got) != 2 || slices.Contains(got, "knolo-scratch-old") || len(names(t, first)) != 0 {
		t.Errorf("the temporary folder has %q", got)
	}
	removeFirst()
	removeSecond()
	if got := names(t, temp); len(got) != 0 {
		t.Errorf("%q stayed", got)
	}
}
