package xmltree

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	// MaxNesting bounds the depth of elements.
	MaxNesting    = 256
	maxTokenBytes = 16 << 20 // of one tag or run of text
)

// Stream shows enter each element without its children, starting at the root. If
// enter returns true, it does the same with the children. If not, it gives visit
// the whole element.
func Stream(r io.Reader, enter func(*Node) bool, visit func(*Node)) error {
	input := &tokenLimiter{Reader: transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder()))}
	decoder := xml.NewDecoder(bufio.NewReader(input))
	decoder.CharsetReader = declaredEncoding
	var open []*Node // of the tree that is being built
	depth, nodes, hasRoot := 0, 0, false
	for {
		input.count = 0
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && hasRoot:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it holds no XML")
		case err != nil:
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth, hasRoot = depth+1, true
			doc.Enforce(depth, MaxNesting, "levels of nesting")
			n := newNode(token)
			if len(open) > 0 {
				open[len(open)-1].Adopt(n)
			} else if nodes = 0; enter(n) {
				continue
			}
			open = append(open, n)
			nodes += 1 + len(n.attrs)
		case xml.EndElement:
			depth--
			if len(open) == 1 {
				visit(open[0])
			}
			open = open[:max(len(open)-1, 0)]
		case xml.CharData:
			if len(open) > 0 {
				open[len(open)-1].Adopt(&Node{Data: string(token)})
				nodes++
			}
		}
		doc.Enforce(nodes, doc.MaxNodes, "XML nodes in one table, slide or part")
	}
}

func declaredEncoding(label string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return r, nil // its byte order mark has had it decoded
	}
	declared, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return declared.NewDecoder().Reader(r), nil
}

// A tokenLimiter counts the bytes read for one token, which encoding/xml would
// collect without bound.
type tokenLimiter struct {
	io.Reader
	count int
}

func (l *tokenLimiter) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.count += n
	if l.count > maxTokenBytes {
		panic(doc.OverLimit(maxTokenBytes>>20, "MiB in one XML tag or run of text"))
	}
	return n, err
}
