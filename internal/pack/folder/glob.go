package folder

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
)

// A Glob names files by their path in the folder. Without a slash, other than a
// final one, it matches at any depth. One that matches a folder matches all
// that is in it.
type Glob struct {
	typed    string
	readings []globReading
}

type globReading struct {
	pattern string
	folded  bool // matched against the path in any letter case
	literal bool // typed without wildcards
}

// ParseInclude reads a pattern with *, **, ?, [a-z] and {a,b}.
func ParseInclude(typed string) (Glob, error) { return parseGlob(typed, nil) }

// ParseExclude is ParseInclude for a glob that also matches in any letter case,
// and in each of its [gitignore.Spellings].
func ParseExclude(typed string) (Glob, error) {
	return parseGlob(typed, gitignore.Spellings(norm.NFC.String(typed)))
}

func parseGlob(typed string, spellings []string) (Glob, error) {
	g := Glob{typed: typed}
	g.addReading(norm.NFC.String(typed), false)
	for _, spelling := range spellings {
		g.addReading(gitignore.Fold(spelling), true)
	}
	if len(g.readings) == 0 {
		return Glob{}, fmt.Errorf("%q is not a valid glob; examples are '*.go', 'drafts' and 'api/**/*.{ts,js}'", typed)
	}
	return g, nil
}

func (g *Glob) addReading(pattern string, folded bool) {
	if pattern = strings.TrimSuffix(pattern, "/"); pattern == "" || !doublestar.ValidatePattern(pattern) {
		return
	}
	literal := !gitignore.HasAny(pattern, "*?[{")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	g.readings = append(g.readings, globReading{strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"), folded, literal})
}

// String returns the glob as it was typed.
func (g Glob) String() string { return g.typed }

// Inside returns the globs that an --exclude stands for in the folder dir. An
// absolute path in the folder becomes one that starts at the folder, so that it
// holds in a clone. Anything else stays as it is.
func Inside(dir, typed string) []string {
	if !filepath.IsAbs(typed) && !strings.HasPrefix(typed, "~/") {
		return []string{typed}
	}
	full, err := configpath.Absolute(typed)
	root, statErr := os.Stat(dir)
	if err != nil || statErr != nil {
		return []string{typed}
	}
	for above := filepath.Dir(full); ; above = filepath.Dir(above) {
		if rel, err := filepath.Rel(above, full); err == nil && isSame(above, root) {
			glob := "/" + filepath.ToSlash(rel)
			if exists(full) {
				glob = gitignore.Quote(glob)
			}
			if exists(filepath.Join(dir, typed)) { // it reads as starting at the folder too
				return []string{typed, glob}
			}
			return []string{glob}
		}
		if above == filepath.Dir(above) {
			return []string{typed}
		}
	}
}

// A globSet finds the globs that match a path, without trying each.
type globSet struct {
	readings []globMatch
	index    gitignore.Index
}

type globMatch struct {
	typed string
	globReading
}

func newGlobSet(globs []Glob) globSet {
	var s globSet
	var patterns []string
	for _, g := range globs {
		for _, r := range g.readings {
			s.readings, patterns = append(s.readings, globMatch{g.typed, r}), append(patterns, r.pattern)
		}
	}
	s.index = gitignore.NewIndex(patterns)
	return s
}

// matching returns one match for each glob that names the path itself.
func (s globSet) matching(name string) (matches []globMatch) {
	if len(s.readings) == 0 {
		return nil
	}
	foldedName := gitignore.Fold(name)
	for _, i := range s.index.Candidates(foldedName) {
		m, subject := s.readings[i], name
		if m.folded {
			subject = foldedName
		}
		if !doublestar.MatchUnvalidated(m.pattern, subject) {
			continue
		}
		if same := slices.IndexFunc(matches, func(other globMatch) bool { return other.typed == m.typed }); same >= 0 {
			matches[same].literal = matches[same].literal || m.literal
		} else {
			matches = append(matches, m)
		}
	}
	return matches
}

// covering is matching for the path and every folder above it.
func (s globSet) covering(name string) (matches []globMatch) {
	for ; name != "."; name = path.Dir(name) {
		matches = append(matches, s.matching(name)...)
	}
	return matches
}
