package folder

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// Rules says how the user's own exclusions fared: the .knoloignore files and
// --exclude. What git ignores, such as built files, comes and goes by its nature.
type Rules struct {
	// Found is what the next pack is to be told of this one, if its lapses are accepted.
	Found []recipe.Rule
	// Guarded is Found with the lapsed rules as they last worked. What a rule named
	// may be away for one pack, and come back under another name.
	Guarded []recipe.Rule
	// Gone are rules of a .knoloignore that kept something out of an earlier pack.
	Gone []recipe.Rule
	// Adrift are rules without wildcards that named something which no longer exists.
	Adrift []recipe.Rule
	// Folderless are rules such as hr/*, which kept documents out of a folder that no longer exists.
	Folderless []recipe.Rule
	// Missing has the withdrawn paths that lead to nothing.
	Missing map[string]bool
	// Idle are the globs of Exclude that are new and match nothing.
	Idle []string
}

// A ruleKey is the same for two spellings of a rule that differ only in case or slashes.
type ruleKey struct{ file, text string }

func keyOf(r recipe.Rule) ruleKey {
	text := folded(strings.ReplaceAll(r.Text, `\`, "/"))
	if strings.HasPrefix(text, "./") {
		text = text[1:]
	}
	return ruleKey{r.File, text}
}

// A use is what one rule did in this walk.
type use struct {
	recipe.Rule
	matched bool
	kept    bool // a document out, or a folder that it names, in this pack or an earlier one
	// present counts what it names without a wildcard, with documents or not.
	present int
}

type tally struct {
	uses    map[ruleKey]*use
	ofLine  map[*gitignore.Rule]*use
	ofGlob  map[string]*use
	inOrder []*use
}

func newTally(excludes []Glob) *tally {
	t := &tally{uses: map[ruleKey]*use{}, ofLine: map[*gitignore.Rule]*use{}, ofGlob: map[string]*use{}}
	for _, glob := range excludes {
		t.ofGlob[glob.typed] = t.add(recipe.Rule{Text: glob.typed})
	}
	return t
}

func (t *tally) add(rule recipe.Rule) *use {
	key := keyOf(rule)
	if t.uses[key] == nil {
		t.uses[key] = &use{Rule: rule}
		t.inOrder = append(t.inOrder, t.uses[key])
	}
	return t.uses[key]
}

func (t *tally) addFile(file string, lines []*gitignore.Rule) {
	for _, line := range lines {
		if !line.Negated {
			t.ofLine[line] = t.add(recipe.Rule{File: strings.ToValidUTF8(file, "?"), Text: strings.ToValidUTF8(line.Text, "?")})
		}
	}
}

// A ruling is what the user's own rules say of one name.
type ruling struct {
	excluded, ignored bool
	// literal has the rules that match, and is true of those that do so without a wildcard.
	literal map[*use]bool
}

func (w *walker) rulesFor(p place) ruling {
	globs, lines := w.excludes.matching(p.path), p.in.knolo.Match(p.in.dir, p.isDir)
	r := ruling{excluded: len(globs) > 0, ignored: lines.Ignored()}
	if len(globs)+len(lines) > 0 {
		r.literal = map[*use]bool{}
	}
	for _, m := range globs {
		u := w.tally.ofGlob[m.typed]
		r.literal[u] = r.literal[u] || m.literal
	}
	for _, m := range lines {
		if u := w.tally.ofLine[m.Rule]; u != nil {
			r.literal[u] = r.literal[u] || m.Literal
		}
	}
	return r
}

// count records a match. A folder that a rule names counts even while it is
// empty, as it may be filled and renamed before the next pack.
func (r ruling) count(keptDocuments, keptFolder bool) {
	for u, literal := range r.literal {
		named := literal && (keptDocuments || keptFolder)
		u.matched, u.kept = true, u.kept || keptDocuments || named
		if literal {
			u.present++
		}
		if named {
			u.Named++
		}
	}
}

// holdsDocument reports whether p is a document, or a folder with one. A folder
// that cannot be read may well be.
func (w *walker) holdsDocument(p place) bool {
	if !p.isDir {
		return w.isDocument(p.path)
	}
	entries, err := os.ReadDir(p.source)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		child := p.child(entry)
		if name, isStub := placeholderOf(entry); isStub {
			child.path = path.Join(p.path, name)
		}
		return !isHidden(path.Base(child.path)) && w.holdsDocument(child)
	})
}

// A closedFolder is one that the walk did not enter.
type closedFolder struct {
	place
	byOwnRule bool
	ruling
}

// lookInside tells the tally of the names in a closed folder, as far as they can be read.
func (w *walker) lookInside(dir place) {
	entries, _ := os.ReadDir(dir.source)
	dir.in, _ = dir.in.withKnolo(dir.source, dir.path, w.tally)
	for _, entry := range entries {
		p := dir.child(entry)
		w.rulesFor(p).count(false, false)
		if p.isDir && entry.Name() != ".git" {
			w.lookInside(p)
		}
	}
}

// judgeRules compares the rules with those of the last pack. It looks into
// closed folders, which may be vast, only to clear a rule that is in doubt.
func (w *walker) judgeRules() (r Rules) {
	known := map[ruleKey]bool{}
	for _, rule := range w.LastPack {
		known[keyOf(rule)] = true
	}
	r.Missing = map[string]bool{}
	for _, withdrawal := range w.Withdrawn {
		r.Missing[withdrawal.Path] = !w.names.has(w.root, document.CleanPath(withdrawal.Path))
	}
	followed := false // a new rule is at work, as when one follows a renamed folder
	for _, u := range w.tally.inOrder {
		isKnown := known[keyOf(u.Rule)]
		followed = followed || u.kept && !isKnown
		u.kept = u.kept || isKnown
		w.countFolderOf(u)
		if u.kept || u.File == "" {
			r.Found = append(r.Found, u.Rule)
		}
	}
	slices.SortStableFunc(r.Found, func(a, b recipe.Rule) int { return cmp.Compare(a.File, b.File) })

	// What a rule named last time may now lie in a folder that a new rule closes.
	var unseen []place
	r.Gone, r.Adrift = w.lapsed(known)
	for _, folder := range w.closed {
		if len(r.Gone)+len(r.Adrift) > 0 && folder.isNewlyClosed(known) {
			w.lookInside(folder.place)
		} else if filepath.Base(folder.source) != ".git" {
			unseen = append(unseen, folder.place)
		}
	}
	var adrift []recipe.Rule
	r.Gone, adrift = w.lapsed(known)
	r.Adrift = nil
	r.Found, r.Guarded = settle(r.Found, slices.Concat(r.Gone, adrift))
	if followed {
		r.Guarded = r.Found
	}
	for _, rule := range adrift {
		if folderOf(rule) == "" {
			r.Adrift = append(r.Adrift, rule)
		} else {
			r.Folderless = append(r.Folderless, rule)
		}
	}

	if len(w.idle(known)) > 0 {
		for _, folder := range unseen {
			w.lookInside(folder)
		}
		r.Idle = w.idle(known)
	}
	return r
}

// settle returns the rules to store if the lapses are accepted, and if they are not.
func settle(found, lapsed []recipe.Rule) (accepted, guarded []recipe.Rule) {
	open := map[ruleKey]recipe.Rule{}
	for _, was := range lapsed {
		open[keyOf(was)] = was
	}
	for _, rule := range found {
		was, hasLapsed := open[keyOf(rule)]
		delete(open, keyOf(rule))
		if !hasLapsed || rule.Named > 0 || rule.File == "" {
			accepted = append(accepted, rule)
		}
		rule.Named = max(rule.Named, was.Named)
		guarded = append(guarded, rule)
	}
	for _, was := range lapsed {
		if _, isGone := open[keyOf(was)]; isGone {
			guarded = append(guarded, was)
		}
	}
	return accepted, guarded
}

// folderOf returns the folders that a rule names before its first * or ?, as hr
// in hr/*.xlsx, or "".
func folderOf(rule recipe.Rule) string {
	text := strings.Trim(keyOf(rule).text, `"' `)
	wildcard := strings.IndexAny(text, "*?")
	if wildcard < 0 {
		return ""
	}
	dir, _ := path.Split(text[:wildcard])
	return strings.Trim(dir, "/")
}

// countFolderOf lets a rule with wildcards name the folder that it starts with.
func (w *walker) countFolderOf(u *use) {
	dir := folderOf(u.Rule)
	if dir == "" || !w.names.has(filepath.Join(w.root, path.Dir(u.File)), dir) {
		return
	}
	if u.present = 1; u.kept {
		u.Named = 1
	}
}

func (f closedFolder) isNewlyClosed(known map[ruleKey]bool) bool {
	for u := range f.literal {
		if known[keyOf(u.Rule)] {
			return false
		}
	}
	return f.byOwnRule
}

func (w *walker) idle(known map[ruleKey]bool) (globs []string) {
	for _, u := range w.tally.inOrder {
		if u.File == "" && !u.matched && !known[keyOf(u.Rule)] {
			globs = append(globs, u.Text)
		}
	}
	return globs
}

func (w *walker) lapsed(known map[ruleKey]bool) (gone, adrift []recipe.Rule) {
	// A .knoloignore may have moved with its folder. Its rules are then new elsewhere.
	moved := map[string][]*use{}
	for _, u := range w.tally.inOrder {
		if key := keyOf(u.Rule); u.File != "" && u.matched && !known[key] {
			moved[key.text] = append(moved[key.text], u)
		}
	}
	withdrawn := map[string]bool{}
	for name := range w.withdrawn {
		withdrawn[path.Base(name)] = withdrawn[path.Base(name)] || !strings.HasSuffix(name, "/")
	}
	for _, was := range w.LastPack {
		key := keyOf(was)
		now := w.tally.uses[key]
		if others := moved[key.text]; now == nil && len(others) > 0 && !exists(filepath.Join(w.root, path.Dir(was.File))) {
			now, moved[key.text] = others[0], others[1:]
		}
		switch {
		case now == nil && was.File == "": // it was lifted in the recipe
		case was.Named <= 1 && withdrawn[path.Base(key.text)]: // that stays out without the rule
		case now == nil:
			gone = append(gone, was)
		case now.present < was.Named:
			adrift = append(adrift, was)
		}
	}
	return gone, adrift
}
