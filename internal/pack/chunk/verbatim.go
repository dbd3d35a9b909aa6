package chunk

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// verbatim parses the blocks of code that CommonMark does not know. Given a
// line, it returns the test for the line that closes what it opens, or nil.
type verbatim func(line []byte) (closes func(line []byte) bool)

var (
	// Jekyll writes {% highlight sh %}, and Hugo {{< highlight sh >}}.
	templateOpener = regexp.MustCompile(`^\s*(?:\{%-?|\{\{[<%])\s*highlight\b`)
	templateCloser = regexp.MustCompile(`(?:\{%-?\s*end|\{\{[<%]\s*/\s*)highlight\b`)
	fenceOpener    = regexp.MustCompile("^\\s*(?:(```+)[^`]*$|(~~~+))")
)

func templateCode(line []byte) func([]byte) bool {
	if !templateOpener.Match(line) || templateCloser.Match(line) {
		return nil
	}
	return templateCloser.Match
}

// indentedFence opens a fence at any indentation, as MDX has them.
func indentedFence(line []byte) func([]byte) bool {
	marks := fenceOpener.FindSubmatch(line)
	if marks == nil {
		return nil
	}
	fence := bytes.Join(marks[1:], nil)
	return func(line []byte) bool {
		line = bytes.TrimSpace(line)
		return bytes.HasPrefix(line, fence) && isRule(line)
	}
}

type verbatimNode struct {
	*ast.FencedCodeBlock
	closes func(line []byte) bool
}

func (verbatim) Trigger() []byte { return []byte("{`~") }

func (v verbatim) Open(_ ast.Node, r text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := r.PeekLine()
	closes := v(line)
	if closes == nil {
		return nil, parser.NoChildren
	}
	return &verbatimNode{ast.NewFencedCodeBlock(nil), closes}, parser.NoChildren
}

func (verbatim) Continue(node ast.Node, r text.Reader, _ parser.Context) parser.State {
	line, _ := r.PeekLine()
	r.AdvanceToEOL()
	if node.(*verbatimNode).closes(line) {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}

func (verbatim) Close(ast.Node, text.Reader, parser.Context) {}
func (verbatim) CanInterruptParagraph() bool                 { return true }
func (verbatim) CanAcceptIndentedLine() bool                 { return false }

var (
	commentMark = []byte("%%")
	// commentOrCode matches Obsidian's comment, or a code span, in which its marks are text.
	commentOrCode = regexp.MustCompile("(`[^`]*`)|%%.*?%%")
)

// commentBlock parses a comment of Obsidian's that starts a line and ends on a
// later one, so that a heading in it starts no section.
type commentBlock struct{ verbatim }

func (commentBlock) Trigger() []byte { return commentMark[:1] }

func (commentBlock) Open(_ ast.Node, r text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, segment := r.PeekLine()
	closes := func(line []byte) bool { return bytes.Contains(line, commentMark) }
	rest, opens := bytes.CutPrefix(bytes.TrimLeft(line, " "), commentMark)
	if !opens || closes(rest) || !closes(r.Source()[segment.Stop:]) {
		return nil, parser.NoChildren
	}
	return &verbatimNode{ast.NewFencedCodeBlock(nil), closes}, parser.NoChildren
}

// indented lets a parser take a line however far it is indented.
type indented struct{ parser.BlockParser }

func (indented) CanAcceptIndentedLine() bool { return true }
