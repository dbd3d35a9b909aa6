package tools

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// The ways to choose a part of a document for knolo_read.

func selectLines(m *Mount, chunks []document.Chunk, want document.Lines) (document.Selection, error) {
	selection, lastLine, found := document.SelectLines(m.Image, chunks, want)
	switch {
	case lastLine == 0:
		return selection, invalid("this document has no line numbers; leave out startLine and endLine")
	case want.First > want.Last && want.First <= lastLine:
		return selection, invalid("startLine %d is after endLine %d", want.First, want.Last)
	case !found || want.First > want.Last:
		return selection, invalid("the document has no text on those lines; its last line is %d", lastLine)
	}
	return selection, nil
}

// selectWhere selects from the first chunk that is wanted to the last.
func selectWhere(m *Mount, chunks []document.Chunk, wanted func(image.Object) bool) (s document.Selection, found bool) {
	first, last := -1, -1
	for i, c := range chunks {
		if !wanted(m.Image.Object(c.Object)) {
			continue
		}
		if first < 0 {
			first = i
		}
		last = i
	}
	if first < 0 {
		return s, false
	}
	return document.SelectRun(m.Image, chunks, first, last), true
}

func selectPage(m *Mount, chunks []document.Chunk, page int) (document.Selection, error) {
	var last document.Place
	selection, found := selectWhere(m, chunks, func(o image.Object) bool {
		place := document.ParsePlace(document.Describe(o).Locator)
		if place.Unit == "turn" || place.Unit == "" {
			return false
		}
		last = place
		return place.First <= page && page <= place.Last
	})
	switch {
	case found:
		return selection, nil
	case last.Unit == "":
		return selection, invalid("this document has no pages or slides; leave out page")
	}
	return selection, fault.New(fault.NotFound, "the document has no text on %s %d; its last text is on %s", last.Unit, page, last)
}

func selectSheet(m *Mount, chunks []document.Chunk, name string) (document.Selection, error) {
	name = plainLabel(name)
	selection, found := selectWhere(m, chunks, func(o image.Object) bool {
		sheet, _ := o.Meta.Text("sheet")
		return sheet != "" && plainLabel(sheet) == name
	})
	if !found {
		return selection, fault.New(fault.NotFound, "the document has no sheet of that name; its outline in knolo_list names those that it has")
	}
	return selection, nil
}

// A section is a run of chunks under one heading, those of its subsections included.
type section struct {
	trail       string // plain, up to that heading
	first, last int
}

// selectSection takes a heading by its own words, or by the end of its trail.
// Where several sections have it, one whose whole trail was given wins.
func selectSection(m *Mount, chunks []document.Chunk, heading string) (document.Selection, error) {
	const separator = " > "
	wanted := separator + plainHeading(headingMarks.ReplaceAllString(heading, "")) + separator
	var sections []section
	for i, c := range chunks {
		trail := separator + plainHeading(document.DescribeFully(m.Image.Object(c.Object)).Heading) + separator
		at, latest := strings.Index(trail, wanted), len(sections)-1
		switch {
		case at < 0:
		case latest >= 0 && sections[latest].last == i-1 && sections[latest].trail == trail[:at+len(wanted)]:
			sections[latest].last = i
		default:
			sections = append(sections, section{trail[:at+len(wanted)], i, i})
		}
	}
	if whole := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.trail != wanted }); len(whole) > 0 {
		sections = whole
	}
	switch len(sections) {
	case 0:
		return document.Selection{}, fault.New(fault.NotFound, "the document has no heading %.120q; take one from a hit, or from its outline in knolo_list", heading)
	case 1:
		return document.SelectRun(m.Image, chunks, sections[0].first, sections[0].last), nil
	}
	return document.Selection{}, invalid("%d sections have the heading %.120q; give its whole trail, or an objectId from the outline in knolo_list", len(sections), heading)
}

// headingMarks start a heading that is typed as Markdown writes it. #general has none.
var headingMarks = regexp.MustCompile(`\A\s*#+\s`)

// plainHeading also sets aside the marks of code and emphasis, which an outline leaves out.
func plainHeading(heading string) string { return plainLabel(emphasisMarks.Replace(heading)) }

var emphasisMarks = strings.NewReplacer("`", "", "*", "")

// plainLabel sets aside the case, spacing and Unicode form of a heading or a name.
func plainLabel(label string) string { return text.Fold(norm.NFC.String(label)) }

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
