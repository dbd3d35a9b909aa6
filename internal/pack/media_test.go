package pack

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack/program"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

func (p project) writePhoto(name string, width int) {
	photo := image.NewGray(image.Rect(0, 0, width, 300))
	for i := range photo.Pix {
		photo.Pix[i] = byte(i % width / 2)
	}
	var file bytes.Buffer
	p.must(png.Encode(&file, photo))
	p.write(name, file.String())
}

func TestPicturesExtendOnlyTheDefaultPolicy(t *testing.T) {
	p := newProject(t)
	p.write("a.md", "Text.")
	p.writePhoto("site/yard.png", 400)
	without := p.updated()
	offersView := func() bool {
		draft, err := configedit.Read(p.Config())
		p.must(err)
		mount, _ := draft.Mount("kb")
		return slices.Contains(mount.Tools, "view")
	}

	p.Settings = func(r *recipe.Recipe) { r.Pictures, r.BaseURL, r.Strict = "figures", "https://example.com/", true }
	with := p.updated()
	if with.Pictures != 1 || with.Policy.Root() != DefaultPolicy(true).Root() || len(with.Warnings) > 0 {
		t.Errorf("got %d pictures under %s, and %q", with.Pictures, with.Policy.Root(), with.Warnings)
	}
	if !offersView() {
		t.Error("the mount does not opt into view")
	}
	p.must(os.Rename(p.path("site"), p.path("moved")))
	moved := p.updated()
	if p.Fresh = true; p.updated().SHA256 != moved.SHA256 {
		t.Error("a reused picture differs from a fresh one")
	}

	p.write(".policy.json", `{"version": 1, "default": "allow", "rules": [{"effect": "deny", "action": "read", "kind": "picture"}]}`)
	p.Policy, p.Force = p.path(".policy.json"), true
	if _, err := p.update(); err == nil || !strings.Contains(err.Error(), `the kind "picture"`) {
		t.Errorf("under a policy that denies pictures: got %v", err)
	}

	p.Policy, p.Settings = "", func(r *recipe.Recipe) { r.Pictures, r.BaseURL = "", "" }
	if p.updated().SHA256 != without.SHA256 || offersView() {
		t.Error("the flag leaves something behind")
	}
}

func TestWhatAProgramReadIsCarriedOver(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Tesseract is found without PATH here")
	}
	_, err := exec.LookPath("tesseract")
	programtest.Need(t, err)
	p := newProject(t)
	p.write("a.md", "Text.")
	p.writePhoto("yard.png", 400)
	p.Settings = func(r *recipe.Recipe) { r.OCR = "eng" }
	p.updated()

	t.Setenv("PATH", t.TempDir())
	for _, p.Check = range []bool{true, false} {
		if result := p.updated(); !result.UpToDate || result.Carried != 1 {
			t.Errorf("check %v: up to date %v, with %d carried", p.Check, result.UpToDate, result.Carried)
		}
	}
	p.writePhoto("yard.png", 410)
	_, err = p.update()
	if _, missing := errors.AsType[*program.MissingError](err); !missing || !strings.Contains(err.Error(), "yard.png") {
		t.Errorf("a changed picture: got %v", err)
	}
}
