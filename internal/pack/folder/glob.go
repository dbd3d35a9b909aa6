package folder

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// A Glob names files by their path in the folder. Without a slash, other than a
// final one, it matches at any depth. One that matches a folder matches all
// that is in it.
type Glob struct{ typed, pattern string }

// ParseGlob reads a pattern with *, **, ?, [a-z] and {a,b}.
func ParseGlob(typed string) (Glob, error) {
	pattern := strings.TrimSuffix(norm.NFC.String(filepath.ToSlash(typed)), "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return Glob{}, fmt.Errorf("%q is not a valid glob; examples are '*.go', 'drafts' and 'api/**/*.{ts,js}'", typed)
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return Glob{typed, strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")}, nil
}

// String returns the glob as it was typed.
func (g Glob) String() string { return g.typed }

func (g Glob) matches(path string) bool {
	for !doublestar.MatchUnvalidated(g.pattern, path) {
		slash := strings.LastIndexByte(path, '/')
		if slash < 0 {
			return false
		}
		path = path[:slash]
	}
	return true
}
