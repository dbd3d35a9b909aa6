package pdflayout

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxPageBookmarks bounds the bookmarks that are looked for on one page.
const maxPageBookmarks = 200

// placeBookmarks makes a heading of each bookmark: of the block that says the
// same, or else of its title, put where it points. It returns the level that
// each look of heading has. Bookmarks that mostly match nothing, such as the
// names of merged files, are ignored.
func placeBookmarks(pages [][]Block, sheets []sheet, bookmarks []Bookmark, body Font) map[rank]int {
	byPage := make([][]placement, len(pages))
	for _, b := range bookmarks {
		b.Title = cleanTitle(b.Title)
		if b.Page >= 0 && b.Page < len(pages) && len(pages[b.Page]) > 0 && folded(b.Title) != "" && len(byPage[b.Page]) < maxPageBookmarks {
			b.Level, b.HasY = max(b.Level, 1), b.HasY && sheets[b.Page].turn == 0
			byPage[b.Page] = append(byPage[b.Page], placement{Bookmark: b})
		}
	}
	all, found := 0, 0
	for i, placements := range byPage {
		all += len(placements)
		found += locate(placements, pages[i], body)
	}
	if found*4 < all {
		return nil
	}
	levels := map[rank]int{}
	for i, placements := range byPage {
		for _, p := range placements {
			if !p.whole {
				continue
			}
			b := &pages[i][p.block]
			if r := rankOf(*b); looksLikeHeading(*b, body) {
				levels[r] = max(levels[r], p.Level)
			}
			b.makeHeading(p.Level)
		}
		slices.SortStableFunc(placements, func(a, b placement) int { return a.block - b.block })
		for _, p := range slices.Backward(placements) {
			if !p.whole {
				pages[i] = slices.Insert(pages[i], p.block, Block{Kind: Heading, Text: p.Title, Level: min(p.Level, maxHeadingLevel)})
			}
		}
	}
	return levels
}

func cleanTitle(title string) string {
	var text []byte
	for _, r := range title {
		if isUnknown(r) || r == LineEndHyphen {
			r = ' '
		}
		text = appendSpelled(text, r)
	}
	return strings.Join(strings.Fields(string(norm.NFC.Bytes(text))), " ")
}

// A placement is where on its page a bookmark belongs.
type placement struct {
	Bookmark
	block int
	whole bool // the block is the heading; otherwise the heading goes before it
}

// locate places the bookmarks of one page, and returns how many of them it
// found in the text.
func locate(placements []placement, blocks []Block, body Font) (found int) {
	if len(placements) == 0 {
		return 0
	}
	texts := make([]string, len(blocks))
	for i, b := range blocks {
		texts[i] = wording(b.withMarker())
	}
	after := 0
	for i := range placements {
		p, title := &placements[i], wording(placements[i].Title)
		pointed := after
		if p.HasY {
			pointed = slices.IndexFunc(blocks, func(b Block) bool { return b.box.Bottom > p.Y })
			if pointed < 0 {
				pointed = len(blocks)
			}
		}
		p.block = pointed
		best, bestDistance := 0, 0
		for k, b := range blocks {
			score, distance := likeness(title, texts[k], b, body), abs(k-after)
			if p.HasY {
				distance = abs(b.box.Top - p.Y)
			}
			if score > best || score > 0 && score == best && distance < bestDistance {
				best, bestDistance, p.block = score, distance, k
			}
		}
		if best > 0 {
			found++
		}
		if p.whole = best > startsWithTitle; p.whole {
			texts[p.block], after = "", p.block+1
		}
	}
	return found
}

// wording drops the number in front of a heading, which often only one of a
// bookmark and its page has.
func wording(text string) string {
	if number, rest, found := strings.Cut(text, " "); found && sectionNumber.MatchString(number) && strings.ContainsFunc(rest, unicode.IsLetter) {
		text = rest
	}
	return folded(text)
}

// How well a block answers to a bookmark's title.
const (
	startsWithTitle = iota + 1
	sharesWords
	sameWords
	sameWordsAsHeading
)

func likeness(title, text string, b Block, body Font) int {
	switch {
	case text == "":
	case text == title && looksLikeHeading(b, body):
		return sameWordsAsHeading
	case text == title && b.mayBeHeading():
		return sameWords
	case (strings.Contains(text, title) || len(text)*2 > len(title) && strings.Contains(title, text)) && looksLikeHeading(b, body):
		return sharesWords
	case strings.HasPrefix(text, title):
		return startsWithTitle
	}
	return 0
}
