package analysis

import (
	"unicode"
	"unicode/utf8"
)

// A class is what the lexer needs to know of a character.
type class uint8

const (
	separator class = iota
	mark            // continues a word but starts none: accents, vowel signs, invisible controls
	lower
	upper
	caseless
	digit
	ideograph // Chinese, Japanese and Korean
	unspaced  // Thai and the other alphabets that do not space their words
)

func (c class) isLetter() bool   { return lower <= c && c <= caseless }
func (c class) startsWord() bool { return lower <= c && c <= digit }

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classOf(rune(r))
	}
	return classes
}()

// classAt returns the class and size of the character at text[i]. The end of
// the text and bytes that are not UTF-8 are separators.
func classAt(text []byte, i int) (class, int) {
	if i >= len(text) {
		return separator, 0
	}
	if text[i] < utf8.RuneSelf {
		return asciiClasses[text[i]], 1
	}
	r, size := utf8.DecodeRune(text[i:])
	if size == 2 {
		return alphabets()[r].class, size
	}
	return classOf(r), size
}

func classOf(r rune) class {
	switch {
	case 0x4E00 <= r && r <= 0x9FFF, 0xAC00 <= r && r <= 0xD7A3: // most of Han and Hangul, without a search
		return ideograph
	case isInvisible(r):
		return mark
	case r == modifierApostrophe:
		return separator
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case !unicode.In(r, unicode.L, unicode.M, unicode.Nl):
		return separator
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo):
		return ideograph
	case unicode.IsMark(r):
		return mark
	}
	return caseless
}

// isInvisible reports whether r only guides rendering, so that a word reads the
// same without it.
func isInvisible(r rune) bool {
	switch r {
	case '\u00AD', '\u034F', '\u0640', '\u200C', '\u200D', '\u200E', '\u200F', '\u2060':
		return true // soft hyphen, grapheme joiner, tatweel, joiners, direction marks
	}
	return r >= 0x180B && unicode.Is(unicode.Variation_Selector, r)
}

// modifierApostrophe is a letter to Unicode, but is typed for the punctuation.
const modifierApostrophe = '\u02BC'

func isApostrophe(r rune) bool { return r == '\'' || r == '’' || r == modifierApostrophe }
