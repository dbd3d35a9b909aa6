package pdflayout

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	// minRunningPages is how often a line must recur to be dropped from every page.
	minRunningPages = 3
	// maxRunningRows is how many rows at an edge of the page are looked at.
	maxRunningRows = 5
	// runningSlack is how far a running line may move from page to page.
	runningSlack = 3 * Point
	// margin is the depth of the band in which programs put headers and footers.
	margin = 76 * Point
	// printerMargin is how near the edge a browser prints its header, with the text
	// right below it. No body of text starts there.
	printerMargin = 28 * Point
)

// An edgeRow is a row of text near the top or bottom of a page.
type edgeRow struct {
	row
	page    int
	atTop   bool
	depth   int     // of its inner side, from its edge of the page
	middle  int     // of its page
	folios  []folio // the numbers that may be the page's
	wording string  // without the page's number
	// numbered marks a row that has the page's number, and recurs one whose wording is on most pages.
	numbered, recurs bool
	isFirst          bool // no earlier page has its wording
	copies           int
	folioSpan        int // of a numbered row, as in its folio
}

// An edge is the rows at the top or bottom of one page, from the outermost, and then the next one.
type edge struct {
	rows []*edgeRow
	next *row
}

// dropRunningLines removes headers, footers and page numbers. Such a line stands at
// an edge, apart from the body. It either has the page's number, or lies in the
// margin and says the same on most pages. So lines that merely repeat or count up stay.
func (d *Document) dropRunningLines(body Font) {
	var edges []edge
	var rows []*edgeRow
	filled := 0
	for i, page := range d.pages {
		if len(page.spans) > 0 {
			filled++
		}
		for _, e := range edgesOf(page, i, len(d.pages), body) {
			edges, rows = append(edges, e), append(rows, e.rows...)
		}
	}
	markNumbered(rows, filled)
	markRecurring(rows, filled)
	titles := d.titles(body)
	dropped := make([]map[int]bool, len(d.pages))
	for _, e := range edges {
		for _, r := range e.running() {
			if dropped[r.page] == nil {
				dropped[r.page] = map[int]bool{}
			}
			// Words that are neither on most of several pages nor a heading's may be no header, so one copy stays.
			isSure := r.wording == "" || r.recurs && r.copies >= minRunningPages || titles[folded(r.wording)]
			staysOnce := r.isFirst && !isSure
			for i, s := range r.spans {
				dropped[r.page][s.order] = !staysOnce || r.numbered && i == r.folioSpan
			}
		}
	}
	// Pages that all say the same and no more would otherwise leave nothing.
	hasBody := false
	for i, page := range d.pages {
		hasBody = hasBody || len(page.spans) > len(dropped[i])
	}
	for i := range d.pages {
		if hasBody || i > 0 {
			d.dropSpans(i, dropped[i])
		}
	}
}

// titles returns the folded text of the lines that are too large to be running lines.
func (d *Document) titles(body Font) map[string]bool {
	titles := map[string]bool{}
	for _, page := range d.pages {
		for _, r := range findRows(slices.DeleteFunc(slices.Clone(page.spans), func(s span) bool { return !isTitleSized(s.Box, body) })) {
			titles[folded(r.text())] = true
		}
	}
	return titles
}

func isTitleSized(b Box, body Font) bool { return b.Height()*4 > body.Size*5 }

// dropSpans drops the spans whose order is true in dropped, and sets aside those for which it is false.
func (d *Document) dropSpans(page int, dropped map[int]bool) {
	kept := d.pages[page].spans[:0]
	for _, s := range d.pages[page].spans {
		isDropped, isRunning := dropped[s.order]
		if isDropped {
			d.leaveOut(doc.Place{Page: page + 1}, doc.Running, Plain(s.text()))
			continue
		}
		s.aside = s.aside || isRunning && page > 0
		kept = append(kept, s)
	}
	d.pages[page].spans = kept
}

func edgesOf(page sheet, index, pages int, body Font) (edges [2]edge) {
	rows := findRows(slices.DeleteFunc(slices.Clone(page.spans), func(s span) bool { return s.aside }))
	for side, atTop := range []bool{true, false} {
		e := &edges[side]
		for _, r := range rows {
			depth := r.Bottom - page.box.Top
			if !atTop {
				depth = page.box.Bottom - r.Top
			}
			isTitle := slices.ContainsFunc(r.spans, func(s span) bool { return isTitleSized(s.Box, body) })
			if depth*5 > page.box.Height() || isTitle || len(e.rows) == maxRunningRows {
				e.next = &r
				break
			}
			e.rows = append(e.rows, &edgeRow{row: r, page: index, atTop: atTop, depth: depth, middle: page.box.centreX(),
				folios: foliosOf(r, pages), wording: wordingOf(r.text())})
		}
		slices.Reverse(rows)
	}
	return edges
}

