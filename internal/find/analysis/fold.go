package analysis

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordBytes is where a word is cut: room for a SHA-512 in hex. The character
// that reaches the limit is kept whole.
const maxWordBytes = 128

// respellings covers the letters whose variants Unicode does not decompose.
var respellings = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ħ': "h",
	'ё': "е", 'ѐ': "е", 'ѝ': "и",
	'ٱ': "ا", 'ى': "ي", 'ی': "ي", 'ک': "ك", 'ة': "ه",
	'\u0901': "\u0902", // Devanagari's two nasal signs
	'’':      "'", modifierApostrophe: "'",
}

// appendFolded appends word without case or accents, until dst is full.
func appendFolded(dst, word []byte) []byte {
	for i := 0; i < len(word) && len(dst) < maxWordBytes; {
		if b := word[i]; b < utf8.RuneSelf {
			if 'A' <= b && b <= 'Z' {
				b += 'a' - 'A'
			}
			dst = append(dst, b)
			i++
			continue
		}
		r, size := utf8.DecodeRune(word[i:])
		if size == 2 {
			entry := &alphabets()[r]
			dst = append(dst, entry.folded[:entry.size]...)
		} else {
			dst = appendFoldedCharacter(dst, word[i:i+size])
		}
		i += size
	}
	return dst
}

func appendFoldedCharacter(dst, character []byte) []byte {
	r, _ := utf8.DecodeRune(character)
	if parts := norm.NFD.Properties(character).Decomposition(); parts != nil && hasOptionalMarks(r) {
		r, _ = utf8.DecodeRune(parts)
	}
	if isAccent(r) || isInvisible(r) {
		return dst
	}
	if unicode.IsDigit(r) {
		return append(dst, '0'+digitValue(r))
	}
	r = unicode.ToLower(unicode.ToUpper(r)) // by way of upper case, ς meets σ and ı meets i
	if spelling, ok := respellings[r]; ok {
		return append(dst, spelling...)
	}
	return utf8.AppendRune(dst, r)
}

// hasOptionalMarks reports whether writers of r's script leave marks off. In the
// others a mark makes another letter: й is not и.
func hasOptionalMarks(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Arabic, unicode.Devanagari)
}

// isAccent reports whether r is a mark that writers leave off, unlike the vowel
// signs of Indic scripts.
func isAccent(r rune) bool {
	return 0x0300 <= r && r <= 0x036F || r == '\u093C' || // the nukta
		0x0591 <= r && r <= 0x06ED && unicode.IsMark(r) // Hebrew and Arabic points
}

// digitValue relies on Unicode encoding decimal digits in unbroken sets of ten.
func digitValue(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return byte((r - zero) % 10)
}
