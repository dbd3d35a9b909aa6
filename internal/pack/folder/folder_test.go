package folder

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
)

// tree writes files under a new folder. Content "-> x" makes a link to x.
func tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			if err := os.Symlink(target, name); err != nil {
				t.Skipf("cannot make links here: %v", err)
			}
		} else if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

const taken Reason = "taken"

func expect(t *testing.T, dir string, selection Selection, want map[string]Reason) *Listing {
	t.Helper()
	listing, err := List(dir, selection)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]Reason{}
	for _, f := range listing.Files {
		got[f.Path] = taken
	}
	for _, s := range listing.Skipped {
		got[s.Path] = s.Reason
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	return listing
}

func globs(t testing.TB, parse func(string) (Glob, error), patterns ...string) (out []Glob) {
	t.Helper()
	for _, p := range patterns {
		g, err := parse(p)
		if err != nil {
			t.Fatal(err)
		}
		out = append(out, g)
	}
	return out
}

func TestTypesAndGlobs(t *testing.T) {
	want := map[string]Reason{
		"a.md": taken, "B.MDX": taken, "c.txt": taken, "d/e.rst": taken, "d/f.adoc": taken, "logo.png": OtherType,
		"d/main.go": taken, "d/main_test.go": Excluded, "src/x/Makefile": taken, "d/src/Makefile": OtherType,
		"old.md": Excluded, "d/old.md": taken, ".env.md": Hidden,
	}
	files := map[string]string{"d/drafts/a.md": "", ".github/a.md": "", "cafe\u0301.md": ""}
	for name := range want {
		files[name] = ""
	}
	maps.Copy(want, map[string]Reason{"d/drafts/": Excluded, ".github/": Hidden, "caf\u00e9.md": taken})
	listing := expect(t, tree(t, files), Selection{
		Include: globs(t, ParseInclude, "*.{go,py}", "./src", "*.rs"),
		Exclude: globs(t, ParseExclude, "*_test.go", "drafts/", "/old.md"),
	}, want)
	if len(listing.Unused) != 1 || listing.Unused[0].String() != "*.rs" {
		t.Errorf("unused globs: %v", listing.Unused)
	}
}

func TestGitignore(t *testing.T) {
	root := tree(t, map[string]string{
		".gitignore":           "*.md\n", // above the repository
		"repo/.git/HEAD":       "",
		"repo/.gitignore":      "/docs/private/\n*.local.md\nsite\n*.txt\n",
		"repo/docs/.gitignore": "\xff\xfe!\x00k\x00*\x00\r\x00\n\x00", // "!k*" from PowerShell
		"repo/docs/a.md":       "", "repo/docs/a.local.md": "", "repo/docs/k.local.md": "", "repo/docs/private/k.md": "",
		"repo/docs/sub/.git": "", "repo/docs/sub/a.local.md": "",
		"repo/site/a.txt": "",
	})
	expect(t, filepath.Join(root, "repo/docs"), Selection{}, map[string]Reason{
		".gitignore": Hidden, "a.md": taken, "a.local.md": Ignored, "k.local.md": taken, "private/": Ignored,
		"sub/.git": Hidden, "sub/a.local.md": taken,
	})
	expect(t, filepath.Join(root, "repo/site"), Selection{}, map[string]Reason{"a.txt": taken})
}

func TestLinks(t *testing.T) {
	root := tree(t, map[string]string{
		"outside.md": "", "docs2/a.md": "", "entry": "-> docs",
		"docs/d/a.md": "", "docs/.env": "",
		"docs/alias.md": "-> d/a.md", "docs/out.md": "-> ../outside.md", "docs/near": "-> ../docs2", "docs/env.md": "-> .env",
		"docs/gone.md": "-> nothing", "docs/self.md": "-> self.md", "docs/d/up": "-> ..",
	})
	expect(t, filepath.Join(root, "entry"), Selection{}, map[string]Reason{
		"d/a.md": taken, ".env": Hidden, "alias.md": taken, "out.md": LinkOutside, "near": LinkOutside, "env.md": LinkSkipped,
		"gone.md": LinkBroken, "self.md": LinkBroken, "d/up/": LinkFolder,
	})
}

