package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

//go:embed templates
var templates embed.FS

// openCalls is the most calls that a page shows unfolded.
const openCalls = 12

// foldedFindings are a verdict's problems or warnings, of which only the first are in sight.
type foldedFindings struct {
	Kind          string
	First, Folded []trail.Finding
	Rest          int // all that are not First, listed or not
}

func foldFindings(kind string, f trail.Findings) foldedFindings {
	n := min(len(f.First), 3)
	return foldedFindings{kind, f.First[:n], f.First[n:], f.Count - n}
}

// StartsAsPage reports whether a file's first bytes are those that [Page.Write] writes.
func StartsAsPage(head []byte) bool {
	return bytes.HasPrefix(head, []byte("<!doctype html>")) && bytes.Contains(head, []byte(`<meta name="generator" content="knolo-mcp audit">`))
}

// Write renders the page as one HTML file that needs no other, and no script.
func (p *Page) Write(w io.Writer) error {
	listed := map[string]bool{}
	for i := range p.Calls {
		listed[p.Calls[i].Anchor] = true
	}
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"number":     number,
		"splitAfter": strings.SplitAfter,
		"count":      count,
		"moment":     moment,
		"line":       text.EscapeLine,
		"day":        func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"clock":      func(t time.Time) string { return t.UTC().Format("15:04:05") },
		"percent":    func(f float64) string { return fmt.Sprintf("%.2f%%", f) },
		"share":      func(part, whole int) float64 { return 100 * float64(part) / float64(whole) },
		"half":       func(n int) int { return n / 2 },
		"listed":     func(r Ref) bool { return listed[r.Anchor] },
		"unfold":     func() bool { return len(p.Calls) <= openCalls },
		"findings":   foldFindings,
		"mounts":     func() bool { return p.SeveralMounts },
		"textMiB":    func() int { return maxPageTextBytes >> 20 },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}
