package pdflayout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxHeadingLines = 3
	maxHeadingRunes = 160
	maxHeadingLevel = 6
)

// A rank orders headings by their look. The greater is the more prominent.
type rank struct {
	size  int // in half points
	bold  bool
	depth int // of its number: 2 for "3.1"
}

func rankOf(b Block) rank {
	r := rank{size: (b.font.Size + Point/4) / (Point / 2), bold: b.font.Bold}
	if number, _, found := strings.Cut(b.withMarker(), " "); found && sectionNumber.MatchString(number) {
		r.depth = strings.Count(strings.TrimSuffix(number, "."), ".")
	}
	return r
}

func (r rank) above(o rank) bool {
	if r.size == o.size && r.bold != o.bold {
		return r.bold
	}
	return cmp.Or(cmp.Compare(r.size, o.size), cmp.Compare(o.depth, r.depth)) > 0
}

func (b Block) withMarker() string {
	if b.Marker == "" {
		return b.Text
	}
	return b.Marker + " " + b.Text
}

func (b *Block) makeHeading(level int) {
	b.Kind, b.Text, b.Marker, b.Level = Heading, b.withMarker(), "", min(level, maxHeadingLevel)
}

func (b Block) mayBeHeading() bool {
	return (b.Kind == Paragraph || b.Marker != "") && !b.aside && b.lines <= maxHeadingLines &&
		utf8.RuneCountInString(b.Text) <= maxHeadingRunes
}

// looksLikeHeading wants a few words that are larger or bolder than the text.
func looksLikeHeading(b Block, body Font) bool {
	if !b.mayBeHeading() {
		return false
	}
	b.Text = Plain(b.Text)
	letters := countFunc(b.Text, unicode.IsLetter)
	if letters < 2 || letters*2 < utf8.RuneCountInString(b.Text) || strings.Contains(b.Text, " ...") || strings.ContainsRune(",;", lastRune(b.Text)) {
		return false
	}
	isSentence := strings.ContainsRune(".。", lastRune(b.Text))
	if b.font.Size*100 >= body.Size*114 {
		return !isSentence || b.lines == 1 && b.font.Bold
	}
	return b.font.Bold && !body.Bold && b.font.Size*100 >= body.Size*95 && b.lines < maxHeadingLines && !isSentence && !startsLower(b.Text)
}

// markHeadings takes the headings from the bookmarks, and then from the fonts.
func markHeadings(pages [][]Block, sheets []sheet, bookmarks []Bookmark, body Font) {
	levels := placeBookmarks(pages, sheets, bookmarks, body)
	var blocks []*Block
	for _, page := range pages {
		for i := range page {
			if !page[i].aside {
				blocks = append(blocks, &page[i])
			}
		}
	}
	// A heading has text or a lesser heading under it. The lines of a cover and
	// the labels of a diagram mostly have not.
	looks, covers := make([]bool, len(blocks)), make([]bool, len(blocks))
	uses := map[rank]int{}
	for i, b := range slices.Backward(blocks) {
		looks[i] = looksLikeHeading(*b, body)
		if !looks[i] || i+1 == len(blocks) {
			continue
		}
		next := blocks[i+1]
		isText := next.Kind != Heading && !looks[i+1] && next.font.Size*100 < body.Size*114
		if isText || rankOf(*b).above(rankOf(*next)) {
			covers[i] = true
			uses[rankOf(*b)]++
		}
	}

	type section struct {
		rank       rank
		level      int
		bookmarked bool
	}
	var open []section
	for i, b := range blocks {
		if b.Kind != Heading && !covers[i] && (!looks[i] || uses[rankOf(*b)] < 2 || b.font.Size*100 < body.Size*114) {
			continue
		}
		s := section{rank: rankOf(*b), level: b.Level, bookmarked: b.Kind == Heading}
		if !s.bookmarked {
			s.level = levels[s.rank]
		}
		// Only a bookmark, or a heading that looks like one, ends a bookmarked section.
		for ; len(open) > 0; open = open[:len(open)-1] {
			top := open[len(open)-1]
			if s.level > 0 && top.level < s.level || s.level == 0 && (top.bookmarked || top.rank.above(s.rank)) {
				break
			}
		}
		if s.level == 0 {
			s.level = 1
			if len(open) > 0 {
				s.level += open[len(open)-1].level
			}
		}
		open = append(open, s)
		b.makeHeading(s.level)
	}
}
