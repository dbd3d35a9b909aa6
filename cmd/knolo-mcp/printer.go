package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// A printer shows results to a person. Text from images passes through it, so
// that none can steer the terminal.
type printer struct {
	out, notes      io.Writer
	terminal, color bool
	flush           func() error
}

func newPrinter(cmd *cobra.Command) *printer {
	terminal := cli.IsTerminal(cmd.OutOrStdout())
	color := terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{cmd.OutOrStdout(), cmd.ErrOrStderr(), terminal, color, func() error { return nil }}
}

type style string

const (
	plain     style = ""
	bold      style = "\x1b[1m"
	faint     style = "\x1b[2m"
	highlight style = "\x1b[1;33m"
)

func (p *printer) paint(s style, text string) string {
	if !p.color || s == plain {
		return text
	}
	return string(s) + text + "\x1b[0m"
}

// line prints one line, whatever its arguments hold.
func (p *printer) line(s style, format string, args ...any) {
	fmt.Fprintln(p.out, p.paint(s, cli.EscapeLine(fmt.Sprintf(format, args...))))
}

// buffered runs work with a buffer for a long listing, unless someone is watching it.
func (p *printer) buffered(work func() error) error {
	if p.terminal {
		return work()
	}
	out := bufio.NewWriterSize(p.out, 64<<10)
	p.out, p.flush = out, out.Flush
	return cmp.Or(work(), out.Flush())
}

// note is line for what must stay out of a redirected result.
func (p *printer) note(format string, args ...any) {
	_ = p.flush() // so that a shared log has both in order; the last flush reports a failure
	fmt.Fprintln(p.notes, cli.EscapeLine(fmt.Sprintf(format, args...)))
}

// columns notes the header row of a table that some text is from the middle of.
func (p *printer) columns(source tools.Source) {
	if source.Columns != "" {
		p.note("Columns: %s", source.Columns)
	}
}

// content prints a document's text: exactly, unless it goes to a terminal.
func (p *printer) content(text string) {
	if p.terminal {
		text = strings.TrimSuffix(cli.Escape(text), "\n") + "\n"
	}
	fmt.Fprint(p.out, text)
}

// excerpt prints indented text, with the given ascending ranges highlighted.
func (p *printer) excerpt(text string, ranges [][2]int) {
	var marked strings.Builder
	at := 0
	for _, r := range ranges {
		if start := max(at, r[0]); start < r[1] {
			marked.WriteString(cli.Escape(text[at:start]) + p.paint(highlight, cli.Escape(text[start:r[1]])))
			at = r[1]
		}
	}
	marked.WriteString(cli.Escape(text[at:]))
	for line := range strings.SplitSeq(strings.Trim(marked.String(), "\n"), "\n") {
		fmt.Fprintln(p.out, strings.TrimRight("    "+line, " "))
	}
}

// page ends a reading tool's output.
func (p *printer) page(page tools.Page) {
	if page.Truncated {
		p.note("There is more: repeat the command with --cursor=%s", page.NextCursor)
	}
	p.note("Recorded as %s", page.ReceiptID)
}

// place says where text came from, as far as that is known.
func place(imageID string, source tools.Source) string {
	parts := slices.DeleteFunc([]string{source.Path, source.Locator}, func(s string) bool { return s == "" })
	if source.OCR {
		parts = append(parts, "read by OCR")
	}
	if len(source.Figures) > 0 {
		parts = append(parts, fmt.Sprint("figures ", source.Figures))
	} else if source.Picture {
		parts = append(parts, "has a picture")
	}
	if len(parts) == 0 {
		return imageID
	}
	return imageID + ": " + strings.Join(parts, ", ")
}
