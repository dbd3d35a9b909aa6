package analysis

import (
	"iter"
	"slices"
)

// LatinLanguages yields every language that [Detect] may choose.
func LatinLanguages() iter.Seq[*Language] { return slices.Values(latinLanguages) }
