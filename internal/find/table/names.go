package table

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// reserved holds the names of the built-in tables, and the words that SQLite does not take as names.
const reserved = " tables columns documents links add all alter and as autoincrement between case cast check collate commit constraint create cross" +
	" current_date current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from full group having if in index" +
	" indexed inner insert intersect into is isnull join left limit natural not nothing notnull null on or order outer primary raise references returning right" +
	" select set table then to transaction union unique update using values when where with "

// slug returns the first words of text in lower case, with one underscore between them.
func slug(text string) string {
	const mostRunes = 32
	var name []rune
	for _, word := range wordsOf(norm.NFC.String(text)) {
		letters := []rune(word)
		if len(name) > 0 {
			if len(name)+len(letters) >= mostRunes {
				break
			}
			name = append(name, '_')
		}
		name = append(name, letters[:min(len(letters), mostRunes)]...)
	}
	return string(name)
}

// spelling returns one of the names that a document can have. They grow with level.
func spelling(file string, level int) string {
	folder, base := path.Split(file)
	extension := path.Ext(base)
	stem, parent := slug(strings.TrimSuffix(base, extension)), slug(path.Base("/"+folder))
	var parts []string
	switch level {
	case 0:
		parts = []string{stem}
	case 1:
		parts = []string{parent, stem}
	case 2:
		parts = []string{parent, stem, slug(extension)}
	default:
		digest := sha256.Sum256([]byte(file))
		parts = []string{parent, stem, fmt.Sprintf("%x", digest[:min(len(digest), 3*(level-2))])}
	}
	name := cmp.Or(strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "_"), "t")
	first, _, _ := strings.Cut(name, "_")
	if isDigits(name[:1]) || isListed(reserved, name) || isListed(" sqlite pragma json jsonb ", first) {
		return "t_" + name
	}
	return name
}

// nameDocuments maps names to paths. A document is named for its file. Where
// files share a name, none keeps it, so that a new file never takes over the
// name of an old one: all add their folder, then their extension, then a digest.
func nameDocuments(paths []string) map[string]string {
	owners, shared := make(map[string]string, len(paths)), map[string]bool{}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	for level := 0; len(paths) > 0; level++ {
		claims := make(map[string][]string, len(paths))
		for _, file := range paths {
			name := spelling(file, level)
			claims[name] = append(claims[name], file)
		}
		paths = nil
		for name, files := range claims {
			if len(files) == 1 && owners[name] == "" && !shared[name] {
				owners[name] = files[0]
			} else {
				shared[name], paths = true, append(paths, files...)
			}
		}
	}
	return owners
}

// ownerOf returns the path of the document to which a table's name belongs: the
// one with the longest name that begins it. No document's name has two underscores in a row.
func ownerOf(owners map[string]string, name string) string {
	name, _, _ = strings.Cut(name, "__")
	for owners[name] == "" && strings.Contains(name, "_") {
		name = name[:strings.LastIndexByte(name, '_')]
	}
	return owners[name]
}

// nameTables names a document's only table for the document, and adds the
// sheet or the heading, and then a number, where there are several.
func nameTables(owners map[string]string, document string, tables []*Table) {
	taken, counts := map[string]bool{}, map[string]int{}
	for _, t := range tables {
		place := ""
		if len(tables) > 1 {
			place = slug(cmp.Or(t.Sheet, t.Heading))
		}
		for t.Name == "" || taken[t.Name] {
			suffix := place
			if counts[place]++; counts[place] > 1 {
				suffix = strings.TrimPrefix(place+"_"+strconv.Itoa(counts[place]), "_")
			}
			t.Name = strings.TrimSuffix(document+"_"+suffix, "_")
			if ownerOf(owners, t.Name) != t.Path || isListed(reserved, t.Name) {
				t.Name = document + "__" + suffix
			}
		}
		taken[t.Name] = true
	}
}

// findKin tells each table of those that a total may also need: the others of a
// csv file, a neighbour across a page break, and those with its header.
func findKin(d *Document, tables []*Table) {
	const most = 8
	keyOf := func(t *Table) string {
		if isDelimited(t.Path) {
			return ""
		}
		return strings.Join(t.blocks[0].header, "|")
	}
	alike := map[string][]string{}
	for _, t := range tables {
		if key := keyOf(t); len(alike[key]) <= most {
			alike[key] = append(alike[key], t.Name)
		}
	}
	for i, t := range tables {
		t.kin = slices.DeleteFunc(slices.Clone(alike[keyOf(t)]), func(name string) bool { return name == t.Name })
		if i == 0 {
			continue
		}
		above := tables[i-1]
		crossesPage := above.LastPage > 0 && t.FirstPage == above.LastPage+1
		if crossesPage && keyOf(t) != keyOf(above) && strings.TrimSpace(d.Text[above.End:t.Start]) == "" {
			above.kin, t.kin = append(above.kin, t.Name), append(t.kin, above.Name)
		}
	}
}