func wordingOf(text string) string { return strings.Join(strings.Fields(Plain(text)), "") }

// A place is where a row stands, near enough.
type place struct {
	atTop bool
	band  int
}

// places returns the row's own place, and then those beside it.
func (r *edgeRow) places() [3]place {
	band := r.depth / runningSlack
	return [3]place{{r.atTop, band}, {r.atTop, band - 1}, {r.atTop, band + 1}}
}

// markNumbered finds the numbers that follow the pages': on other pages one stands in
// the same place, and is greater by as many as lie between.
func markNumbered(rows []*edgeRow, pages int) {
	type series struct {
		place
		offset int
	}
	type tally struct{ atLeft, atRight int }
	counts := map[series]tally{}
	for _, r := range rows {
		for _, f := range r.folios {
			key := series{r.places()[0], f.number - r.page}
			count := counts[key]
			if f.span >= 0 && r.spans[f.span].Right < r.middle {
				count.atLeft++
			} else {
				count.atRight++
			}
			counts[key] = count
		}
	}
	for _, r := range rows {
		for _, f := range r.folios {
			var all tally
			for _, at := range r.places() {
				count := counts[series{at, f.number - r.page}]
				all = tally{all.atLeft + count.atLeft, all.atRight + count.atRight}
			}
			// A number alone that is the page's needs no other page to confirm it.
			isOwn := f.rest == "" && f.number == r.page+1
			follows := all.atLeft+all.atRight >= max(2, min(pages, minRunningPages))
			// The high numbers of a journal's pages are known by changing sides.
			alternates := all.atLeft > 0 && all.atRight > 0
			if isOwn || follows && (!f.isHigh || alternates) {
				r.numbered, r.wording, r.folioSpan = true, f.rest, f.span
			}
		}
	}
}

// markRecurring finds the rows whose wording is in the same place on most pages, or
// on most left or most right pages.
func markRecurring(rows []*edgeRow, pages int) {
	type line struct {
		place
		wording string
	}
	counts, seen := map[line][2]int{}, map[string]bool{}
	for _, r := range rows {
		key := line{r.places()[0], r.wording}
		count := counts[key]
		count[r.page%2]++
		counts[key] = count
		r.isFirst, seen[r.wording] = !seen[r.wording], true
	}
	for _, r := range rows {
		facing := 0
		for _, at := range r.places() {
			count := counts[line{at, r.wording}]
			r.copies, facing = r.copies+count[0]+count[1], facing+count[r.page%2]
		}
		r.recurs = r.copies >= 2 && r.copies*2 > pages || facing >= minRunningPages && facing*8 > pages*3
	}
}

// running returns the rows to drop from an edge. They must stand apart from the text,
// and must not be the header that a long table repeats.
func (e edge) running() []*edgeRow {
	n := 0
	for i, r := range e.rows {
		if !r.numbered && !r.recurs {
			break
		}
		// Beyond the margin, as in a book, it takes the page's number to tell.
		if r.numbered || r.depth <= margin {
			n = i + 1
		}
	}
	for ; n > 0; n-- {
		inner, next := e.rows[n-1], e.next
		if n < len(e.rows) {
			next = &e.rows[n].row
		}
		if next == nil || inner.depth < printerMargin || inner.standsApart(*next) {
			break
		}
	}
	return e.rows[:n]
}

func (r *edgeRow) standsApart(next row) bool {
	gap, em := r.gapY(next.Box), r.Height()
	mayBeTable := len(r.spans) > 1 && len(next.spans) > 1 && gap < 2*em
	if r.numbered {
		isRow := mayBeTable && slices.EqualFunc(r.spans, next.spans, func(a, b span) bool { return min(abs(a.Left-b.Left), abs(a.Right-b.Right)) <= Point })
		return !isRow && gap*3 > em
	}
	headsTable := mayBeTable && r.atTop && len(r.spans)*3 >= len(next.spans)*2
	return !headsTable && gap*3 > em*2
}
