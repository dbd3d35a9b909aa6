// Package text reads the files that are packed as they are written: Markdown,
// plain text and the like. Every line must keep its number.
package text

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// FormatOf returns the format of a file that is packed as the text it is.
func FormatOf(name string) *doc.Format {
	markup, _ := chunk.FormatOf(name)
	return &doc.Format{Name: markup.Name, Extensions: markup.Extensions, Converter: "text", Version: 1, Decode: doc.DecodeText, Read: read}
}

func read(src doc.Source, out *doc.Builder) error {
	out.Verbatim(src.Data)
	return nil
}
