package analysis

import (
	"bytes"
	"unicode/utf8"
)

// A Kind says how a token came out of the text. Every kind is indexed; a query
// treats them differently.
type Kind uint8

const (
	// Word is a word, a number, or one part of an identifier.
	Word Kind = iota
	// Whole is an identifier without its joiners. It follows its parts.
	Whole
	// Gram stands in for a word where spaces do not mark them: a pair of
	// ideographs, a triple of Thai letters, or all of a shorter stretch.
	Gram
	// Ideograph is one character of Chinese, Japanese or Korean.
	Ideograph
	// Fragment is less than a triple of Thai letters. It is there so that a
	// query of one or two letters can be found inside longer text. A number's
	// groups of thousands are fragments too.
	Fragment
	// Emoji is one picture or flag.
	Emoji
	// Address is a whole e-mail address. Its words are tokens as well.
	Address
)

// A Token is one word that a text can be found by.
type Token struct {
	Word       []byte // folded; valid only until the next token
	Start, End int    // in the text as given
	Kind       Kind
	// Atom is set on the tokens that spell out the text without overlap: words,
	// parts and single characters. They make up its length and its phrases.
	Atom bool
	// Parts is the number of atoms that a Whole is made of.
	Parts int
}

// A Lexer splits text into tokens. Its zero value is ready, and it reuses its
// buffers, so it serves one goroutine.
type Lexer struct {
	normalizer
	word, whole []byte
	offset      int // of the current run in the text
}

// Tokens calls emit with each token of text, in the order of their ends, and
// then with each address.
func (l *Lexer) Tokens(text []byte, emit func(Token)) {
	var cutter Cutter
	for at := 0; at < len(text); {
		var runs []Run
		runs, at = cutter.Next(text, at)
		for _, run := range runs {
			l.RunTokens(text, run, emit)
		}
	}
	l.Addresses(text, emit)
}

// RunTokens is Tokens for one run of text.
func (l *Lexer) RunTokens(text []byte, r Run, emit func(Token)) {
	l.offset = r.Start
	run := l.normalize(text[r.Start:r.End])
	for i := 0; i < len(run); {
		switch c, size := classAt(run, i); {
		case c.startsWord():
			i = l.identifier(run, i, emit)
		case c == ideograph, c == unspaced:
			i = l.grams(run, i, c, emit)
		case size > 2:
			i = l.emoji(run, i, emit)
		default:
			i += size
		}
	}
}

// placed returns t with its range moved from the normalized run to the text.
func (l *Lexer) placed(t Token) Token {
	start, end := l.source(t.Start, t.End)
	t.Start, t.End = l.offset+start, l.offset+end
	return t
}

// identifier emits the word at run[start], or the parts and then the whole of
// the identifier there, and returns its end.
func (l *Lexer) identifier(run []byte, start int, emit func(Token)) (end int) {
	l.whole = l.whole[:0]
	parts, pieces := 0, 0
	for at, more := start, true; more; pieces++ {
		var version bool
		end = l.quantity(run, at, emit)
		if end == 0 {
			end, version = partEnd(run, at)
			l.word = appendFolded(l.word[:0], run[at:end])
		}
		if exponent := exponentEnd(run, end); exponent > 0 {
			l.word, end = appendExponent(l.word, run[end:exponent]), exponent
		}
		// The v of v1.2.3 is no word, and the version is the same without it.
		if !version || string(l.word) != "v" {
			emit(l.placed(Token{Word: l.word, Start: at, End: end, Kind: Word, Atom: true}))
			parts++
		}
		l.whole = appendPart(l.whole, l.word)
		at, more = nextPart(run, end)
	}
	if pieces > 1 {
		emit(l.placed(Token{Word: l.whole, Start: start, End: end, Kind: Whole, Parts: parts}))
	}
	return end
}

// appendPart extends a whole. Numbers stay apart, since 1-2 is not 12.
func appendPart(whole, part []byte) []byte {
	if n := len(whole); 0 < n && n < maxWordBytes && isDigit(whole[n-1]) && isDigit(part[0]) {
		whole = append(whole, '-')
	}
	return appendFolded(whole, part)
}

// partEnd returns the end of the part at run[start], and whether it is the name
// before a version number, as in go1.26.
func partEnd(run []byte, start int) (end int, version bool) {
	first, size := classAt(run, start)
	end = start + size
	if suffix := symbolSuffix(run[end:]); suffix > 0 && first.isLetter() {
		return end + suffix, false
	}
	onlyLetters := first != digit
	for last := first; ; end += size {
		var c class
		c, size = classAt(run, end)
		// Arabic and Hebrew join particles to a Latin word or a number: و2015.
		if (c == caseless) != (last == caseless) && c.startsWord() && last.startsWord() {
			return end, false
		}
		switch c {
		case mark:
			continue
		case lower, caseless:
		case upper:
			if first != digit && startsHump(last, run[end+size:]) {
				return end, false
			}
		case digit:
			if onlyLetters && isDotted(run[end:]) {
				return end, true
			}
			onlyLetters = false
		default:
			if !bridges(last, run[end:]) {
				return end, false
			}
		}
		last = c
	}
}

// symbolSuffix returns the size of the ++ or # that makes C++ or F# of a letter.
func symbolSuffix(rest []byte) int {
	size := 0
	if bytes.HasPrefix(rest, []byte("++")) {
		size = 2
	} else if bytes.HasPrefix(rest, []byte("#")) {
		size = 1
	}
	if next, _ := classAt(rest, size); next.isLetter() {
		return 0
	}
	return size
}

// startsHump reports whether a capital between last and rest starts a part: the
// B of retryBudget and the S of HTTPServer, but not the L of URLs or the P of IPv6.
func startsHump(last class, rest []byte) bool {
	if last != upper && last != digit {
		return last == lower
	}
	second, size := classAt(rest, 0)
	third, _ := classAt(rest, size)
	return second == lower && third == lower
}

// bridges reports whether rest starts with a character that a word runs across:
// a dot between digits, or an apostrophe before a letter.
func bridges(last class, rest []byte) bool {
	r, size := utf8.DecodeRune(rest)
	next, _ := classAt(rest, size)
	return r == '.' && last == digit && next == digit || isApostrophe(r) && next.isLetter()
}

// isDotted reports whether text starts with digits, a dot and a digit.
func isDotted(text []byte) bool {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i > 0 && i+1 < len(text) && text[i] == '.' && isDigit(text[i+1])
}

// nextPart returns where an identifier goes on after a part that ends at end:
// at once, after one hyphen, or after any underscores.
func nextPart(run []byte, end int) (next int, ok bool) {
	next = end
	if r, size := utf8.DecodeRune(run[end:]); r == '-' || r == '\u2010' {
		next += size
	} else {
		for next < len(run) && run[next] == '_' {
			next++
		}
	}
	c, _ := classAt(run, next)
	return next, c.startsWord()
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
