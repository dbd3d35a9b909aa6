package filter

import (
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// Words returns those of a question, without regard to case or punctuation.
func Words(question string) (words []string) {
	folded := cases.Fold().Bytes(norm.NFKC.Bytes([]byte(question)))
	for w := range prose.Words(folded) {
		words = append(words, string(folded[w.Start:w.End]))
	}
	return words
}

// A Question is what a call's arguments say beside its [tools.Subject].
type Question struct {
	Alternatives []string `json:"alternatives"`
	// Path is the file or folder that the call was held to.
	Path   string `json:"path"`
	Cursor string `json:"cursor"`

	Query, Pattern, EQL, SQL string
	Requests                 []struct{ Path, Heading, Sheet string }
	Citations                []struct{ Quote string }
}

// QuestionOf reads as much as it can, since malformed arguments may be why a call was refused.
func QuestionOf(e *trail.Entry) (q Question) {
	_ = json.Unmarshal(e.Arguments, &q)
	return q
}

// asks reports whether each word is among those in which the caller put its request.
func asks(e *trail.Entry, wanted []string) bool {
	q := QuestionOf(e)
	phrases := append([]string{tools.Subject(&e.Call), q.Query, q.Pattern, q.EQL, q.SQL, q.Path}, q.Alternatives...)
	for _, r := range q.Requests {
		phrases = append(phrases, r.Path, r.Heading, r.Sheet)
	}
	for _, c := range q.Citations {
		phrases = append(phrases, c.Quote)
	}
	if e.ArgumentsCut != nil {
		phrases = append(phrases, e.ArgumentsCut.Prefix)
	}
	words := Words(strings.Join(phrases, "\n"))
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(words, word) })
}
