package history

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A target is what a withdrawal erases: every version of the documents at a
// path, and the same documents under earlier names.
type target struct {
	// path is folded, and may be that of a folder.
	path    string
	objects idSet
	// named has each path that matches, with each digest that its file has had.
	named        map[recipe.Withdrawal]bool
	earlierNames map[string]bool
	otherPaths   map[string]bool

	texts      [][]byte
	labels     map[string]bool // titles, headings and the names of sheets
	identities map[string]bool // both parts of each
	passages   *passages
	overlaps   map[image.Digest]overlap // by object
}

func newTarget(typed string) *target {
	return &target{
		path: foldPath(typed), objects: idSet{}, named: map[recipe.Withdrawal]bool{}, earlierNames: map[string]bool{},
		otherPaths: map[string]bool{}, labels: map[string]bool{}, identities: map[string]bool{}, overlaps: map[image.Digest]overlap{},
	}
}

// foldPath ignores letter case, as the recipe does when it keeps the path out.
func foldPath(path string) string { return gitignore.Fold(document.CleanPath(path)) }

func (t *target) matches(path string) bool { return document.Under(foldPath(path), t.path) }

// collect takes in the versions that an image has at the target's path.
func (t *target) collect(img *image.Image) {
	for path, v := range versionsIn(img) {
		if !t.matches(path) {
			t.otherPaths[path] = true
			continue
		}
		id := v.identity()
		t.named[recipe.Withdrawal{Path: path, SHA256: id.file}] = true
		t.identities[id.text], t.identities[id.file] = true, true
		for _, o := range v.objects {
			if !t.objects[o.ID] && len(o.Bytes) > 0 {
				t.texts = append(t.texts, bytes.Clone(o.Bytes)) // so that the image can go
			}
			t.objects[o.ID] = true
			for _, key := range []string{"title", "heading", "sheet"} {
				if label, found := o.Meta.Text(key); found {
					t.labels[strings.Clone(label)] = true
				}
			}
		}
	}
	delete(t.identities, "")
}

func (t *target) paths() []string {
	paths := []string{}
	for w := range t.named {
		paths = append(paths, w.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// folder returns the target as the images spell it, with a final slash, or "" if it is a document.
func (t *target) folder() string {
	depth := strings.Count(strings.TrimSuffix(t.path, "/"), "/") + 1
	for _, path := range t.paths() {
		if names := strings.SplitAfter(path, "/"); len(names) > depth {
			return strings.Join(names[:depth], "")
		}
	}
	return ""
}

// nearestPath returns the document that a path which matches nothing may have meant, or "".
func (t *target) nearestPath() string {
	const maxSlips = 3
	nearest, least := "", maxSlips+1
	for _, other := range slices.Sorted(maps.Keys(t.otherPaths)) {
		if other == "" || max(len(other), len(t.path)) > document.MaxComparedBytes {
			continue
		}
		slips := min(text.Distance(other, t.path), 1+text.Distance(path.Base(other), path.Base(t.path)))
		if slips < least {
			nearest, least = other, slips
		}
	}
	return nearest
}

// A likeness is what a version of a document has of the target.
type likeness struct {
	path string
	key  image.Digest
	ids  []image.Digest
	same bool
	overlap
}

// likenessesIn compares the versions that are not yet in seen. It must wait for passages.
func (t *target) likenessesIn(img *image.Image, seen idSet) (alike []likeness) {
	for path, v := range versionsIn(img) {
		l := likeness{path: path, key: v.key()}
		if seen[l.key] {
			continue
		}
		seen[l.key] = true
		id := v.identity()
		l.same = t.identities[id.text] || t.identities[id.file]
		for _, o := range v.objects {
			found, known := t.overlaps[o.ID]
			if !known {
				found = t.passages.in(o.Bytes)
				t.overlaps[o.ID] = found
			}
			l.add(found)
		}
		if l.same || l.some() {
			l.ids = v.ids()
			alike = append(alike, l)
		}
	}
	return alike
}

func (l likeness) similar(id, file string, served bool) Similar {
	return Similar{ID: id, File: file, Path: l.path, Served: served, Same: l.same, Words: l.sharedWords, Pictures: l.sharedPictures}
}

// addEarlierNames extends the target to the names that the document has had,
// and returns the likenesses that remain. An earlier name is one that is no
// longer served, and once had the very text or file. As it may also have been
// another document's, only its versions that are mostly the target's go.
func (t *target) addEarlierNames(alike []likeness, mayBeServed func(path string) bool) (rest []likeness) {
	for _, l := range alike {
		if l.same && l.path != "" && !mayBeServed(l.path) {
			t.earlierNames[l.path] = true
		}
	}
	for _, l := range alike {
		if isTarget := t.earlierNames[l.path] && (l.same || l.most()); !isTarget {
			rest = append(rest, l)
			continue
		}
		for _, id := range l.ids {
			t.objects[id] = true
		}
	}
	return rest
}

// A Similar is another document that has some of the withdrawn text, and stays.
type Similar struct {
	// ID is its mount. If it is empty, File is the image that has it.
	ID   string `json:"id,omitempty"`
	File string `json:"file,omitempty"`
	// Path is empty for objects that belong to no document.
	Path   string `json:"path"`
	Served bool   `json:"served"`
	// Same says that it has been the same text or file. Words and Pictures
	// count what it shares, in the version that shares most.
	Same     bool `json:"same"`
	Words    int  `json:"words"`
	Pictures int  `json:"pictures,omitempty"`
}

// mergeSimilar returns one item for each document, the closest first.
func mergeSimilar(all []Similar) []Similar {
	type place struct{ id, file, path string }
	merged, positions := []Similar{}, map[place]int{}
	for _, e := range all {
		at := place{e.ID, e.File, e.Path}
		i, known := positions[at]
		if !known {
			positions[at], merged = len(merged), append(merged, e)
			continue
		}
		m := &merged[i]
		m.Served, m.Same = m.Served || e.Served, m.Same || e.Same
		m.Words, m.Pictures = max(m.Words, e.Words), max(m.Pictures, e.Pictures)
	}
	slices.SortFunc(merged, func(a, b Similar) int {
		switch {
		case a.Same && !b.Same:
			return -1
		case b.Same && !a.Same:
			return 1
		}
		return cmp.Or(cmp.Compare(b.Words, a.Words), cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File), cmp.Compare(a.Path, b.Path))
	})
	return merged
}
