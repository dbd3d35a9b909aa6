package gitignore

import (
	"flag"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the property tests' seed; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestRules(t *testing.T) {
	for _, tc := range []struct {
		rules         string
		ignored, kept []string // a final slash marks a folder
	}{
		{"a.md", []string{"a.md", "x/a.md", "a.md/"}, []string{"A.md", "ba.md"}},
		{"/a.md", []string{"a.md"}, []string{"x/a.md"}},
		{"x/a.md", []string{"x/a.md"}, []string{"y/x/a.md"}},
		{"build/", []string{"build/", "x/build/"}, []string{"build"}},
		{"*.md\n!keep.md", []string{"a.md"}, []string{"x/keep.md"}},
		{"!keep.md\n*.md", []string{"keep.md"}, nil},
		{"x/*.md", []string{"x/a.md"}, []string{"x/y/a.md"}},
		{"**/tmp", []string{"tmp", "x/y/tmp/"}, []string{"xtmp"}},
		{"x/**", []string{"x/a", "x/y/z"}, []string{"x/"}},
		{"x/**/z", []string{"x/z", "x/a/b/z"}, []string{"x/az"}},
		{"# note\n\\#a\n\\!b", []string{"#a", "!b"}, []string{"# note"}},
		{"a  \nb\\ \n c", []string{"a", "b ", " c"}, []string{"b", "c"}},
		{"\uFEFFa\r\nb\r\n", []string{"a", "b"}, nil},
		{"{a,b}", []string{"{a,b}"}, []string{"a"}},
		{"v[[:digit:]x-z]\n[!a-c]?", []string{"v1", "vy", "d1"}, []string{"a1", "v12"}},
		{"[]]\n[a\nb\\", []string{"]"}, []string{"[a", "a", "b", `b\`}},
		{strings.Repeat("*a", 40) + "b", nil, []string{strings.Repeat("a", 200)}},
	} {
		rules := Rules{}.With("", tc.rules)
		for _, p := range slices.Concat(tc.ignored, tc.kept) {
			name, isDir := strings.CutSuffix(p, "/")
			if got, want := rules.Ignores(name, isDir), slices.Contains(tc.ignored, p); got != want {
				t.Errorf("%q ignores %q: %v, want %v", tc.rules, p, got, want)
			}
		}
	}
}

func TestSiblingFoldersKeepTheirOwnRules(t *testing.T) {
	top := Rules{}.With("", "*.md\nx\ny")
	a, b := top.With("a", "!/keep.md"), top.With("b", "*.txt")
	if a.Ignores("a/keep.md", false) || !a.Ignores("a/sub/keep.md", false) || !b.Ignores("b/keep.md", false) {
		t.Error("a folder's rules must override those above it, in that folder alone")
	}
}

func TestAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := t.TempDir()
	git := func(t rapid.TB, args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "core.ignoreCase=false"}, args...)...)
		cmd.Dir = root
		cmd.Env = []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return string(out)
	}
	write := func(t rapid.TB, name, content string) {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	git(t, "init", "-q")
	var files []string
	for _, dir := range []string{"", "a", "a/a", "a/b", "a/b/a", "b"} {
		for _, name := range []string{"ab", "b.md", "c", "1", "a b", "!", "]"} {
			files = append(files, path.Join(dir, name))
			write(t, path.Join(dir, name), "")
		}
	}
	slices.Sort(files)

	token := rapid.SampledFrom([]string{
		"a", "b", "c", ".md", "/", "/", "*", "*", "**/", "/**", "?", "!", "\n", "\n", "\n!", " ", `\ `, `\!`,
		"[a-c]", "[!a]", "[]b]", "[[:digit:]]", "#",
	})
	rapid.Check(t, func(t *rapid.T) {
		content := map[string]string{}
		for _, dir := range []string{"", "a", "a/b"} {
			content[dir] = strings.Join(rapid.SliceOfN(token, 0, 10).Draw(t, "rules"), "")
			// Some releases of git let "a**/b" cross folders, against its manual.
			for _, c := range "abcd !#" {
				content[dir] = strings.ReplaceAll(content[dir], string(c)+"**", string(c)+"?*")
			}
			write(t, path.Join(dir, ".gitignore"), content[dir])
		}
		var got []string
		for _, file := range files {
			rules, dir, ignored := Rules{}, "", false
			for name := range strings.SplitSeq(file, "/") {
				rules = rules.With(dir, content[dir])
				dir = path.Join(dir, name)
				ignored = ignored || rules.Ignores(dir, dir != file)
			}
			if !ignored {
				got = append(got, file)
			}
		}
		want := strings.Split(git(t, "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"), "\x00")
		want = slices.DeleteFunc(want, func(p string) bool { return p == "" || path.Base(p) == ".gitignore" })
		if !slices.Equal(got, want) {
			t.Fatalf("rules %q keep\n%q, git keeps\n%q", content, got, want)
		}
	})
}
