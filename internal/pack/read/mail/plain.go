package mail

import (
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// plainBlocks returns the paragraphs and quotations of a plain body. Lines stay
// as they are, unless the sender says that they flow, as in RFC 3676.
func plainBlocks(text string, media field) (blocks []doc.Block) {
	flowed := strings.EqualFold(media.parameters["format"], "flowed")
	dropsSpace := strings.EqualFold(media.parameters["delsp"], "yes")
	var paragraph strings.Builder
	depth := 0
	endParagraph := func() {
		block := doc.Block{Text: doc.Plain(paragraph.String())}
		if depth > 0 {
			block.Kind = doc.Quote
		}
		if paragraph.Len() > 0 {
			blocks = append(blocks, block)
			doc.Enforce(len(blocks), doc.MaxNodes, "paragraphs in one message")
		}
		paragraph.Reset()
	}
	for line := range strings.Lines(text) {
		line, lineDepth := unquote(strings.TrimRight(line, "\r\n"))
		if doc.IsBlank(line) || lineDepth != depth {
			endParagraph()
		}
		depth = lineDepth
		switch flows := flowed && strings.HasSuffix(line, " ") && line != "-- "; {
		case doc.IsBlank(line):
		case flows && dropsSpace:
			paragraph.WriteString(line[:len(line)-1])
		case flows:
			paragraph.WriteString(line)
		default:
			paragraph.WriteString(line + "\n")
		}
	}
	endParagraph()
	return blocks
}

// unquote takes the marks of quotation off a line. One before a figure, as in
// ">50 units", may be a sign, and stays.
func unquote(line string) (rest string, depth int) {
	for {
		after, quoted := strings.CutPrefix(line, ">")
		if !quoted || after != "" && strings.IndexByte("0123456789=", after[0]) >= 0 {
			return line, depth
		}
		line, depth = strings.TrimPrefix(after, " "), depth+1
	}
}
