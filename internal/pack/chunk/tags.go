package chunk

import (
	"bytes"
	"regexp"
)

var (
	// structureTag matches a heading or table that opens a line, behind any other
	// tags, and the stretches in which such a tag is only text.
	structureTag = regexp.MustCompile(`(?ims)<!--.*?(?:-->|\z)|<pre\b.*?(?:</pre>|\z)|^[ \t]*(?:<(?:a|div|p|center|section|header|summary|details)\b[^<>]*>[ \t]*)*<(h[1-6]|table)[\s>]`)
	headingEnd   = regexp.MustCompile(`(?i)</h[1-6]>`)
	headerCell   = regexp.MustCompile(`(?is)<t[hd]\b[^<>]*>(.*?)</t[hd]>`)
)

// markTags reports the headings and tables that src[start:end] writes in HTML.
func (w *walker) markTags(start, end int) {
	if bytes.IndexByte(w.src[start:end], '<') < 0 {
		return
	}
	for _, at := range structureTag.FindAllSubmatchIndex(w.src[start:end], -1) {
		if at[2] < 0 {
			continue
		}
		name, rest := w.src[start+at[2]:start+at[3]], w.src[start+at[2]-len("<"):]
		if len(name) == len("table") {
			row, _, _ := bytes.Cut(clip(rest, 4*maxColumnsBytes), []byte("</tr>"))
			var header []byte
			for _, cell := range headerCell.FindAllSubmatch(row, -1) {
				header = append(header, "| "+headingWords(clip(cell[1], maxMarkupBytes))+" "...)
			}
			w.mark(start+at[0], block{whole: true, columns: columnsOf(header)})
		} else if closing := headingEnd.FindIndex(clip(rest, maxMarkupBytes)); closing != nil {
			w.mark(start+at[0], block{level: int(name[1] - '0'), text: headingWords(rest[:closing[0]])})
			// The text below the heading may be in the same block of HTML.
			if below := lineEnd(w.src, len(w.src)-len(rest)+closing[1]); below < end {
				w.mark(below, block{})
			}
		}
	}
}
