package cli_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func TestNothingSteersTheTerminal(t *testing.T) {
	const hostile = "é\x1b[2J\u009b\u202e\r\n\t\r\xff"
	if got, want := cli.Escape(hostile), `é\x1b[2J\u009b\u202e`+"\n\t"+`\r\xff`; got != want {
		t.Errorf("Escape gave %q, want %q", got, want)
	}
	if got, want := cli.EscapeLine(hostile), `é\x1b[2J\u009b\u202e\r\n\t\r\xff`; got != want {
		t.Errorf("EscapeLine gave %q, want %q", got, want)
	}
	var out strings.Builder
	if err := cli.PrintJSON(&out, "<é\x1b\x7f\u009b\u202e"); err != nil || out.String() != `"<é\u001b\u007f\u009b\u202e"`+"\n" {
		t.Errorf("PrintJSON gave %q, %v", out.String(), err)
	}
}
