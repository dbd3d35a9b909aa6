package analysis

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// The list has every stop word, exception and ending, and words for each of the
// analyzer's rules and scripts.
func TestGoldenTerms(t *testing.T) {
	list, err := os.ReadFile("testdata/words.txt")
	if err != nil {
		t.Fatal(err)
	}
	digest := sha256.New()
	var lexer Lexer
	for _, language := range latinLanguages {
		stemmer := NewStemmer(language)
		lexer.Tokens(list, func(token Token) {
			fmt.Fprintf(digest, "%s %d-%d %d %t %d %q\n", language, token.Start, token.End, token.Kind, token.Atom, token.Parts, stemmer.Term(token.Word))
		})
	}
	for line := range bytes.Lines(list) {
		fmt.Fprintln(digest, Detect(slices.Values([][]byte{line})))
	}
	testenv.Golden(t, "terms", fmt.Sprintf("%x\n", digest.Sum(nil)))
}
