package pdfium

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// A Page is what is drawn on a page, and what else it holds. It is valid until
// the file's next page is read.
type Page struct {
	pdflayout.Page
	Comments      []string // of annotations, which are no part of the page
	HiddenValues  []string // of fields and typed annotations that are not shown
	EmbeddedFiles int
	// LayeredAnnotations counts those that are left out because their layer may be off.
	LayeredAnnotations int
	// IsScan marks a page whose words are in pictures or outlines, but for a stamp.
	IsScan bool
	// HasPicturedText marks a page that is no scan, and has a picture of print beside its text.
	HasPicturedText bool
	HasFigure       bool

	file       *File
	rotation   int // in quarter turns clockwise, with which viewers show it
	texts      []textObject
	shapes     []shape
	fonts      map[int]*font
	entries    []entry
	ownObjects int  // those that follow draw the annotations
	hasLayer   bool // of text that was recognised in a scan
}

// Page reads the page with that index, from 0.
func (f *File) Page(index int) (*Page, error) {
	p := &Page{file: f, fonts: map[int]*font{}}
	f.loadPage(index)
	p.Box, p.ownObjects = f.rectangle("FPDF_GetPageBoundingBox", f.loaded), f.call("FPDFPage_CountObjects", f.loaded)
	// Renderings then have the axes of the glyphs.
	if p.rotation = f.call("FPDFPage_GetRotation", f.loaded); p.rotation != 0 {
		f.call("FPDFPage_SetRotation", f.loaded, 0)
	}
	if p.drawAnnotations() {
		f.loadPage(index)
	}
	p.readObjects()
	text := f.call("FPDFText_LoadPage", f.loaded)
	if text == 0 {
		f.fail(errDamaged)
	}
	p.readGlyphs(text)
	p.findBars()
	isAltered := p.markUnseen(text)
	f.call("FPDFText_ClosePage", text)
	p.noteUnseenObjects()
	p.dropRepeats()
	if isAltered {
		p.restore(index)
	}
	p.findBoxes()
	p.addEntries()
	p.IsScan, p.HasFigure = p.isScan(), p.hasFigure()
	p.HasPicturedText = !p.IsScan && p.hasPicturedText()
	return p, f.err
}

// restore loads the page again, to be rid of stand-ins. Only the handles of its objects change.
func (p *Page) restore(index int) {
	p.file.loadPage(index)
	fresh := Page{file: p.file, fonts: map[int]*font{}}
	fresh.readObjects()
	if len(fresh.texts) != len(p.texts) || len(fresh.shapes) > len(p.shapes) {
		p.file.fail(errDamaged)
		return
	}
	for i, t := range fresh.texts {
		p.texts[i].handle = t.handle
	}
	for i, s := range fresh.shapes {
		p.shapes[i].handle = s.handle
	}
}

func (f *File) loadPage(index int) {
	if f.loaded != 0 {
		f.call("FPDF_ClosePage", f.loaded)
	}
	if f.loaded = f.call("FPDF_LoadPage", f.document, index); f.loaded == 0 {
		f.fail(errDamaged)
	}
}
