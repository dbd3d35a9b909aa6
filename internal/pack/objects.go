package pack

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/convert"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/secret"
)

// A sourceDocument is the text of one file, ready to be cut.
type sourceDocument struct {
	convert.Document
	path, format string
	markup       *chunk.Format
	sourceSHA256 string // only of a binary file
}

// outcomeOf scans a document for secrets, and makes its chunks.
func (src Source) outcomeOf(doc *sourceDocument) outcome {
	o := outcome{format: doc.format}
	for _, warning := range doc.Warnings {
		o.warnings = append(o.warnings, fmt.Sprintf("%q: %s", doc.path, warning))
	}
	var splitter chunk.Splitter
	chunks, texts := make([][]chunk.Chunk, len(doc.Parts)), make([][]byte, len(doc.Parts))
	for i, part := range doc.Parts {
		texts[i] = withoutDataPayloads(part.Markdown)
		if part.Page == 0 { // a section may run over pages, but not over slides or sheets
			splitter.CloseSections()
		}
		chunks[i] = splitter.Split(texts[i], doc.markup)
		if !src.AllowSecrets {
			o.problems = append(o.problems, doc.secretsIn(texts[i], part.Place)...)
		}
	}
	title := cmp.Or(doc.Title, splitter.Title(), path.Base(doc.path))
	if !src.AllowSecrets && len(o.problems) == 0 {
		o.problems = doc.secretsIn([]byte(doc.Title), convert.Place{})
	}
	o.secrets = len(o.problems) > 0

	for i, part := range doc.Parts {
		shared := append(placeFields(part.Place), imagewriter.Text("path", doc.path), imagewriter.Text("title", title))
		if address := src.BaseURL.of(doc.path, part.Page); address != "" {
			shared = append(shared, imagewriter.Text("url", address))
		}
		shared = slices.Grow(shared, 6) // for each chunk's own
		within := ""
		for n, c := range chunks[i] {
			text, fields := texts[i][c.Start:c.End], doc.appendFields(shared, c, o.size)
			if within != "" {
				fields = append(fields, imagewriter.Text("within", within))
			}
			o.objects = append(o.objects, imagewriter.Object{Kind: document.ChunkKind, Bytes: text, Meta: imagewriter.NewMeta(fields...)})
			// No comment or fence runs on into another section.
			if n+1 < len(chunks[i]) && chunks[i][n+1].Heading == c.Heading && markup.Applies(doc.path) {
				within = markup.Within(text, within)
			} else {
				within = ""
			}
		}
		o.size += len(texts[i])
	}
	return o
}

// appendFields adds what is a chunk's own. Its part starts at an offset in the document.
func (doc *sourceDocument) appendFields(fields []imagewriter.Field, c chunk.Chunk, offset int) []imagewriter.Field {
	fields = append(fields, imagewriter.Int("offset", int64(offset+c.Start)))
	if doc.markup != chunk.Converted { // whose lines are not those of any file
		fields = append(fields, imagewriter.Text("locator", document.Lines{First: c.FirstLine, Last: c.LastLine}.String()))
	}
	if c.Heading != "" {
		fields = append(fields, imagewriter.Text("heading", c.Heading))
	}
	if c.Columns != "" {
		fields = append(fields, imagewriter.Text("columns", c.Columns))
	}
	if doc.sourceSHA256 != "" && offset+c.Start == 0 {
		fields = append(fields, imagewriter.Text("sourceSha256", doc.sourceSHA256))
	}
	return fields
}

func placeFields(place convert.Place) []imagewriter.Field {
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
	return []imagewriter.Field{number, imagewriter.Text("locator", locatorOf(place))}
}

func locatorOf(place convert.Place) string {
	switch {
	case place.Page > 0:
		return "page " + strconv.Itoa(place.Page)
	case place.Slide > 0:
		return "slide " + strconv.Itoa(place.Slide)
	}
	return "sheet " + place.Sheet
}

// secretsIn names the secrets in one part, each where a person will find it.
func (doc *sourceDocument) secretsIn(text []byte, place convert.Place) (problems []string) {
	for _, found := range secret.Scan(text, maxProblems+1) {
		where := doc.path
		if doc.markup != chunk.Converted {
			where += ":" + strconv.Itoa(found.Line)
		} else if place != (convert.Place{}) {
			where += ", " + locatorOf(place)
		}
		problems = append(problems, fmt.Sprintf("%s: this looks like %s", where, found.Kind))
	}
	return problems
}
