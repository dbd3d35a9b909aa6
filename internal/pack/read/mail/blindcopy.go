package mail

import (
	"regexp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// blindCopyLine takes in the lines to which a list of addresses runs on.
var blindCopyLine = regexp.MustCompile(`(?im)^[ \t>*]*(?:Resent-)?Bcc:(?:.*[,;][ \t\r]*\n)*.*\n?`)

// withoutBlindCopies leaves out that header where it stands as text, as it
// does in a forwarded or returned message.
func withoutBlindCopies(text doc.Text) doc.Text {
	lines := blindCopyLine.FindAllStringIndex(text.String(), -1)
	if lines == nil {
		return text
	}
	var marked doc.Text
	at := 0
	for _, run := range text {
		for rest := run.Text; rest != ""; {
			look, n := run.Look, len(rest)
			switch {
			case len(lines) == 0:
			case at < lines[0][0]:
				n = min(n, lines[0][0]-at)
			default:
				look.Hidden, n = otherHeader, min(n, lines[0][1]-at)
			}
			marked.AddRun(rest[:n], look)
			rest, at = rest[n:], at+n
			if len(lines) > 0 && at == lines[0][1] {
				lines = lines[1:]
			}
		}
	}
	return marked
}

// dropBlindCopyRows does the same for the table in which Thunderbird forwards headers.
func dropBlindCopyRows(table *doc.Table, out *doc.Builder) {
	table.Rows = slices.DeleteFunc(table.Rows, func(row doc.Row) bool {
		if len(row.Cells) == 0 || !blindCopyLine.MatchString(row.Cells[0].Text) {
			return false
		}
		for _, cell := range row.Cells {
			out.LeaveOut(otherHeader, cell.Text)
		}
		return true
	})
}
