package pdfium

import (
	"image"
	"slices"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// The page's objects name the suspects, and renderings decide: a glyph is seen if
// the page looks different with it than without any text.

const (
	sightDPI       = 72
	maxSightPixels = 8 << 20
	// leastContrast is the difference in a channel that counts as seen.
	leastContrast = 8
	// leastRun is how many glyphs in a row must be seen, or unseen, to part a word.
	leastRun = 3
)

// A trial holds what is known of the suspects of one page.
type trial struct {
	*Page
	suspects map[*textObject]*suspect
	view     view
	paper    *image.RGBA // the page without its text
	unseen   []bool      // for each glyph
	inks     []image.Rectangle
	isScan   bool
}

// markUnseen sets Hidden on the glyphs that a reader cannot see. It reports whether
// it has put stand-ins on the page.
func (p *Page) markUnseen(text int) (isAltered bool) {
	t := trial{Page: p, suspects: p.findSuspects(), view: viewAt(p.Box, sightDPI, maxSightPixels)}
	if len(t.suspects) == 0 {
		return false
	}
	t.unseen, t.inks, t.isScan = make([]bool, len(p.Glyphs)), make([]image.Rectangle, len(p.Glyphs)), p.isMostlyPicture()
	// Only the part of the page that has suspects is drawn.
	var whole image.Rectangle
	for i, from := range p.file.sources {
		if t.suspects[from.object] == nil {
			continue
		}
		if t.unseen[i] = true; !from.object.isUnpainted() {
			t.inks[i] = t.inkOf(text, from)
			t.unseen[i] = !t.inks[i].Empty()
		}
		whole = whole.Union(t.inks[i]).Union(t.pixelsOf(p.Glyphs[i].Box))
	}
	renderings := p.separate(t.suspects, t.view)
	p.show(noText)
	t.paper = p.render(t.view, whole, 0)
	t.compare(renderings)
	if isAltered = t.placeStandIns(); isAltered {
		t.compare(p.separate(t.suspects, t.view))
	}
	t.judgeWords()
	return isAltered
}

func (t *trial) pixelsOf(b pdflayout.Box) image.Rectangle {
	return t.view.pixels(b).Intersect(t.view.bounds())
}

// compare clears the glyphs that change the paper.
func (t *trial) compare(renderings int) {
	for n := range renderings {
		var part image.Rectangle
		var doubtful []int
		for i, from := range t.file.sources {
			if t.unseen[i] && t.isIn(n, from.object) {
				part, doubtful = part.Union(t.inks[i]), append(doubtful, i)
			}
		}
		// Text that is drawn twice is reported once, perhaps from the copy that is hidden.
		t.show(func(o *textObject) bool { return !o.hasGlyphs || t.isIn(n, o) })
		printed := t.render(t.view, part, 0)
		for _, i := range doubtful {
			t.unseen[i] = !t.isSeen(t.file.sources[i].object, t.inks[i], printed)
		}
	}
}

// noteUnseenObjects tells the objects of which no glyph is seen.
func (p *Page) noteUnseenObjects() {
	for i := range p.texts {
		p.texts[i].isUnseen = p.texts[i].hasGlyphs
	}
	for i, from := range p.file.sources {
		if from.object != nil && p.Glyphs[i].Hidden == nil {
			from.object.isUnseen = false
		}
	}
}

func (t *trial) isIn(rendering int, o *textObject) bool {
	s := t.suspects[o]
	return s != nil && s.rendering == rendering && !o.isUnpainted()
}

// inkOf returns the pixels of a glyph. Without one more on each side a dash, which may be a minus, is lost.
func (t *trial) inkOf(text int, from source) image.Rectangle {
	f, tight := t.file, from.object.Box
	if !from.isMisplaced {
		f.call("FPDFText_GetCharBox", text, from.index, f.slot(0), f.slot(1), f.slot(2), f.slot(3))
		tight = box(float32(f.double(0)), float32(f.double(2)), float32(f.double(1)), float32(f.double(3)))
	}
	return t.view.pixels(tight).Inset(-1).Intersect(t.view.bounds())
}

func (t *trial) isSeen(o *textObject, ink image.Rectangle, printed *image.RGBA) bool {
	alike, changed := 0, false
	for y := ink.Min.Y; y < ink.Max.Y; y++ {
		for x := ink.Min.X; x < ink.Max.X; x++ {
			paper := colourAt(t.paper, x, y)
			differs := paper.distance(colourAt(printed, x, y)) >= leastContrast
			if paper.distance(o.colour) >= leastContrast {
				changed = changed || differs
			} else if alike++; differs {
				return true // it is painted with a pattern, or has an outline
			}
		}
	}
	// What changes only where a line crosses it cannot be read.
	return changed && alike*3 <= ink.Dx()*ink.Dy()*2
}

// judgeWords lets the glyphs of each word decide together.
func (t *trial) judgeWords() {
	sources := t.file.sources
	for start := 0; start < len(sources); {
		end := start + 1
		for end < len(sources) && t.isOneWord(end-1, end) {
			end++
		}
		if slices.Contains(t.unseen[start:end], true) {
			t.judgeWord(start, end)
		}
		start = end
	}
}

func (t *trial) isOneWord(a, b int) bool {
	first, second := t.suspects[t.file.sources[a].object], t.suspects[t.file.sources[b].object]
	if first == nil || second == nil {
		return false
	}
	return first.rendering == second.rendering && t.Glyphs[a].Box.Touches(t.Glyphs[b].Box, t.Glyphs[a].Font.Size/2)
}

func (t *trial) judgeWord(start, end int) {
	word, unseen, sources := t.Glyphs[start:end], t.unseen[start:end], t.file.sources[start:end]
	object := sources[0].object
	// The text that OCR found in a scan is unpainted, or lies under the picture.
	mayBeLayer := object.isUnpainted() || t.isScan && t.suspects[object].onPicture
	if mayBeLayer && t.liesOnPrint(word) {
		t.hasLayer = true
		if !t.suspects[object].onPatch {
			return
		}
		for i, g := range word {
			unseen[i] = t.isBlank(g)
		}
	}
	missing, longestSeen := 0, 0
	eachRun(unseen, func(from, to int) {
		if unseen[from] {
			missing += to - from
		} else {
			longestSeen = max(longestSeen, to-from)
		}
	})
	// The first and last glyphs under a box seem seen by the ink of their neighbours.
	isGone := missing*3 >= len(word)*2 && longestSeen < leastRun
	eachRun(unseen, func(from, to int) {
		isPartGone := unseen[from] && (to-from >= leastRun || unicode.Is(unicode.Han, word[from].Rune))
		for i := from; i < to && (isGone || isPartGone); i++ {
			word[i].Hidden = t.suspects[sources[i].object].reason
		}
	})
}

func eachRun(values []bool, visit func(from, to int)) {
	for from, to := 0, 1; from < len(values); to++ {
		if to == len(values) || values[to] != values[from] {
			visit(from, to)
			from = to
		}
	}
}

// liesOnPrint reports whether the page, without its text, has strokes where a word stands.
func (t *trial) liesOnPrint(word []pdflayout.Glyph) bool {
	bounds := word[0].Box
	for _, g := range word {
		bounds = bounds.Union(g.Box)
	}
	// Tesseract may give a single letter a box that is a sliver beside it.
	if least := word[0].Font.Size / 2; word[0].Turn == 0 && bounds.Width() < least {
		bounds.Left, bounds.Right = bounds.Left-least/2, bounds.Right+least/2
	}
	area := t.view.pixels(bounds).Intersect(t.paper.Rect)
	if area.Empty() {
		return false
	}
	along, across := slices.Max(rowEdges(t.paper, area)), slices.Max(columnEdges(t.paper, area))
	if word[0].Turn%2 == 1 {
		along, across = across, along
	}
	const ofABox = 2
	if along > ofABox || len(word) >= leastRun {
		return along > ofABox
	}
	// A digit or a dash has as few edges as a box that covers it, but has paper in its middle.
	middle := area.Inset(min(area.Dx(), area.Dy()) / 4)
	return along+across > 0 && lightShare(t.paper, middle) > 0
}

// isBlank reports a glyph whose middle has one colour throughout, as under a box. Above
// and below a box, the lines beside it may reach into the glyph's place.
func (t *trial) isBlank(g pdflayout.Glyph) bool {
	area := t.view.pixels(g.Box).Intersect(t.paper.Rect)
	margin := image.Pt(0, area.Dy()/3)
	if g.Turn%2 == 1 {
		margin = image.Pt(area.Dx()/3, 0)
	}
	middle := image.Rectangle{Min: area.Min.Add(margin), Max: area.Max.Sub(margin)}
	return !middle.Empty() && slices.Max(rowEdges(t.paper, middle))+slices.Max(columnEdges(t.paper, middle)) == 0
}
