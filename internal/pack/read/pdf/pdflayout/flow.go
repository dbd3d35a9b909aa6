package pdflayout

import (
	"cmp"
	"slices"
	"strings"
)

// A row is the spans on one baseline, from left to right.
type row struct {
	Box
	spans []span
}

func (r row) text() string {
	texts := make([]string, len(r.spans))
	for i, s := range r.spans {
		texts[i] = s.text()
	}
	return strings.Join(texts, " ")
}

// findRows groups spans by position alone, from the top down. It reorders spans.
func findRows(spans []span) []row {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.centreY(), b.centreY()) })
	var rows []row
	for len(spans) > 0 {
		box, n := spans[0].Box, 1
		for ; n < len(spans) && spans[n].levelWith(spans[0].Box); n++ {
			box = box.Union(spans[n].Box)
		}
		slices.SortStableFunc(spans[:n], func(a, b span) int { return cmp.Compare(a.Left, b.Left) })
		rows, spans = append(rows, row{box, spans[:n:n]}), spans[n:]
	}
	return rows
}

// A flow is spans that were drawn one after the other down the page, such as a
// column of text.
type flow struct {
	Box
	spans []span
	table *Block // a ruled table stands in a flow of its own
}

// maxCellLines is how far drawing may go back up the page and still be taken to
// move to the next cell of a row, not to the next column.
const maxCellLines = 12

func findFlows(spans []span, tables map[int]*Block) []flow {
	var flows []flow
	for i, s := range spans {
		if table := tables[s.order]; table != nil {
			flows = append(flows, flow{Box: table.box, table: table})
		}
		if len(s.words) == 0 {
			continue
		}
		if n := len(flows) - 1; n >= 0 && flows[n].table == nil {
			f, previous := &flows[n], spans[i-1]
			rise, em := previous.Top-s.Top, s.Height()
			if rise < em || rise < maxCellLines*em && s.Bottom > f.Top-em && s.gapX(previous.Box) > 0 {
				f.Box, f.spans = f.Union(s.Box), append(f.spans, s)
				continue
			}
		}
		flows = append(flows, flow{Box: s.Box, spans: []span{s}})
	}
	return inReadingOrder(fillGaps(joinColumns(flows)))
}

// joinColumns puts together a table that was drawn column by column.
func joinColumns(flows []flow) []flow {
	const maxJoins = 64
	joined, joins := flows[:0], 0
	for _, f := range flows {
		if n := len(joined) - 1; n >= 0 && joins < maxJoins && areColumnsOfTable(joined[n], f) {
			joined[n].Box, joined[n].spans = joined[n].Union(f.Box), append(joined[n].spans, f.spans...)
			joins++
		} else {
			joined = append(joined, f)
		}
	}
	return joined
}

func areColumnsOfTable(a, b flow) bool {
	if len(a.spans) < 3 || len(b.spans) < 3 || !hasShortSpans(a.spans) || !hasShortSpans(b.spans) {
		return false
	}
	baselines := a.baselines()
	if len(baselines)*3 < len(a.spans)*2 && len(b.baselines())*3 < len(b.spans)*2 {
		return false // two tables side by side
	}
	level := 0
	for _, s := range b.spans {
		if y := s.Bottom / Point; baselines[y-1] || baselines[y] || baselines[y+1] {
			level++
		}
	}
	return level*4 >= len(b.spans)*3
}

func (f flow) baselines() map[int]bool {
	baselines := map[int]bool{}
	for _, s := range f.spans {
		baselines[s.Bottom/Point] = true
	}
	return baselines
}

// fillGaps puts a flow into the gaps that an earlier one left for it. Browsers
// draw code blocks and other positioned boxes after the text around them.
func fillGaps(flows []flow) []flow {
	const maxTries = 64
	kept, tries := flows[:0], 0
	for _, f := range flows {
		into := -1
		for k := len(kept) - 1; k >= max(0, len(kept)-maxTries) && into < 0 && tries < maxTries; k-- {
			if g := kept[k]; f.table == nil && g.table == nil && f.Top > g.Top && f.Top < g.Bottom && -f.gapX(g.Box)*4 > f.Width()*3 {
				tries++
				if g.leavesRoomFor(f) {
					into = k
				}
			}
		}
		if into < 0 {
			kept = append(kept, f)
		} else {
			kept[into] = flow{Box: kept[into].Union(f.Box), spans: mergeDownwards(kept[into].spans, f.spans)}
		}
	}
	return kept
}

func (f flow) leavesRoomFor(o flow) bool {
	rows := findRows(slices.Clone(f.spans))
	return !slices.ContainsFunc(o.spans, func(s span) bool {
		i, _ := slices.BinarySearchFunc(rows, s.Top, func(r row, top int) int { return cmp.Compare(r.Bottom, top) })
		return i < len(rows) && rows[i].Top < s.Bottom
	})
}

func mergeDownwards(a, b []span) (merged []span) {
	for len(a) > 0 && len(b) > 0 {
		if b[0].Top < a[0].Top {
			merged, b = append(merged, b[0]), b[1:]
		} else {
			merged, a = append(merged, a[0]), a[1:]
		}
	}
	return slices.Concat(merged, a, b)
}

func hasShortSpans(spans []span) bool {
	short := 0
	for _, s := range spans {
		if s.Width() < 12*s.Height() {
			short++
		}
	}
	return short*4 >= len(spans)*3
}

// inReadingOrder moves a flow in front of those that lie straight below it: a
// slide's title is often drawn last, and a footnote first.
func inReadingOrder(flows []flow) []flow {
	const maxMove = 32
	for i := range flows {
		for k := i; k > max(0, i-maxMove) && flows[k].Bottom <= flows[k-1].Top && flows[k].gapX(flows[k-1].Box) < 0; k-- {
			flows[k], flows[k-1] = flows[k-1], flows[k]
		}
	}
	return flows
}

// footnotesLast moves footnotes behind the rest of the page, so that they do not
// cut a sentence that goes on in the next column. A footnote is small, starts
// with its mark, and has no larger text below it.
func footnotesLast(spans []span, body Font) []span {
	const maxRuns = 32
	isLarge := func(s span) bool { return len(s.words) == 0 || s.Height()*100 > body.Size*92 }
	var text, notes []span
	for start, runs := 0, 0; start < len(spans); {
		first, end := spans[start], start+1
		for !isLarge(first) && end < len(spans) && !isLarge(spans[end]) {
			end++
		}
		isNote := !isLarge(first) && len(first.words) > 2 && runs < maxRuns && strings.ContainsRune("0123456789*∗†‡", firstRune(first.words[0].text))
		if isNote {
			runs++
			isNote = !slices.ContainsFunc(spans, func(s span) bool { return isLarge(s) && s.Bottom > first.Top && s.gapX(first.Box) < 0 })
		}
		if isNote {
			notes = append(notes, spans[start:end]...)
		} else {
			text = append(text, spans[start:end]...)
		}
		start = end
	}
	return append(text, notes...)
}
