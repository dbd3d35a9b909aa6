package gitignore

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Fold gives all the letter cases of a name or a pattern one form.
func Fold(s string) string {
	if text.IsASCII([]byte(s)) {
		return strings.ToLower(s)
	}
	// Letter by letter, so that a part of a name folds to a part of its fold.
	// The i of Turkish has other capitals than that of English.
	return cases.Fold().String(turkishI.Replace(s))
}

var (
	turkishI       = strings.NewReplacer("ı", "i", "İ", "i")
	quoteBrackets  = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	quoteWildcards = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`, `\`, `\\`)
)

// Quote returns the pattern that matches name as it is.
func Quote(name string) string { return quoteWildcards.Replace(name) }

// Spellings returns the patterns that a person may mean by one: itself, and
// with spaces or quotes around it dropped, ./ for the folder, backslashes
// between names, and brackets as part of a name.
func Spellings(pattern string) []string {
	spellings := []string{pattern}
	bare := strings.Trim(strings.TrimSpace(pattern), `"'`)
	slashed := strings.ReplaceAll(bare, `\`, "/")
	for _, s := range []string{bare, slashed, quoteBrackets.Replace(slashed)} {
		if strings.HasPrefix(s, "./") {
			s = s[1:]
		}
		if s != "" && !slices.Contains(spellings, s) {
			spellings = append(spellings, s)
		}
	}
	return spellings
}

// HasAny reports whether pattern has one of the marks, not quoted by a backslash.
func HasAny(pattern, marks string) bool {
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' {
			i++
		} else if strings.IndexByte(marks, pattern[i]) >= 0 {
			return true
		}
	}
	return false
}
