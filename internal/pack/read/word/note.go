package word

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// docxNotes holds the footnotes and the endnotes.
type docxNotes struct {
	series   map[string]*noteSeries // by the name of their references
	sections []*xmltree.Node        // the properties of this section and of those after it, if any is about notes
	isInNote bool
}

type noteSeries struct {
	kind     string
	all      []*xmltree.Node
	unused   map[string]*xmltree.Node // by their ids
	settings *xmltree.Node            // for the whole document
	count    int
}

func newDocxNotes(main ooxml.Part, footnotes, endnotes *xmltree.Node) docxNotes {
	notes, hasAny := docxNotes{series: map[string]*noteSeries{}}, false
	for kind, root := range map[string]*xmltree.Node{"footnote": footnotes, "endnote": endnotes} {
		series := &noteSeries{kind: kind, unused: map[string]*xmltree.Node{}}
		for note := range root.Each(kind) {
			if cmp.Or(note.Attr("type"), "normal") == "normal" {
				series.all, series.unused[note.Attr("id")], hasAny = append(series.all, note), note, true
			}
		}
		notes.series[kind+"Reference"] = series
	}
	if !hasAny {
		return notes
	}
	main.PickOnly(main.ByKind["settings"], func(n *xmltree.Node) {
		notes.series[strings.TrimSuffix(n.Name, "Pr")+"Reference"].settings = n
	}, "footnotePr", "endnotePr")
	// A section's properties stand at its end.
	main.Pick(main.Name, func(n *xmltree.Node) {
		kept := new(xmltree.Node)
		for _, name := range []string{"footnotePr", "endnotePr"} {
			if properties := n.Child(name); properties != nil {
				kept.Adopt(properties)
			}
		}
		notes.sections = append(notes.sections, kept)
		doc.Enforce(len(notes.sections), doc.MaxLists, "sections")
	}, "sectPr")
	return notes
}

func (n *docxNotes) setting(series *noteSeries, name string) *xmltree.Node {
	var own *xmltree.Node
	if len(n.sections) > 0 {
		own = n.sections[0].Child(series.kind+"Pr", name)
	}
	return cmp.Or(own, series.settings.Child(name))
}

func (n *docxNotes) nextSection() {
	n.sections = n.sections[min(len(n.sections), 1):]
	for _, series := range n.series {
		if n.setting(series, "numRestart").Attr("val") == "eachSect" {
			series.count = 0
		}
	}
}

func (n *docxNotes) nextLabel(series *noteSeries) string {
	sample := "1"
	if format := n.setting(series, "numFmt"); format != nil {
		sample = sampleOf(format)
	} else if series.kind == "endnote" {
		sample = "i"
	}
	series.count++
	return listnumber.Spell(min(n.setting(series, "numStart").Number("val", 1), doc.MaxNodes)+series.count-1, sample)
}

// leaveOutUnused counts the notes whose references are hidden or deleted.
func (n *docxNotes) leaveOutUnused(w *doc.Builder) {
	for _, name := range slices.Sorted(maps.Keys(n.series)) {
		for _, note := range n.series[name].all {
			if n.series[name].unused[note.Attr("id")] != nil {
				w.LeaveOut(unusedNote, note.Words())
			}
		}
	}
}

var unusedNote = &doc.Reason{Name: "unused-note"}

// note puts a note after the paragraph that refers to it, where a chunk is
// likely to hold both.
func (d *docxReader) note(p *docxParagraph, reference, run *xmltree.Node) {
	series := d.notes.series[reference.Name]
	note := series.unused[reference.Attr("id")]
	if note == nil || d.notes.isInNote {
		return
	}
	delete(series.unused, reference.Attr("id"))
	// A note's pictures and objects are linked from its own part, which is not followed.
	graphics := d.graphics
	d.notes.isInNote, d.graphics.ByID = true, nil
	text := d.w.Flatten(d.appendContent(nil, note, surroundings{}))
	d.notes.isInNote, d.graphics = false, graphics
	var label string
	if reference.Is("customMarkFollows") {
		label = cmp.Or(doc.Brief(run.Child("t").Text()), "*")
		text = strings.TrimSpace(strings.TrimPrefix(text, label))
	} else {
		label = d.notes.nextLabel(series)
	}
	p.after = append(p.after, doc.Block{Kind: doc.Note, Label: label, Text: doc.Plain(text)})
	p.text.AddNoteMark(label)
}
