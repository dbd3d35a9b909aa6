// Package legacy knows the formats of Office 97-2003, to say why they are not read.
package legacy

import "github.com/knolomcp/knolo-mcp/internal/pack/doc"

// The formats.
var (
	Word       = refused("Word 97-2003", ".docx", ".doc")
	PowerPoint = refused("PowerPoint 97-2003", ".pptx", ".ppt", ".pps")
	Excel      = refused("Excel 97-2003", ".xlsx", ".xls")
)

func refused(name, saveAs string, extensions ...string) *doc.Format {
	return &doc.Format{Name: name, Extensions: extensions, Converter: "legacy", Version: 1, Refused: true, Read: func(doc.Source, *doc.Builder) error {
		return doc.Skip(doc.OldFormat, "it is in the binary format of Office 97-2003", "save it as "+saveAs)
	}}
}