func TestOwnOutput(t *testing.T) {
	for _, out := range []string{"", "sub/"} {
		root := tree(t, map[string]string{
			out + "a.md": "", out + "a.json": "", out + "knolo-mcp.json": "", out + "x.policy.json": "", out + "x.knolo": "",
			"other/y.policy.json": "", "audit/qr_1.json": "",
		})
		expect(t, root, Selection{Include: globs(t, ParseInclude, "*"), OutDir: filepath.Join(root, out), AuditDir: filepath.Join(root, "audit")}, map[string]Reason{
			out + "a.md": taken, out + "a.json": taken, out + "knolo-mcp.json": OwnOutput, out + "x.policy.json": OwnOutput, out + "x.knolo": OwnOutput,
			"other/y.policy.json": taken, "audit/": OwnOutput,
		})
		if _, err := List(root, Selection{AuditDir: root}); err == nil || !strings.Contains(err.Error(), "--audit-dir") {
			t.Errorf("packing the auditDir itself: got %v", err)
		}
	}
}

func TestNamesThatCannotBeStored(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the file system may refuse or merge these names")
	}
	for want, files := range map[string]map[string]string{
		"is not UTF-8":  {"caf\xe9.md": ""},
		"two files are": {"caf\u00e9.md": "", "cafe\u0301.md": ""},
	} {
		if _, err := List(tree(t, files), Selection{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func readAs(t *testing.T, content, encoding string) (string, error) {
	t.Helper()
	fallback, err := charset.ParseEncoding(encoding)
	if err != nil {
		t.Fatal(err)
	}
	text, err := File{Source: filepath.Join(tree(t, map[string]string{"f": content}), "f")}.Read(fallback, func(int64) error { return nil })
	return string(text), err
}

func TestSavedFormsReadAlike(t *testing.T) {
	for _, text := range []string{"Été 😀\n\nsome plain words\n", "Отпуск\nможно перенести\n", "休暇は翌年に繰り越せます😀\n", "छुट्टी के नियम\n"} {
		readsAlike(t, text)
		readsAlike(t, strings.Repeat(text, 500)) // longer than the sniffed head
	}
}

func readsAlike(t *testing.T, clean string) {
	t.Helper()
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll(clean, "\n", lineEnd)
		forms := []string{text, "\uFEFF" + text, "\uFEFF\uFEFF" + text}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			form, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			forms = append(forms, form)
			if got, err := readAs(t, form[2:], map[bool]string{true: "utf-16le", false: "utf-16be"}[order == unicode.LittleEndian]); got != clean {
				t.Errorf("%.20q reads as %.20q, %v", form[2:], got, err)
			}
		}
		for _, form := range forms {
			for _, encoding := range []string{"", "latin-1", "utf-16le", "iso-2022-jp"} {
				if got, err := readAs(t, form, encoding); err != nil || got != clean {
					t.Errorf("%.20q reads as %.20q, %v", form, got, err)
				}
			}
		}
	}
}

func TestOtherEncodings(t *testing.T) {
	shiftJIS, err := japanese.ShiftJIS.NewEncoder().String("休暇\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ content, encoding, want, wantErr string }{
		{"caf\xe9 \x80", "cp1252", "café €", ""},
		{shiftJIS, "Shift_JIS", "休暇\n", ""},
		{"\x11\x4f\x87\x66\n\x00", "utf-16le", "休暇\n", ""},
		{"a\rb\r\ncaf\xe9", "", "", "line 3 is not UTF-8"},
		{"caf\xe9", "utf-8", "", "--encoding"},
		{"caf\xff", "shift_jis", "", "neither UTF-8 nor shift_jis"},
		{"\xff\xfea\x00b", "", "", "cut short"},
		{"\xff\xfe\xfd\xff", "", "\uFFFD", ""},
		{"a\x00b\x00", "", "", "binary"},
		{"\x1b$B5Y2K\x1b(B\n", "iso-2022-jp", "休暇\n", ""},
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", "", "binary"},
	} {
		got, err := readAs(t, tc.content, tc.encoding)
		if got != tc.want || (err == nil) != (tc.wantErr == "") || err != nil && !strings.Contains(err.Error(), tc.wantErr) {
			t.Errorf("%q as %q: got %q, %v", tc.content, tc.encoding, got, err)
		}
	}
}

func TestControlCharactersInUTF8AreText(t *testing.T) {
	want := strings.Repeat("\x01", sniffBytes-1) + "語" // the head ends inside it
	if got, err := readAs(t, want, ""); got != want {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestBinaries(t *testing.T) {
	for _, content := range []string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "\x00\x01\x02\x03", "hello \x00world", "some\n\x00more", "café \n\x00more", "%PDF-1.4\n", "\x1f\x8b\x08\x02\x03\xa5",
		strings.Repeat("text ", sniffBytes) + "\x00",
	} {
		if _, err := readAs(t, content, "windows-1252"); !errors.Is(err, charset.ErrBinary) {
			t.Errorf("%.20q: got %v", content, err)
		}
	}
}
