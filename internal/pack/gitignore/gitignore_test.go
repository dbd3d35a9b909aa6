package gitignore

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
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
		{"a.md", []string{"a.md", "x/a.md", "a.md/", "A.md"}, []string{"ba.md"}},
		{"/a.md", []string{"a.md"}, []string{"x/a.md"}},
		{"x/a.md", []string{"x/a.md"}, []string{"y/x/a.md"}},
		{"build/", []string{"build/", "x/build/"}, []string{"build"}},
		{"*.md\n!keep.md", []string{"a.md"}, []string{"x/keep.md"}},
		{"*.md\n!keep.md", []string{"Keep.md"}, []string{"keep.md"}},
		{"ÄRZTE/\nstraße\nİZİN", []string{"Ärzte/", "STRASSE", "izin"}, []string{"arzte/"}},
		{"[!a-z]*", []string{"Pay", "1"}, []string{"pay"}},
		{"./a\nb\\c", []string{"bc"}, []string{"a", "b/c"}},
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
			if got, want := rules.Match(name, isDir).Ignored(), slices.Contains(tc.ignored, p); got != want {
				t.Errorf("%q ignores %q: %v, want %v", tc.rules, p, got, want)
			}
		}
	}
}

func TestSiblingFoldersKeepTheirOwnRules(t *testing.T) {
	top := Rules{}.With("", "*.md\nx\ny")
	a, b := top.With("a", "!/keep.md"), top.With("b", "*.txt")
	if a.Match("a/keep.md", false).Ignored() || !a.Match("a/sub/keep.md", false).Ignored() || !b.Match("b/keep.md", false).Ignored() {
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
				ignored = ignored || rules.Match(dir, dir != file).IgnoredByGit()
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

func TestRulesAsPeopleTypeThem(t *testing.T) {
	const file = "hr/pay [2025].md"
	for rule, literal := range map[string]bool{
		"./hr/pay [2025].md": true, `hr\pay [2025].md`: true, `.\HR\Pay [2025].MD`: true, `pay \[2025\].md`: true,
		`./hr/pay \[2025\].md`: true, "\t\"hr/pay [2025].md\" ": true, `hr\*`: false, "./hr/*.MD": false,
	} {
		matches := Rules{}.WithTyped("", rule).Match(file, false)
		if !matches.Ignored() || matches[0].Literal != literal {
			t.Errorf("%s: got %+v", rule, matches)
		}
		if other := (Rules{}).WithTyped("", rule).Match("public/pay.md", false); other.Ignored() {
			t.Errorf("%s ignores another file", rule)
		}
	}
	for _, negation := range []string{"!./hr/pay.md", `!hr\pay.md`, "!HR/pay.md"} {
		if !(Rules{}).WithTyped("", "*.md\n"+negation).Match("hr/pay.md", false).Ignored() {
			t.Errorf("%s brings a file in", negation)
		}
	}
}

// The index must lose no match, and no loose reading may let in what git ignores.
func FuzzMatch(f *testing.F) {
	f.Add("*.md\n!a/[Kk]eep*\n./B\\c", "a/Keep.md")
	f.Add("x[]a]É{b,c}?\n**/ß", "xaÉ{b,c}d")
	f.Fuzz(func(t *testing.T, content, path string) {
		rules := Rules{}.WithTyped("", norm.NFC.String(content))
		if path = norm.NFC.String(path); rules.innermost == nil || len(content)+len(path) > 500 {
			return
		}
		matches := rules.Match(path, false)
		for _, r := range rules.innermost.readings {
			if r.matches(path, Fold(path), false) && !slices.ContainsFunc(matches, func(m Match) bool { return m.Rule == r.rule }) {
				t.Errorf("the index loses %q for %q", r.rule.Text, path)
			}
		}
		if matches.IgnoredByGit() && !matches.Ignored() {
			t.Errorf("%q comes in", path)
		}
	})
}

func manyRules(n int) Rules {
	var content strings.Builder
	for i := range n / 5 {
		fmt.Fprintf(&content, "/team%[1]d/private/\nnotes-%[1]d.md\n*.v%[1]d.bak\narchive/**/draft-%[1]d-*\n*secret%[1]d*.[Mm]d\n", i)
	}
	return Rules{}.WithTyped("", content.String())
}

func TestAPathMeetsFewRules(t *testing.T) {
	if met := manyRules(5000).innermost.index.Candidates("archive/team12/private/report-7.md"); len(met) > 10 {
		t.Errorf("%d readings are tried", len(met))
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(n, "-rules"), func(b *testing.B) {
			rules := manyRules(n)
			for b.Loop() {
				rules.Match("archive/team12/public/report-7.md", false)
			}
		})
	}
}
