// Package analysis turns text into the terms that ranked search indexes and
// looks up. It works in three steps, and only the last knows any language:
//
//  1. A [Cutter] cuts text where no token can continue. Equal runs give equal
//     tokens, so an indexer can remember the runs that it meets most.
//  2. A [Lexer] puts a run in NFKC and splits it into [Token]s, whose words
//     have neither case nor accents.
//  3. A [Stemmer] maps a word to its term: a stem, or a marked stop word.
//
// An audit reruns searches from what this package computes. Any change to its
// output, stop lists included, therefore needs a new release.ReplyVersion.
package analysis

import (
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// UnicodeVersion names the character tables in this build. They move with the
// Go toolchain, and results may move with them.
func UnicodeVersion() string {
	if norm.Version != unicode.Version {
		return unicode.Version + "/" + norm.Version
	}
	return unicode.Version
}
