package word

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

func showsPrompt(properties *xmltree.Node) bool {
	return ooxml.IsOn(properties.Child("showingPlcHdr"), false)
}

// leavesOutPrompt counts the text of a control that only says "Click here to enter
// text". Programs that fill in a form often leave that mark on their answer, so
// text that differs from the prompt that the file has for the control stays.
func (d *docxReader) leavesOutPrompt(properties, content *xmltree.Node) bool {
	if !showsPrompt(properties) {
		return false
	}
	if d.prompts == nil {
		d.prompts = map[string]string{}
		for _, part := range d.main.SideTree(d.main.ByKind["glossaryDocument"]).Find("docPart") {
			d.prompts[part.Child("docPartPr", "name").Attr("val")] = doc.OneLine(part.Child("docPartBody").Words())
		}
	}
	text, prompt := doc.OneLine(content.Words()), d.prompts[properties.Child("placeholder", "docPart").Attr("val")]
	if prompt != "" && text != prompt {
		return false
	}
	d.w.LeaveOut(doc.Placeholder, text)
	return true
}
