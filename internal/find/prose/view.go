package prose

import (
	"bytes"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A View is some of a text in another form. It knows where in the source each of
// its bytes came from.
type View struct {
	Text   []byte
	origin [][2]int32
}

// View returns a span as a reader sees it once some kinds of markup are dropped.
func (t *Text) View(s Span, drop Marks) View {
	v := View{make([]byte, 0, s.End-s.Start), make([][2]int32, 0, s.End-s.Start)}
	at := s.Start
	copyTo := func(end int) {
		if at < end && len(v.Text) > 0 && isDigit(t.Bytes[at]) && isDigit(v.Text[len(v.Text)-1]) {
			v.add([]byte{0}, at-1, at) // 10**2** is not 102
		}
		for ; at < end; at++ {
			v.add(t.Bytes[at:at+1], at, at+1)
		}
	}
	for _, e := range t.editsIn(s) {
		if start, end := max(e.Start, at), min(e.End, s.End); start < end && e.kind&drop != 0 {
			copyTo(start)
			v.add([]byte(e.seen), start, end)
			at = end
		}
	}
	copyTo(s.End)
	return v
}

// Seen returns a span's words for people to read, on one line.
func (t *Text) Seen(s Span) string {
	seen := bytes.ReplaceAll(t.View(s, Inline|LineMarks).Text, []byte{0}, []byte(" "))
	return string(bytes.Join(bytes.Fields(seen), []byte(" ")))
}

func (t *Text) editsIn(s Span) []edit {
	from := sort.Search(len(t.edits), func(i int) bool { return t.edits[i].Start >= s.Start })
	if from > 0 && t.edits[from-1].End > s.Start {
		from--
	}
	rest := t.edits[from:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Start >= s.End })]
}

// Source returns the span of the source that some bytes of the view came from. There must be at least one.
func (v View) Source(start, end int) Span {
	return Span{int(v.origin[start][0]), int(v.origin[end-1][1])}
}

func (v View) slice(start, end int) View { return View{v.Text[start:end], v.origin[start:end]} }

// empty returns a view with room for one like v.
func (v View) empty() View {
	return View{make([]byte, 0, len(v.Text)+8), make([][2]int32, 0, len(v.Text)+8)}
}

// add appends what is seen for some bytes of the source.
func (v *View) add(seen []byte, start, end int) {
	v.Text = append(v.Text, seen...)
	for range seen {
		v.origin = append(v.origin, [2]int32{int32(start), int32(end)})
	}
}

// put appends seen in the place of in.Text[start:end].
func (v *View) put(in View, start, end int, seen []byte) {
	source := in.Source(start, end)
	v.add(seen, source.Start, source.End)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// withPlainTypography writes every quote mark, dash, ellipsis and exponent one way.
// After a digit, and outside a quotation, inches stay apart from feet.
func (v View) withPlainTypography() View {
	out, quoting := v.empty(), false
	for at := 0; at < len(v.Text); {
		r, size := utf8.DecodeRune(v.Text[at:])
		seen := v.Text[at : at+size]
		before, _ := utf8.DecodeLastRune(v.Text[:at])
		switch double := strings.ContainsRune(`"“”„‟″«»`, r); {
		case double && !quoting && unicode.IsDigit(before):
			seen = []byte(`"`)
		case double:
			seen, quoting = []byte("'"), at == 0 || unicode.IsSpace(before) || strings.ContainsRune("([=:", before)
		case strings.ContainsRune(`‘’‚‛′ʼ‹›´`, r):
			seen = []byte("'")
		case isRaised(r):
			seen = []byte(lowered(r, before))
		case r == '…':
			seen = []byte("...")
		case r == '-':
			// Two or three stand for a dash between words or between spaces, but not in --flag.
			run := len(v.Text[at:]) - len(bytes.TrimLeft(v.Text[at:min(len(v.Text), at+4)], "-")) - max(0, len(v.Text)-at-4)
			after, _ := utf8.DecodeRune(v.Text[at+run:])
			if run <= 3 && (unicode.IsSpace(before) && unicode.IsSpace(after) || endsWord(before) && !unicode.IsSpace(after)) {
				size = run
			}
		case strings.ContainsRune("‐‑‒–—―−", r):
			seen = []byte("-")
		}
		out.put(v, at, at+size, seen)
		at += size
	}
	return out
}

func endsWord(r rune) bool { return isWordPart(r) || strings.ContainsRune(`)]"'”’.!?%`, r) }

// composed is the view in Unicode's form NFC.
func (v View) composed() (out View) {
	if norm.NFC.IsNormal(v.Text) {
		return v
	}
	for at := 0; at < len(v.Text); {
		end := at + norm.NFC.NextBoundary(v.Text[at:], true)
		out.put(v, at, end, norm.NFC.Bytes(v.Text[at:end]))
		at = end
	}
	return out
}

// No valid text has these bytes, which stand around each number. So a quote
// matches whole numbers or none, and "2. 5" is not "2.5" once its space is gone.
const numberStart, numberEnd = "\xfe", "\xff"

// Compared is the view without the white space that does not count, and with its numbers marked.
func (v View) Compared(plainTypography bool) View {
	if v = v.composed(); plainTypography {
		v = v.withPlainTypography()
	}
	out, ahead := v.empty(), numbers(v.Text)
	for at, kept := range significant(v.Text) {
		end, isGap := at+len(kept), kept[0] == ' '
		if len(ahead) > 0 && ahead[0][0] == at && !isGap {
			out.put(v, at, end, []byte(numberStart))
		}
		out.put(v, at, end, kept)
		if len(ahead) > 0 && ahead[0][1] == end && !isGap {
			out.put(v, at, end, []byte(numberEnd))
			ahead = ahead[1:]
		}
	}
	return out
}
