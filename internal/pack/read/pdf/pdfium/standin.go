package pdfium

import (
	"encoding/binary"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// A viewer has fonts that PDFium lacks here, so text in them renders as nothing. Latin
// letters take its place in the trial. They keep its paint, clip, layer and order.

// placeStandIns rewrites the suspects that may be unseen only for want of a font, and reports whether there were any.
func (t *trial) placeStandIns() bool {
	extents, undrawn := map[*textObject]pdflayout.Box{}, map[*textObject][]int{}
	for i, from := range t.file.sources {
		o, g := from.object, t.Glyphs[i]
		if t.suspects[o] == nil || !o.font.isAbsent || o.isUnpainted() {
			continue
		}
		if _, known := extents[o]; !known {
			extents[o] = g.Box
		}
		extents[o] = extents[o].Union(g.Box)
		if t.unseen[i] && g.Rune > unicode.MaxLatin1 && !unicode.IsPunct(g.Rune) {
			undrawn[o] = append(undrawn[o], i)
		}
	}
	for n := range t.texts {
		o := &t.texts[n]
		if len(undrawn[o]) == 0 {
			continue
		}
		drewNothing := o.Height()*4 < extents[o].Height() || o.Width()*4 < extents[o].Width()
		isReplaced := t.rewrite(o, extents[o], t.Glyphs[undrawn[o][0]].Turn)
		for _, i := range undrawn[o] {
			t.inks[i] = t.pixelsOf(t.Glyphs[i].Box)
			if t.inks[i].Empty() || drewNothing && !isReplaced {
				t.unseen[i] = false // in doubt, it stays
			}
		}
	}
	return len(undrawn) > 0
}

// rewrite fills the extent of an object with a letter, and reports whether its font draws that.
func (t *trial) rewrite(o *textObject, extent pdflayout.Box, turn pdflayout.Turn) bool {
	const letter, mostLetters, tries = 'M', 4096, 3
	length := func(b pdflayout.Box) int {
		isInColumn := turn == 0 && extent.Height() > 2*extent.Width() && b.Height() > b.Width()
		if turn%2 == 1 || isInColumn {
			return b.Height()
		}
		return b.Width()
	}
	f, count := t.file, 2
	for range tries {
		codes := f.allocate(4 * count)
		for i := range count {
			binary.LittleEndian.PutUint32(f.bytes(codes+4*i, 4), letter)
		}
		f.call("FPDFText_SetCharcodes", o.handle, codes, count)
		f.call("free", codes)
		// Its bounds are worked out anew only when it is moved.
		f.call("FPDFPageObj_GetMatrix", o.handle, f.out)
		f.call("FPDFPageObj_SetMatrix", o.handle, f.out)
		placed := (&objectReader{File: f}).placed(o.handle, o.transform).Box
		if short, _ := sides(placed); short == 0 {
			return false
		}
		if length(placed) >= length(extent) {
			break
		}
		count = min(mostLetters, scaled(count, length(extent), length(placed))+1)
	}
	o.Box = extent
	return true
}
