package report

import (
	"bufio"
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

//go:embed templates
var templates embed.FS

// openCalls and openChanges are the most calls and changed documents that a page shows unfolded.
const (
	openCalls   = 12
	openChanges = 10
)

// StartsAsPage reports whether a file's first bytes are those that [Page.Write] writes.
func StartsAsPage(head []byte) bool {
	return bytes.HasPrefix(head, []byte("<!doctype html>")) && bytes.Contains(head, []byte(`<meta name="generator" content="knolo-mcp audit">`))
}

// Write renders the page as one HTML file that needs no other, and no script.
func (p *Page) Write(w io.Writer) error { return p.render(w, "page.html", p) }

// WriteFailure writes the page that replaces a report or a bundle's which could not be made.
func WriteFailure(w io.Writer, isBundle bool) error {
	return new(Page).render(w, "failure", struct {
		IsBundle bool
		Made     time.Time
	}{isBundle, time.Now()})
}

func (p *Page) render(w io.Writer, name string, data any) error {
	listed := map[int]bool{}
	for _, c := range p.Calls {
		listed[c.Number] = true
	}
	page, err := template.New(name).Funcs(template.FuncMap{
		"number":      number,
		"splitAfter":  strings.SplitAfter,
		"count":       count,
		"moment":      moment,
		"line":        text.EscapeLine,
		"loss":        describeLoss,
		"faulty":      faultyEntries,
		"day":         func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"weekday":     func(t time.Time) string { return t.UTC().Format("Monday, 2 January 2006") },
		"clock":       func(t time.Time) string { return t.UTC().Format("15:04:05") },
		"percent":     func(f float64) string { return fmt.Sprintf("%.2f%%", f) },
		"share":       func(part, whole int) float64 { return 100 * float64(part) / float64(whole) },
		"half":        func(n int) int { return n / 2 },
		"minus":       func(a, b int) int { return a - b },
		"listed":      func(r Ref) bool { return listed[r.Number] },
		"dayOf":       p.dayOf,
		"title":       p.title,
		"short":       func() bool { return len(p.Calls) <= openCalls },
		"bundle":      func() bool { return p.Proof != nil },
		"mounts":      func() bool { return len(p.Collections) > 1 },
		"openChanges": func() int { return openChanges },
		"caveats":     func() []string { return proof.Caveats },
		"maxCalls":    func() int { return MaxCalls },
		"textMiB":     func() int { return maxPageTextBytes >> 20 },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	return cmp.Or(page.ExecuteTemplate(out, name, data), out.Flush())
}

func (p *Page) title() string {
	return strings.TrimSuffix("What agents were shown from "+nameCollections(p.Collections), " from ")
}

// dayOf returns the first of the listed days that has one of a bar's calls, or nil.
func (p *Page) dayOf(b Bar) *Day {
	for _, d := range p.Days {
		overlaps := d.Start.Before(b.End) && d.Start.Add(day).After(b.Start)
		if overlaps && slices.ContainsFunc(d.Calls, func(c *Call) bool { return !c.At.Before(b.Start) && c.At.Before(b.End) }) {
			return d
		}
	}
	return nil
}
