package xmltree

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"slices"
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
	p := newParser(r)
	return p.parse(enter, func(n *Node) bool {
		visit(n)
		return true
	})
}

// Pick gives visit the elements that have one of some names, and skims the rest many times
// faster than [Stream] would. It is for settings that follow the text that they
// govern. It stops at a fault, which it leaves for Stream to report.
func Pick(r io.Reader, visit func(*Node), names ...string) {
	const longestName = 48
	p := newParser(r)
	for {
		p.limiter.count = 0
		if _, err := p.input.ReadSlice('<'); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil || p.input.UnreadByte() != nil {
			return
		}
		ahead, _ := p.input.Peek(longestName) // less at the end
		if !startsElement(ahead[1:], names) {
			_, _ = p.input.Discard(1) // it is in the buffer
			continue
		}
		err := p.parse(func(*Node) bool { return false }, func(n *Node) bool {
			visit(n)
			return false
		})
		if err != nil {
			return
		}
	}
}

func startsElement(tag []byte, names []string) bool {
	start := 0
	for i, c := range tag {
		switch {
		case c == ':':
			start = i + 1
		case c <= ' ', c == '/', c == '>':
			return i > start && slices.Contains(names, string(tag[start:i]))
		}
	}
	return false
}

// A parser builds trees. It takes raw tokens, since to resolve each name's
// namespace is a good part of the cost and only that of links matters.
type parser struct {
	limiter      *tokenLimiter
	input        *bufio.Reader
	linkPrefixes map[string]bool
}

func newParser(r io.Reader) parser {
	limiter := &tokenLimiter{Reader: transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder()))}
	return parser{limiter, bufio.NewReader(limiter), map[string]bool{}}
}

// parse reads until visit returns false, or to the end.
func (p parser) parse(enter, visit func(*Node) bool) error {
	decoder := xml.NewDecoder(p.input)
	decoder.CharsetReader = declaredEncoding
	var open []*Node // of the tree that is being built
	var names []xml.Name
	nodes, hasRoot := 0, false
	for {
		p.limiter.count = 0
		token, err := decoder.RawToken()
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return err
		case len(names) > 0:
			return errors.New("it ends within <" + names[len(names)-1].Local + ">")
		case hasRoot:
			return nil
		default:
			return errors.New("it holds no XML")
		}
		switch token := token.(type) {
		case xml.StartElement:
			names, hasRoot = append(names, token.Name), true
			doc.Enforce(len(names), MaxNesting, "levels of nesting")
			n := p.newNode(token)
			if len(open) > 0 {
				open[len(open)-1].Adopt(n)
			} else if nodes = 0; enter(n) {
				continue
			}
			open = append(open, n)
			nodes += 1 + len(n.attrs)
		case xml.EndElement:
			if len(names) == 0 || names[len(names)-1] != token.Name {
				return errors.New("</" + token.Name.Local + "> closes no element")
			}
			names = names[:len(names)-1]
			if len(open) == 1 && !visit(open[0]) {
				return nil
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

func (p parser) newNode(start xml.StartElement) *Node {
	n := &Node{Name: start.Name.Local, attrs: make([]attribute, 0, len(start.Attr))}
	for _, a := range start.Attr {
		if a.Name.Space == "xmlns" && strings.HasSuffix(a.Value, "/relationships") {
			p.linkPrefixes[a.Name.Local] = true
			doc.Enforce(len(p.linkPrefixes), doc.MaxNodes, "XML nodes in one table, slide or part")
		}
	}
	for _, a := range start.Attr {
		switch {
		case a.Name.Space == "xmlns":
		case a.Name.Space != "" && p.linkPrefixes[a.Name.Space]:
			n.attrs = append(n.attrs, attribute{"r:" + a.Name.Local, a.Value}) // a slide has both an id and an r:id
		default:
			n.attrs = append(n.attrs, attribute{a.Name.Local, a.Value})
		}
	}
	return n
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
