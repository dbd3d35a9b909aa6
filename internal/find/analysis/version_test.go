package analysis

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"
)

// The list has every stop word, exception and ending of version 1, and words
// for each of its rules and scripts. Neither it nor the digest is ever edited:
// if this fails, the change has broken the replay of users' searches.
func TestVersion1IsHeldStill(t *testing.T) {
	const want = "279bb1378a6d7f76d2e245c21facc56a19e68fb27305371fda014e36e5096142"
	list, err := os.ReadFile("testdata/words-v1.txt")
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
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("the terms have the digest %s under Unicode %s", got, UnicodeVersion())
	}
}
