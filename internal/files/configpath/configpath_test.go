package configpath

import (
	"path/filepath"
	"testing"
)

func TestExpand(t *testing.T) {
	homeDir, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", homeDir)
	t.Setenv("USERPROFILE", homeDir)
	for path, want := range map[string]string{
		"~": homeDir, "~/a b": filepath.Join(homeDir, "a b"),
		"${configDir}": dir, "${configDir}/../a": filepath.Join(filepath.Dir(dir), "a"),
		"": "", "a": "", "~other/a": "", "${configDir}a": "", "a/${configDir}": "",
	} {
		got, err := Expand(path, dir)
		if got != want || (err == nil) != (want != "") || IsAbbreviated(path) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", path, got, err, want)
		}
	}
	t.Chdir(dir)
	for path, want := range map[string]string{"~/a": filepath.Join(homeDir, "a"), "~a": filepath.Join(dir, "~a")} {
		if got, err := Absolute(path); got != want {
			t.Errorf("%q from the command line: got %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestAbbreviate(t *testing.T) {
	dir := t.TempDir()
	inside, beside := filepath.Join(dir, "a", "b"), filepath.Join(dir+"2", "a")
	for _, tc := range []struct{ path, dir, want string }{
		{inside, dir, "${configDir}/a/b"}, {beside, dir, beside}, {inside, "", inside},
	} {
		got := Abbreviate(tc.path, tc.dir)
		if back, err := Expand(got, tc.dir); got != tc.want || back != tc.path {
			t.Errorf("%q in %q: got %q, which expands to %q, %v", tc.path, tc.dir, got, back, err)
		}
	}
}
