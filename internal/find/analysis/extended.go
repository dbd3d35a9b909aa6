package analysis

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// This file holds the tokens that are not words: emoji, e-mail addresses, and numbers with separators or units.

// maxUnitLetters is the longest unit that is parted from its number, as in 100Mbps.
const maxUnitLetters = 4

// quantity reads the number at run[start] into l.word if it has groups of
// thousands or a unit, and returns its end. Otherwise it returns zero. The groups
// are emitted as fragments, since 100,200 may as well be a list.
func (l *Lexer) quantity(run []byte, start int, emit func(Token)) (end int) {
	end = digitsEnd(run, start)
	if end == start {
		return 0
	}
	l.word = appendFolded(l.word[:0], run[start:end])
	grouped := end-start <= 3 && run[start] != '0' && groupEnd(run, end) > 0
	if grouped {
		emit(l.placed(Token{Word: run[start:end], Start: start, End: end, Kind: Fragment}))
		for next := groupEnd(run, end); next > 0; next = groupEnd(run, end) {
			end = next
			emit(l.placed(Token{Word: run[end-3 : end], Start: end - 3, End: end, Kind: Fragment}))
			l.word = appendFolded(l.word, run[end-3:end])
		}
	}
	if end+1 < len(run) && run[end] == '.' && isDigit(run[end+1]) {
		whole := end
		end = digitsEnd(run, end+1)
		l.word = appendFolded(l.word, run[whole:end])
	}
	if grouped || isUnit(run, end) && string(l.word) != "0" { // 0xff has no unit
		return end
	}
	return 0
}

func digitsEnd(text []byte, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

// groupEnd returns the end of a separator and exactly three digits at text[at],
// or zero. Within a run, a space is what NFKC has made of a thin or unbreakable one.
func groupEnd(text []byte, at int) int {
	r, size := utf8.DecodeRune(text[at:])
	if end := at + size + 3; (r == ',' || r == ' ' || isApostrophe(r)) && digitsEnd(text, at+size) == end {
		return end
	}
	return 0
}

// isUnit reports whether a few letters at run[at] end the part that they are in.
func isUnit(run []byte, at int) bool {
	for letters := 0; letters <= maxUnitLetters; letters++ {
		c, size := classAt(run, at)
		if c != lower && c != upper {
			return letters > 0 && !c.startsWord()
		}
		at += size
	}
	return false
}

// emoji emits the picture or the flag at run[start], if it is one, and returns
// its end. Skin tones and joiners are passed over, so a sequence gives its members.
func (l *Lexer) emoji(run []byte, start int, emit func(Token)) (end int) {
	r, size := utf8.DecodeRune(run[start:])
	end = start + size
	if !isEmoji(r) {
		return end
	}
	if second, size := utf8.DecodeRune(run[end:]); unicode.Is(unicode.Regional_Indicator, r) && unicode.Is(unicode.Regional_Indicator, second) {
		end += size
	}
	emit(l.placed(Token{Word: run[start:end], Start: start, End: end, Kind: Emoji}))
	return end
}

// isEmoji goes by the blocks of pictures, and so leaves out arrows and the lines of tables.
func isEmoji(r rune) bool {
	return (0x231A <= r && r <= 0x23FF || 0x25A0 <= r && r <= 0x27BF || 0x2B00 <= r && r <= 0x2BFF || 0x1F000 <= r && r <= 0x1FAFF) &&
		unicode.Is(unicode.So, r)
}

// Addresses emits the e-mail addresses of a text. They
// span several runs, so an indexer that goes by runs must ask for them.
func (l *Lexer) Addresses(text []byte, emit func(Token)) {
	for from := 0; ; {
		sign := bytes.IndexByte(text[from:], '@')
		if sign < 0 {
			return
		}
		sign += from
		start, end := sign, sign+1
		for start > from && isAddressByte(text[start-1]) {
			start--
		}
		for end < len(text) && isAddressByte(text[end]) {
			end++
		}
		from = end
		start = sign - len(bytes.TrimLeft(text[start:sign], addressSigns))
		domain := bytes.TrimRight(text[sign+1:end], addressSigns)
		// A version is no domain: react@18.2.0.
		if dot := bytes.LastIndexByte(domain, '.'); start < sign && dot > 0 && !isDigit(domain[dot+1]) {
			end = sign + 1 + len(domain)
			l.word = appendFolded(l.word[:0], text[start:end])
			emit(Token{Word: l.word, Start: start, End: end, Kind: Address})
		}
	}
}

const addressSigns = "._-+"

func isAddressByte(b byte) bool {
	return b < utf8.RuneSelf && asciiClasses[b].startsWord() || b == '.' || b == '_' || b == '-' || b == '+'
}
