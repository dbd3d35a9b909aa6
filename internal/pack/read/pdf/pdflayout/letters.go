package pdflayout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// Legibility counts the glyphs that a reader sees: those whose fonts say which
// characters they stand for, and those whose fonts do not.
func (p Page) Legibility() (known, unknown int) {
	for i, g := range p.Glyphs {
		startsLine := i == 0 || p.Glyphs[i-1].Rune == '\n'
		switch {
		case g.isSpace() || g.Hidden != nil || startsLine && isSymbolCode(g.Rune):
		case isUnknown(g.Rune) && texLigatures[g.Rune] == "":
			unknown++
		default:
			known++
		}
	}
	for _, e := range p.Entries {
		known += len(e.Glyphs)
	}
	return known, unknown
}

// unmapped is the reason for text whose font does not say which characters it draws.
var unmapped = &doc.Reason{Name: "unmapped-font"}

// withoutUnmapped drops the spans of which no character is known. In a grid one keeps
// its place, since it may be a tick.
func (p sheet) withoutUnmapped(leaveOut func(*doc.Reason, string)) []span {
	isKnown := func(s span) bool {
		return firstRune(s.words[0].text) != utf8.RuneError || strings.Trim(s.text(), " \ufffd"+lookMarks) != ""
	}
	hasKnown := slices.ContainsFunc(p.spans, isKnown)
	return slices.DeleteFunc(p.spans, func(s span) bool {
		if isKnown(s) || hasKnown && slices.ContainsFunc(p.grids, func(g grid) bool { return g.Holds(s.Box) }) {
			return false
		}
		leaveOut(unmapped, Plain(s.text()))
		return true
	})
}

// isSymbolCode reports where Windows puts the codes of a symbol font, such as Word's bullets.
func isSymbolCode(r rune) bool { return r >= 0xf000 && r <= 0xf0ff }

func isUnknown(r rune) bool {
	return r == utf8.RuneError || !unicode.IsGraphic(r) && r != LineEndHyphen && !unicode.Is(unicode.Cf, r)
}

// appendSpelled appends r as people type it: ligatures, the shaped forms of
// Arabic and the radicals that stand in for ideographs become plain letters.
func appendSpelled(text []byte, r rune) []byte {
	switch {
	case r >= 0xfb00 && r <= 0xfdff, r >= 0xfe70 && r <= 0xfefc, r >= 0x2e80 && r <= 0x2fdf:
		return norm.NFKC.AppendString(text, string(r))
	case r == '\u200b' || r == '\ufeff':
		return text
	}
	return utf8.AppendRune(text, r)
}

// texLigatures are at the codes of control characters in TeX's fonts, which
// often do not say what they stand for.
var texLigatures = map[rune]string{0x0e: "ffi", 0x0f: "ffl", 0x1b: "ff", 0x1c: "fi", 0x1d: "fl", 0x1e: "ffi", 0x1f: "ffl"}

// combining maps the accents that TeX draws over a letter to combining marks.
var combining = map[rune]rune{
	'`': 0x300, '´': 0x301, 'ˆ': 0x302, '˜': 0x303, '¯': 0x304, '˘': 0x306, '˙': 0x307,
	'¨': 0x308, '˚': 0x30a, '˝': 0x30b, 'ˇ': 0x30c, '¸': 0x327, '˛': 0x328,
}

// mendNegations joins the slash that TeX draws over a sign, as in ≠, to that sign. The
// slash has no width, and PDFium may report it before or after.
func mendNegations(glyphs []Glyph) {
	const slash, nothing, reach = '\u0338', '\u200b', 2
	for i := range glyphs {
		if glyphs[i].Rune != slash {
			continue
		}
		for k := max(0, i-reach); k < min(len(glyphs), i+reach+1); k++ {
			sign := &glyphs[k]
			negated := []rune(norm.NFC.String(string(sign.Rune) + string(slash)))
			if len(negated) == 1 && sign.Box.gapX(glyphs[i].Box) <= Point {
				sign.Rune, glyphs[i].Rune = negated[0], nothing
				break
			}
		}
	}
}

// isUnspaced reports a character of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r >= 0x3000 && r <= 0x30ff || r >= 0xff00 && r <= 0xffef ||
		unicode.In(r, unicode.Han, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isRightToLeft(r rune) bool {
	return r >= 0x590 && r <= 0x8ff || r >= 0xfb1d && r <= 0xfdff || r >= 0xfe70 && r <= 0xfefc
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, lookMarks))
	return r
}

func startsLower(s string) bool { return unicode.IsLower(firstRune(s)) }

func endsSentence(s string) bool {
	return strings.ContainsRune(".!?:。！？：؟", lastRune(strings.TrimRight(withoutNoteMark(s), `"'”’)`+lookMarks)))
}

func countFunc(s string, is func(rune) bool) (n int) {
	for _, r := range s {
		if is(r) {
			n++
		}
	}
	return n
}

// isFigure reports a number, an amount or a date.
func isFigure(s string) bool { return countFunc(s, unicode.IsDigit) > countFunc(s, unicode.IsLetter) }

// folded returns the letters and digits of s in lower case.
func folded(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

const bullet = "•"

func isBullet(s string) bool {
	return utf8.RuneCountInString(s) == 1 && strings.ContainsAny(s, "•◦▪▫■□●○‣⁃∙·➢➤►▶❖◆◇⬧⧫❍⇨➔")
}

func isBox(s string) bool {
	return utf8.RuneCountInString(s) == 1 && strings.ContainsAny(s, "☐☒☑❑❒✓✔✗✘")
}

// isDash reports a bullet that may also be a word of a sentence.
func isDash(s string) bool { return s == "-" || s == "–" || s == "*" }

var (
	itemNumber    = regexp.MustCompile(`^(\(?(\d{1,3}|[a-zA-Z]|[ivx]{2,5})\)|(\d{1,3}|[a-z]|[ivx]{2,5})\.|\[\d{1,3}\])$`)
	sectionNumber = regexp.MustCompile(`^(\d{1,3}|[A-Z]|[IVX]{2,5})(\.\d{1,3})*\.?$`)
)

func isItemNumber(s string) bool {
	return strings.ContainsRune(".)]", lastRune(s)) && itemNumber.MatchString(s)
}
