package html

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

const maxImportDepth = 8

// Files gives the pages of a book their style sheets.
type Files interface {
	// Resolve returns the name of the file to which another one links.
	Resolve(from, link string) string
	// Text returns the text of a file, if it can be read.
	Text(name string) (text string, ok bool)
}

// A Site loads the pages of one file, which share their style sheets and one budget.
type Site struct {
	out    *doc.Builder
	files  Files
	sheets map[string]*css.Sheet // nil for one that cannot be read
	budget css.Budget
}

// NewSite returns a site whose pages may link to files. With none, only a page's own styles apply.
func NewSite(out *doc.Builder, files Files) *Site {
	return &Site{out: out, files: files, sheets: map[string]*css.Sheet{}}
}

// Load parses a page of UTF-8, and applies its styles.
func (s *Site) Load(name string, text []byte) (*Page, error) {
	root, err := parseMarkup(text)
	if err != nil {
		return nil, err
	}
	page := &Page{out: s.out, root: root, manners: map[*html.Node]manner{}, ticks: map[*html.Node]bool{}}
	if head := firstElement(root, atom.Head); head != nil {
		if title := firstElement(head, atom.Title); title != nil {
			page.title = plainText(title)
			title.Parent.RemoveChild(title)
		}
	}
	v := viewer{Page: page, cascade: css.NewCascade(&s.budget), targets: map[string]bool{}, clickable: map[*html.Node]bool{}, backdrops: map[*html.Node]bool{}}
	s.survey(&v, name, root)
	s.usePending(&v, name)
	v.view()
	return page, nil
}

// survey finds the sheets, scripts and controls under n.
func (s *Site) survey(v *viewer, name string, n *html.Node) {
	for ; n != nil; n = n.NextSibling {
		if n.Type != html.ElementNode && n.Type != html.DocumentNode {
			continue
		}
		media := attrOf(n, "media")
		switch {
		case n.DataAtom == atom.Template && !isShadowRoot(n):
			continue
		case n.DataAtom == atom.Style && n.FirstChild != nil:
			text := strings.ReplaceAll(n.FirstChild.Data, "<![CDATA[", "")
			if media == "" {
				v.pendingStyles = append(v.pendingStyles, text)
				break
			}
			s.usePending(v, name)
			s.use(v.cascade, css.Parse(text), media, []string{name})
		case n.DataAtom == atom.Link && isSheetLink(n):
			s.usePending(v, name)
			s.link(v.cascade, css.Import{Address: attrOf(n, "href"), Media: media}, []string{name})
		case n.DataAtom == atom.Script:
			v.noteScript(n)
		case n.DataAtom == atom.Meta && attrOf(n, "name") == "color-scheme":
			v.mayBeDark = strings.Contains(attrOf(n, "content"), "dark")
		}
		v.noteTargets(n)
		s.survey(v, name, n.FirstChild)
	}
}

// usePending makes one sheet of many style elements, since each sheet costs every element a search.
func (s *Site) usePending(v *viewer, name string) {
	if len(v.pendingStyles) > 0 {
		s.use(v.cascade, css.Parse(v.pendingStyles...), "", []string{name})
		v.pendingStyles = nil
	}
}

func isSheetLink(n *html.Node) bool {
	kinds := strings.Fields(strings.ToLower(attrOf(n, "rel")))
	return slices.Contains(kinds, "stylesheet") && !slices.Contains(kinds, "alternate")
}

// use adds a sheet after those that it imports. The trail names the files that led to it.
func (s *Site) use(cascade *css.Cascade, sheet *css.Sheet, media string, trail []string) {
	if !css.IsForScreens(media) {
		return
	}
	for _, imported := range sheet.Imports {
		if imported.Media == "" {
			imported.Media = media
		}
		s.link(cascade, imported, trail)
	}
	cascade.Add(sheet, media)
}

func (s *Site) link(cascade *css.Cascade, to css.Import, trail []string) {
	const linkSteps = 1000 // so that sheets which import each other many times run out of budget
	s.budget.Spend(linkSteps)
	if s.files != nil && len(trail) <= maxImportDepth {
		name := s.files.Resolve(trail[len(trail)-1], to.Address)
		if slices.Contains(trail, name) {
			return
		}
		if sheet := s.sheet(name); sheet != nil {
			s.use(cascade, sheet, to.Media, append(slices.Clip(trail), name))
			return
		}
	}
	onlyLoadsFonts := strings.Contains(to.Address, "font")
	cascade.Incomplete = cascade.Incomplete || !onlyLoadsFonts && css.IsForScreens(to.Media)
}

func (s *Site) sheet(name string) *css.Sheet {
	sheet, known := s.sheets[name]
	if !known {
		if text, ok := s.files.Text(name); ok {
			sheet = css.Parse(text)
		}
		s.sheets[name] = sheet
	}
	return sheet
}
