package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A project is a folder of documents, and the request that packs it.
type project struct {
	*testing.T
	Request
}

func newProject(t *testing.T) project {
	root := t.TempDir()
	return project{t, Request{Folder: filepath.Join(root, "docs"), Target: Target{Dir: filepath.Join(root, "kb")}}}
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(p.Folder, name) }

func (p project) write(name, content string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(content), 0o644))
}

func (p project) update() (*Result, error) { return p.Update(p.Context(), "kb") }

func (p project) updated() *Result {
	p.Helper()
	result, err := p.update()
	p.must(err)
	return result
}

func TestReuseGivesTheFreshImage(t *testing.T) {
	var conversions atomic.Int64
	original := *html.Format
	t.Cleanup(func() { *html.Format = original })
	html.Format.Read = func(src doc.Source, out *doc.Builder) error {
		conversions.Add(1)
		return original.Read(src, out)
	}
	p := newProject(t)
	p.write("a/long.html", strings.Repeat("<h2>Leave</h2><p>Carry over five days.</p><p hidden>Unseen.</p>", 50))
	p.write("blank.html", "<p></p>")
	p.write("rota.html", "<p>Week 1</p>")
	p.updated()
	for _, week := range []struct {
		name   string
		change func()
		want   int64
	}{
		{"one edit", func() { p.write("rota.html", "<p>Week 2</p>") }, 1},
		{"a move", func() { p.must(os.Rename(p.path("a"), p.path("b"))) }, 0},
		{"an address", func() { p.Settings = func(r *recipe.Recipe) { r.BaseURL = "https://example.com/" } }, 0},
		{"no address", func() { p.Settings = func(r *recipe.Recipe) { r.BaseURL = "" } }, 0},
		{"a new converter", func() { html.Format.Version++ }, 3},
	} {
		week.change()
		conversions.Store(0)
		reused := p.updated()
		if got := conversions.Swap(0); got != week.want {
			t.Errorf("%s: %d files are converted, want %d", week.name, got, week.want)
		}
		for _, afresh := range []*bool{&p.Fresh, &p.Check} {
			*afresh = true
			fresh := p.updated()
			*afresh = false
			if fresh.SHA256 != reused.SHA256 || !slices.Equal(fresh.Warnings, reused.Warnings) || conversions.Swap(0) != 3 {
				t.Errorf("%s: converting all gives %s and %q, not %s and %q", week.name, fresh.SHA256, fresh.Warnings, reused.SHA256, reused.Warnings)
			}
		}
	}
}

func TestReusedTextIsScanned(t *testing.T) {
	p := newProject(t)
	p.write("deploy.html", "<p>gh"+"p_"+strings.Repeat("aB3dE6", 6))
	p.Settings = func(r *recipe.Recipe) { r.AllowSecrets = true }
	p.updated()
	p.Settings = func(r *recipe.Recipe) { r.AllowSecrets = false }
	if _, err := p.update(); err == nil || !strings.Contains(err.Error(), "deploy.html: this looks like a GitHub token") {
		t.Errorf("got %v", err)
	}
}

func TestASlowFileStopsTheRun(t *testing.T) {
	p := newProject(t)
	p.write("big.csv", strings.Repeat("a,b\n", 100_000))
	src := Source{Dir: p.Folder}
	src.Reading.Patience = 1
	if _, err := Build(t.Context(), src); err == nil || !strings.Contains(err.Error(), "reading big.csv takes more than") {
		t.Errorf("got %v", err)
	}
}

func TestMostDocumentsGone(t *testing.T) {
	for _, tc := range []struct {
		kept, lost   int
		moved, stops bool
	}{{9, 10, false, true}, {10, 10, false, false}, {1, 9, false, false}, {1, 20, true, false}} {
		p := newProject(t)
		for i := range tc.kept + tc.lost {
			p.write(fmt.Sprintf("%v/%d.md", i < tc.kept, i), fmt.Sprint("Policy ", i))
		}
		p.updated()
		p.must(os.Rename(p.path("false"), p.path(map[bool]string{true: "moved", false: "../away"}[tc.moved])))
		_, err := p.update()
		if _, stopped := errors.AsType[*StopError](err); stopped != tc.stops || !stopped && err != nil {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestWithdrawalDuringAPackHolds(t *testing.T) {
	p := newProject(t)
	p.write("sick.md", "A diagnosis.")
	p.updated()
	p.Progress = func(format string, _ ...any) {
		if strings.HasPrefix(format, "Writing") {
			r := recipe.Recipe{Folder: "../docs"}
			r.Withdraw("sick.md", "")
			p.must(os.WriteFile(recipe.Path(p.Dir, "kb"), r.Bytes(), 0o644))
		}
	}
	if _, err := p.update(); err == nil || !strings.Contains(err.Error(), "changed during the pack") {
		t.Errorf("got %v", err)
	}
}

func TestNewOutputIsNoMoreOpenThanItsFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for _, tc := range []struct{ above, folder, most fs.FileMode }{{0o755, 0o700, 0o700}, {0o755, 0o751, 0o750}, {0o700, 0o755, 0o700}, {0o755, 0o555, 0o755}} {
		p := newProject(t)
		p.Folder = p.path("inner")
		p.write("a.md", "Text.")
		p.must(errors.Join(os.Chmod(p.Folder, tc.folder), os.Chmod(filepath.Dir(p.Folder), tc.above)))
		p.updated()
		info, err := os.Stat(p.Dir)
		p.must(errors.Join(err, os.Chmod(p.Folder, 0o700)))
		if mode := info.Mode().Perm(); mode&^tc.most != 0 || mode&0o700 != 0o700 {
			t.Errorf("%o in %o gives %o", tc.folder, tc.above, mode)
		}
	}
}

func TestShowLeavesOutAnIgnoredAttachment(t *testing.T) {
	p := newProject(t)
	attachment := func(name, text string) string {
		return "--b\nContent-Type: text/plain\nContent-Disposition: attachment; filename=" + name + "\n\n" + text + "\n"
	}
	p.write(".knoloignore", "*salar*")
	p.write("mail/a.eml", "From: a@example.com\nSubject: Files\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n"+
		attachment("rota.txt", "Monday")+attachment("salaries.txt", "Ninety")+"--b--\n")
	preview, err := Show(t.Context(), p.path("mail/a.eml"), Source{})
	p.must(err)
	if text := fmt.Sprint(preview.Parts); !strings.Contains(text, "Monday") || strings.Contains(text, "Ninety") {
		t.Errorf("got %s", text)
	}
}
