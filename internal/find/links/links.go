// Package links finds the links between documents: those of Markdown, [[wiki]]
// links, and the href of an HTML tag. Links in code and comments do not count,
// and nor does one that leads to no document, or to one of several.
package links

import (
	"bytes"
	"cmp"
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// A Link leads from one document to another, by their paths.
type Link struct{ Source, Target string }

// Find returns the links among the documents, in order and each once.
// Markdown returns a document's text, or nothing if that is not Markdown.
func Find(paths []string, markdown func(path string) []byte) []Link {
	x := newIndex(paths)
	var links []Link
	for _, source := range paths {
		addresses, pages := targetsIn(markdown(source))
		add := func(target string) {
			if target != "" && target != source {
				links = append(links, Link{source, target})
			}
		}
		for _, address := range addresses {
			add(x.byAddress(source, address))
		}
		for _, page := range pages {
			add(x.byPageName(source, page))
		}
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target)) })
	return slices.Compact(links)
}

// wikiMark starts the address to which a wiki link is rewritten, so that one
// reader of Markdown tells links of both kinds from code.
const wikiMark = "\x01"

var (
	wikiLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[\[([^\[\]|#<>\n` + "`" + `]+)(?:[|#][^\[\]\n` + "`" + `]*)?\]\]`)
	})
	// target matches (address "title"), and the line [label]: address. href matches a tag.
	target = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\(|\[[^\]]*\]:)\s*(?:<([^>]*)>|(\S+))`) })
	href   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\shref\s*=\s*(?:"([^"]*)"|'([^']*)')`) })
)

// targetsIn returns the addresses of a document's links, and the names in its wiki links.
func targetsIn(text []byte) (addresses, pages []string) {
	if bytes.Contains(text, []byte("[[")) {
		text = wikiLink().ReplaceAll(text, []byte("([link](<"+wikiMark+"${1}>))"))
	}
	for _, r := range markup.Append(nil, text, "") {
		var match []string
		switch written := string(text[r.Start:r.End]); r.Kind {
		case markup.Target:
			match = target().FindStringSubmatch(strings.TrimSuffix(written, ")"))
		case markup.Tag:
			match = href().FindStringSubmatch(written)
		}
		if match == nil {
			continue
		}
		if page, isWiki := strings.CutPrefix(match[1], wikiMark); isWiki {
			pages = append(pages, strings.Trim(page, ` \`))
		} else {
			addresses = append(addresses, html.UnescapeString(strings.ReplaceAll(match[1]+match[2], `\`, "")))
		}
	}
	return addresses, pages
}

// An index finds documents by the ways in which people write their paths.
type index struct {
	exact map[string]bool
	// byPath and byEnding hold folded paths, and their last parts, with and without the extension.
	byPath, byEnding map[string][]string
}

// fold makes one of the spellings that wikis and file systems take for one.
func fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFC.String(name)), " ", "-")
}

func newIndex(paths []string) index {
	x := index{map[string]bool{}, map[string][]string{}, map[string][]string{}}
	for _, file := range paths {
		x.exact[file] = true
		folded := fold(file)
		for _, key := range slices.Compact([]string{folded, strings.TrimSuffix(folded, path.Ext(folded))}) {
			x.byPath[key] = append(x.byPath[key], file)
			for more := true; more; _, key, more = strings.Cut(key, "/") {
				x.byEnding[key] = append(x.byEnding[key], file)
			}
		}
	}
	return x
}

// only returns the one file, or the one that is Markdown.
func only(files []string) string {
	if len(files) > 1 {
		files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.HasPrefix(path.Ext(file), ".md") })
	}
	if len(files) != 1 {
		return ""
	}
	return files[0]
}

// at returns the document at a path, which may lack its extension, or name its folder or its web page.
func (x index) at(file string) string {
	if x.exact[file] {
		return file
	}
	for _, name := range []string{file, strings.TrimSuffix(file, ".html"), path.Join(file, "index"), path.Join(file, "readme"), path.Join(file, "_index")} {
		if found := only(x.byPath[fold(name)]); found != "" {
			return found
		}
	}
	return ""
}

func (x index) byAddress(source, address string) string {
	address, _, _ = strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	first, _, _ := strings.Cut(address, "/")
	if address == "" || strings.Contains(first, ":") || strings.HasPrefix(address, "//") {
		return ""
	}
	if decoded, err := url.PathUnescape(address); err == nil {
		address = decoded
	}
	if rooted, found := strings.CutPrefix(address, "/"); found {
		// A site's root may be a folder of the image.
		return cmp.Or(x.at(path.Clean(rooted)), only(x.byEnding[fold(path.Clean(rooted))]))
	}
	return x.at(path.Join(path.Dir(source), address))
}

func (x index) byPageName(source, page string) string {
	if page == "" {
		return ""
	}
	beside := only(x.byPath[fold(path.Join(path.Dir(source), page))])
	page = fold(strings.TrimPrefix(page, "/"))
	return cmp.Or(beside, only(x.byPath[page]), only(x.byEnding[page]))
}
