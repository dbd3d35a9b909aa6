package pdflayout

import (
	"slices"
)

const (
	// minRunningPages is how often a line must recur to be a header or footer.
	minRunningPages = 3
	// maxRunningRows is how many rows at an edge of the page are looked at.
	maxRunningRows = 5
	// runningNeighbours is how many like lines on other pages a line is compared with.
	runningNeighbours = 8
	// printerMargin is how near the edge a browser prints its header, with the text
	// right below it. No body of text starts there.
	printerMargin = 28 * Point
)

// An edgeRow is a row of text near the top or bottom of a page.
type edgeRow struct {
	row
	page     int
	distance int // from its edge of the page; negative at the bottom
	numbers  []int
	letters  string
	running  bool
	apart    bool // on other pages it stands apart from the text
	numbered bool // one of its numbers counts the pages
}

// dropRunningLines removes headers, footers, page numbers and watermarks. A
// running line has the same letters at the same height on several pages, and
// each of its numbers stays the same or counts the pages. So rows of data that
// differ only in their figures stay.
func dropRunningLines(pages []sheet, body Font) {
	var edges [][]*edgeRow
	alike := map[string][]*edgeRow{}
	for i, page := range pages {
		rows := findRows(slices.DeleteFunc(slices.Clone(page.spans), func(s span) bool { return s.aside }))
		for _, atTop := range []bool{true, false} {
			var edge []*edgeRow
			for _, r := range rows[:min(len(rows), maxRunningRows+1)] {
				e := &edgeRow{row: r, page: i, distance: r.Bottom - page.box.Top}
				if !atTop {
					e.distance = r.Top - page.box.Bottom
				}
				edge = append(edge, e)
				if abs(e.distance)*5 > page.box.height() || r.height()*10 > body.Size*14 || len(edge) > maxRunningRows {
					break
				}
				letters, numbers := splitNumbers(r.text())
				e.letters, e.numbers = letters, numbers
				alike[letters] = append(alike[letters], e)
				// A number alone needs no second page to confirm it.
				e.running = len(edge) == 1 && (letters == "" || letters == "page" || letters == "pageof") &&
					len(e.numbers) > 0 && len(e.numbers) <= 2 && (e.numbers[0] == i+1 || letters == "" && startsLower(r.text()))
			}
			edges = append(edges, edge)
			slices.Reverse(rows)
		}
	}
	for _, group := range alike {
		markRecurring(group, len(pages), body)
	}
	markNumbered(edges)
	markApart(edges)
	dropped := make([][]int, len(pages))
	for _, edge := range edges {
		for _, e := range edge[:runningDepth(edge)] {
			for _, s := range e.spans {
				dropped[e.page] = append(dropped[e.page], s.order)
			}
		}
	}
	stamps := recurringAsides(pages)
	for i := range pages {
		slices.Sort(dropped[i])
		kept := slices.DeleteFunc(slices.Clone(pages[i].spans), func(s span) bool {
			_, found := slices.BinarySearch(dropped[i], s.order)
			return found || s.aside && stamps[stampOf(s)] >= minRunningPages && !pages[i].inGrid(s)
		})
		// Pages that all say the same and no more would otherwise leave nothing.
		if len(kept) > 0 || i > 0 {
			pages[i].spans = kept
		}
	}
}

func markRecurring(group []*edgeRow, pages int, body Font) {
	for i, e := range group {
		copies := 1
		for _, o := range group[max(0, i-runningNeighbours):min(len(group), i+runningNeighbours+1)] {
			if o.page == e.page || abs(o.distance-e.distance) > 3*Point || len(o.numbers) != len(e.numbers) {
				continue
			}
			same, counting := 0, 0
			for k, n := range e.numbers {
				switch o.numbers[k] - n {
				case 0:
					same++
				case o.page - e.page:
					counting++
				}
			}
			// "Invoice 7" in large or bold type is a title, even if each page has the next one.
			font := e.spans[0].font()
			isTitle := counting > 0 && len(e.spans) == 1 && e.distance > 0 && len(e.spans[0].words) > 1 &&
				(font.Size*10 > body.Size*11 || font.Bold && font.Size >= body.Size) && e.numbers[0] != e.page+1
			if same+counting == len(e.numbers) && !isTitle {
				copies++
				e.numbered = e.numbered || counting > 0
			}
		}
		// With two pages the evidence is weak, so the first copy stays.
		e.running = e.running || copies >= minRunningPages || copies == 2 && pages <= 3 && (e.numbered || i > 0)
	}
}

// markNumbered finds the headers of short sections, whose words do not recur:
// they carry the page's number where the headers of other pages do.
func markNumbered(edges [][]*edgeRow) {
	type place struct{ distance, offset int }
	places := func(edge []*edgeRow) []place {
		if len(edge) == 0 || len(edge[0].numbers) == 0 {
			return nil
		}
		e := edge[0]
		return []place{{e.distance / Point, e.numbers[0] - e.page}, {e.distance / Point, e.numbers[len(e.numbers)-1] - e.page}}
	}
	seen := map[place]int{}
	for _, edge := range edges {
		for _, p := range slices.Compact(places(edge)) {
			if edge[0].running && edge[0].numbered {
				seen[p]++
			}
		}
	}
	for _, edge := range edges {
		for _, p := range places(edge) {
			edge[0].running = edge[0].running || seen[p] >= minRunningPages
		}
	}
}

// markApart carries what most pages show of a running line over to the pages
// whose text comes close to it.
func markApart(edges [][]*edgeRow) {
	type line struct {
		letters  string
		distance int
	}
	votes := map[line]int{}
	for _, edge := range edges {
		depth := runningDepth(edge)
		for i, e := range edge {
			vote := -1
			if i == depth-1 {
				vote = 1
			}
			votes[line{e.letters, e.distance / Point}] += vote
		}
	}
	for _, edge := range edges {
		for _, e := range edge {
			e.apart = votes[line{e.letters, e.distance / Point}] >= 0
		}
	}
}

// runningDepth returns how many rows to drop from an edge. They must stand
// apart from the text, and must not be the header that a long table repeats.
func runningDepth(edge []*edgeRow) int {
	depth := slices.IndexFunc(edge, func(e *edgeRow) bool { return !e.running })
	if depth < 0 {
		return len(edge)
	}
	for ; depth > 0; depth-- {
		inner, next := edge[depth-1], edge[depth]
		gap, em := inner.gapY(next.Box), inner.height()
		headsTable := inner.distance > 0 && !inner.numbered && len(inner.spans) > 1 && len(next.spans) > 1 &&
			len(inner.spans)*3 >= len(next.spans)*2 && gap < 2*em
		if abs(inner.distance) < printerMargin || !headsTable && (inner.apart || gap*3 > em*2 || inner.numbered && depth == 1 && gap*3 > em) {
			break
		}
	}
	return depth
}

type stamp struct {
	text string
	x, y int
}

func stampOf(s span) stamp { return stamp{s.text(), s.Left / Point, s.Top / Point} }

// recurringAsides counts the pages that have each turned text in the same place.
func recurringAsides(pages []sheet) map[stamp]int {
	counts := map[stamp]int{}
	for _, page := range pages {
		for _, s := range page.spans {
			if s.aside {
				counts[stampOf(s)]++
			}
		}
	}
	return counts
}
