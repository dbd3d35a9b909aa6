package pdflayout

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// markWatermarks sets aside large upright text that lies across smaller text.
func markWatermarks(spans []span) {
	const leastSize, mostTries = 30 * Point, 32
	tries := 0
	for i := range spans {
		s := &spans[i]
		if s.aside || s.Height() < leastSize || len(s.text()) < 3 {
			continue
		}
		if tries++; tries > mostTries {
			return
		}
		s.aside = slices.ContainsFunc(spans, func(o span) bool {
			isAcross := o.Top > s.Top+s.Height()/5 && o.Bottom < s.Bottom-s.Height()/5 && -s.gapX(o.Box) > 2*o.Height()
			return isAcross && o.Height()*3 <= s.Height()
		})
	}
}

// dropWatermarks keeps only the first copy of text that is set aside in the same
// place on several pages. That a document is a draft is worth knowing once.
func (d *Document) dropWatermarks() {
	type stamp struct {
		text string
		x, y int
	}
	stampOf := func(s span) stamp { return stamp{s.text(), s.Left / Point, s.Top / Point} }
	counts, seen := map[stamp]int{}, map[stamp]bool{}
	for _, page := range d.pages {
		for _, s := range page.spans {
			if s.aside {
				counts[stampOf(s)]++
			}
		}
	}
	for i, page := range d.pages {
		labels := columnLabels(page)
		d.pages[i].spans = slices.DeleteFunc(page.spans, func(s span) bool {
			if !s.aside || page.isCell(s) || labels[s.order] != (Box{}) {
				return false
			}
			mark := stampOf(s)
			isCopy := seen[mark] && counts[mark] >= minRunningPages && counts[mark]*2 > len(d.pages)
			if seen[mark] = true; isCopy {
				d.leaveOut(doc.Place{Page: i + 1}, doc.Watermark, Plain(mark.text))
			}
			return isCopy
		})
	}
}

// isCell reports turned text that stands within one cell of a grid, as a watermark does not.
func (p sheet) isCell(s span) bool {
	return s.turn != 0 && slices.ContainsFunc(p.grids, func(g grid) bool {
		isInOneRow := slot(g.lanes, g.ys, s.Top+Point, s.centreX()) == slot(g.lanes, g.ys, s.Bottom-Point, s.centreX())
		return g.Holds(s.Box) && isInOneRow && s.Top >= g.Top-ruleSlack && s.Bottom <= g.Bottom+ruleSlack && s.font().Size < 20*Point
	})
}

// columnLabels finds the names that are turned to fit over the columns of a table
// without rules. It returns, by their order, where they would stand if they were upright.
func columnLabels(page sheet) map[int]Box {
	var turned []span
	for _, s := range page.spans {
		if s.turn%2 == 1 && len(turned) < 2*maxColumns {
			turned = append(turned, s)
		}
	}
	labels := map[int]Box{}
	for _, s := range turned {
		// A short name may hang from the same line as the others, far from its column.
		em, bottom := s.Width(), s.Bottom
		for _, o := range turned {
			if abs(o.Top-s.Top) <= Point {
				bottom = max(bottom, o.Bottom)
			}
		}
		nearest := em
		for _, cell := range page.spans {
			isBelow := cell.Top >= bottom-em/2 && cell.Top < bottom+2*em
			isCell := !cell.aside && cell.Width() < 8*em
			if isBelow && isCell && cell.gapX(s.Box) < nearest {
				labels[s.order], nearest = Box{cell.Left, cell.Top - em*3/2, cell.Right, cell.Top - em/2}, cell.gapX(s.Box)
			}
		}
	}
	if len(labels) < 2 {
		return nil
	}
	return labels
}

// takeAsides returns the spans of the body, among them the turned cells of its
// tables, and the blocks of all the rest. Text that is turned is laid out as a page of its own.
func (c composer) takeAsides(page sheet) (body []span, asides []Block) {
	if !slices.ContainsFunc(page.spans, func(s span) bool { return s.aside }) {
		return page.spans, nil
	}
	// A grid with no upright text is itself turned.
	page.grids = slices.DeleteFunc(slices.Clone(page.grids), func(g grid) bool {
		return !slices.ContainsFunc(page.spans, func(s span) bool { return !s.aside && g.Holds(s.Box) })
	})
	labels := columnLabels(page)
	var turned [Slanted][]span
	var cells []span
	for _, s := range page.spans {
		switch label, isLabel := labels[s.order]; {
		case !s.aside:
			body = append(body, s)
		case page.isCell(s):
			cells = append(cells, s)
		case isLabel:
			body = append(body, s.asWord(label))
		case s.turn == 0 || s.turn == Slanted:
			asides = append(asides, Block{Text: c.join([]span{s}), box: s.Box})
		default:
			turn := s.turn
			s.Box, s.turn, s.aside = s.turned(turn), 0, false
			turned[turn] = append(turned[turn], s)
		}
	}
	body = append(body, c.turnedCells(cells, page.grids)...)
	var blocks []Block
	for turn, spans := range turned {
		if len(spans) > 0 {
			blocks = append(blocks, c.page(sheet{spans: spans, grids: findGrids(allTurned(page.rules, Turn(turn)))})...)
		}
	}
	asides = append(blocks, asides...)
	for i := range asides {
		asides[i].aside = true
	}
	return body, asides
}

// turnedCells makes one upright word of the turned lines of each cell.
func (c composer) turnedCells(spans []span, grids []grid) (cells []span) {
	type cell struct{ grid, column, row int }
	var found []cell
	lines := map[cell][]span{}
	for _, s := range spans {
		in := slices.IndexFunc(grids, func(g grid) bool { return g.Holds(s.Box) })
		g := grids[in]
		at := cell{in, g.column(s.Box), slot(g.lanes, g.ys, s.centreY(), s.centreX())}
		if lines[at] == nil {
			found = append(found, at)
		}
		lines[at] = append(lines[at], s)
	}
	for _, at := range found {
		own := lines[at]
		slices.SortStableFunc(own, func(a, b span) int { return cmp.Compare(a.turned(a.turn).Top, b.turned(b.turn).Top) })
		whole := own[0].asWord(own[0].Box)
		whole.words[0].text = c.join(own)
		cells = append(cells, whole)
	}
	return cells
}

// asWord returns a turned span as one upright word at b.
func (s span) asWord(b Box) span {
	return span{Box: b, words: []word{{b, s.text(), s.font()}}, order: s.order}
}
