// Package text reads the files that are packed as they are written: Markdown,
// plain text and the like. Every line must keep its number.
package text

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
)

// FormatOf returns the format of a file that is packed as the text it is.
func FormatOf(name string) *doc.Format {
	markup, isDocument := chunk.FormatOf(name)
	read := func(src doc.Source, out *doc.Builder) error {
		if isDocument { // in any other file, such as YAML, those lines are data
			if err := readHeader(src.Data, markup, out); err != nil {
				return err
			}
		}
		if markup == chunk.Markdown || markup == chunk.MDX {
			src.Data = html.WithoutHidden(out, src.Data)
		}
		out.Verbatim(src.Data)
		return nil
	}
	return &doc.Format{Name: markup.Name, Extensions: markup.Extensions, Converter: "text", Version: 1, Decode: doc.DecodeText, Read: read}
}
