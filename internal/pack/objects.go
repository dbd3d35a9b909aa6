package pack

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/media"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/secret"
)

// A sourceDocument is the text of one file, ready to be cut.
type sourceDocument struct {
	read.Document
	path     string
	format   *doc.Format
	markup   *chunk.Format // nil if the text is converted
	sha256   string
	size     int64
	settings []string
	stored   *storedFile // if set, the file has not been converted
}

func (d *sourceDocument) namedWarnings() (warnings []string) {
	for _, warning := range d.Warnings {
		warnings = append(warnings, fmt.Sprintf("%q: %s", d.path, warning))
	}
	return warnings
}

// outcomeOf makes a document's chunks and its card.
func (src Source) outcomeOf(d *sourceDocument) outcome {
	o := outcome{warnings: d.namedWarnings()}
	var splitter chunk.Splitter
	chunks := make([][]chunk.Chunk, len(d.Parts))
	for i, part := range d.Parts {
		if part.Page == 0 { // a section may run over pages, but not over slides or sheets
			splitter.CloseSections()
		}
		if d.markup == nil {
			chunks[i] = splitter.SplitMarked(part.Text, part.Marks)
		} else {
			chunks[i] = splitter.Split(part.Text, d.markup)
		}
	}
	title := cmp.Or(d.Title, splitter.Title(d.path), path.Base(d.path))
	dialect := cmp.Or(d.format.Dialect, document.Converted)
	hasMarkup := dialect == document.Markdown || d.markup != nil && markup.Applies(d.path)

	for i, part := range d.Parts {
		shared := append(placeFields(part.Place), imagewriter.Text("path", d.path), imagewriter.Text("title", title))
		if address := src.BaseURL.of(d.path, part.Page); address != "" {
			shared = append(shared, imagewriter.Text("url", address))
		}
		if d.markup == nil {
			shared = append(shared, imagewriter.Text("dialect", string(dialect)))
		}
		tables := part.Tables
		shared = slices.Grow(shared, 6) // for each chunk's own
		within := ""
		for n, c := range chunks[i] {
			text, fields := part.Text[c.Start:c.End], d.appendFields(shared, c, o.size)
			for len(tables) > 0 && tables[0].Line+tables[0].Lines < c.FirstLine {
				tables = tables[1:]
			}
			if cells := cellsIn(c, part.Text, tables); cells != nil {
				fields = append(fields, imagewriter.Encoded(document.CellsKey, document.EncodeCells(cells)))
			}
			fields = append(fields, media.ChunkFields(&d.Document, i, c)...)
			if within != "" {
				fields = append(fields, imagewriter.Text("within", within))
			}
			o.objects = append(o.objects, imagewriter.Object{Kind: document.ChunkKind, Bytes: text, Meta: imagewriter.NewMeta(fields...)})
			// No comment or fence runs on into another section.
			if n+1 < len(chunks[i]) && chunks[i][n+1].Heading == c.Heading && hasMarkup {
				within = markup.Within(text, within)
			} else {
				within = ""
			}
		}
		o.size += len(part.Text)
	}
	o.chunks = len(o.objects)
	o.objects = append(o.objects, media.Objects(d.path, &d.Document)...)
	card := src.cardOf(d)
	card.Title = title
	o.addCard(card)
	return o
}

// cellsIn returns what tables say of the rows that start in a chunk of text.
func cellsIn(c chunk.Chunk, text []byte, tables []document.Cells) (found []document.Cells) {
	origin := c.FirstLine - 1
	first := origin
	if c.Start > 0 && text[c.Start-1] != '\n' {
		first++
	}
	for _, table := range tables {
		if table.Line >= c.LastLine {
			break
		}
		if cells := table.Between(first, c.LastLine, origin); !cells.IsEmpty() {
			found = append(found, cells)
		}
	}
	return found
}

// appendFields adds what is a chunk's own. Its part starts at an offset in the document.
func (d *sourceDocument) appendFields(fields []imagewriter.Field, c chunk.Chunk, offset int) []imagewriter.Field {
	fields = append(fields, imagewriter.Int("offset", int64(offset+c.Start)))
	if d.markup != nil { // whose lines are not those of any file
		fields = append(fields, imagewriter.Text("locator", document.Lines{First: c.FirstLine, Last: c.LastLine}.String()))
	}
	if c.Heading != "" {
		fields = append(fields, imagewriter.Text("heading", c.Heading))
	}
	if c.Columns != "" {
		fields = append(fields, imagewriter.Text("columns", c.Columns))
	}
	return fields
}

func placeFields(place doc.Place) []imagewriter.Field {
	var number imagewriter.Field
	switch {
	case place.Page > 0:
		number = imagewriter.Int("page", int64(place.Page))
	case place.Slide > 0:
		number = imagewriter.Int("slide", int64(place.Slide))
	case place.Sheet != "":
		number = imagewriter.Text("sheet", place.Sheet)
	default:
		return nil
	}
	return []imagewriter.Field{number, imagewriter.Text("locator", place.String())}
}

// secrets names those in a document's text or, failing that, on its card.
func (d *sourceDocument) secrets() (found []string) {
	for _, part := range d.Parts {
		found = append(found, d.secretsIn(part.Text, part.Place)...)
	}
	if len(found) > 0 {
		return found
	}
	return d.secretsIn([]byte(d.Title+"\n"+strings.Join(d.Warnings, "\n")), doc.Place{})
}

// secretsIn names the secrets in one part, each where a person will find it.
func (d *sourceDocument) secretsIn(text []byte, place doc.Place) (problems []string) {
	for _, found := range secret.Scan(text, maxProblems+1) {
		where := d.path
		if d.markup != nil {
			where += ":" + strconv.Itoa(found.Line)
		} else if place != (doc.Place{}) {
			where += ", " + place.String()
		}
		problems = append(problems, fmt.Sprintf("%s: this looks like %s", where, found.Kind))
	}
	return problems
}
