package pack

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/history"
)

func withdrawnProject(t *testing.T, path string) project {
	p := newProject(t)
	p.write("leave.md", "Leave is 25 days.")
	p.write("HR/pay.md", "The top band.")
	p.updated()
	_, err := history.Withdraw(t.Context(), history.Request{Dir: p.Dir, Path: path, Progress: func(string, ...any) {}})
	p.must(err)
	return p
}

func (p project) hasDocuments(want int) {
	p.Helper()
	if result := p.updated(); result.Documents != want {
		p.Fatalf("%d documents are packed, want %d; skipped: %v", result.Documents, want, result.Skipped)
	}
}

func (p project) stops(id, cause string) {
	p.Helper()
	_, err := p.Update(p.Context(), id)
	if _, stopped := errors.AsType[*StopError](err); !stopped || !strings.Contains(err.Error(), cause) {
		p.Fatalf("got %v, want a stop for %q", err, cause)
	}
}

func TestWithdrawnFileStaysOut(t *testing.T) {
	t.Run("renamed, and edited a week later", func(t *testing.T) {
		p := withdrawnProject(t, "hr/pay.md")
		p.must(os.Rename(p.path("HR/pay.md"), p.path("bands.md")))
		p.hasDocuments(1)
		p.write("bands.md", "The top band, raised.")
		p.hasDocuments(1)
	})
	t.Run("moved and edited in one week", func(t *testing.T) {
		p := withdrawnProject(t, "hr/pay.md")
		p.must(os.Rename(p.path("HR"), p.path("People")))
		p.write("People/pay.md", "The top band, raised.")
		p.stops("kb", "People/pay.md")
	})
	t.Run("with what is added to its folder", func(t *testing.T) {
		p := withdrawnProject(t, "hr")
		p.write("HR/bonus.md", "A bonus.")
		p.hasDocuments(1)
		p.must(os.Rename(p.path("HR"), p.path("People")))
		p.stops("kb", "withdrawn folder")
	})
	t.Run("under a mistyped id", func(t *testing.T) {
		p := withdrawnProject(t, "hr/pay.md")
		p.stops("bk", "withdrawn from kb")
		p.Agents = []string{"hr"}
		_, err := p.Update(p.Context(), "hr")
		p.must(err)
	})
}

func TestWithdrawalHoldsBackNoOtherDocument(t *testing.T) {
	p := withdrawnProject(t, "hr/pay.md")
	p.write("copy.md", "The top band.")
	p.hasDocuments(1)
	p.write("copy.md", "The bands, without figures.")
	p.hasDocuments(2)
	p.must(os.RemoveAll(p.path("HR")))
	p.write("new/rota.md", "The rota.")
	p.hasDocuments(3)
	p.write("suppliers/pay.md", "We pay in 30 days.")
	p.hasDocuments(4)
}

func TestWildcardRuleWhoseFolderIsGone(t *testing.T) {
	p := newProject(t)
	p.write(".knoloignore", "hr/*\ndrafts/**\n")
	for _, name := range []string{"news/a.md", "hr/pay.md", "drafts/b.md"} {
		p.write(name, name)
	}
	p.hasDocuments(1)
	p.must(os.Rename(p.path("drafts/b.md"), p.path("news/b.md")))
	p.must(os.Remove(p.path("drafts"))) // as git does with an empty folder
	p.hasDocuments(2)
	p.must(os.Rename(p.path("hr"), p.path("people")))
	p.stops("kb", `"hr/*"`)
}
