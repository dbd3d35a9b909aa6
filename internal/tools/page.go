package tools

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"math"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
)

// A Page is what every reading tool's result ends with.
type Page struct {
	Truncated  bool        `json:"truncated"`
	NextCursor string      `json:"nextCursor,omitempty"`
	StateRoots []StateRoot `json:"stateRoots"`
	ReceiptID  string      `json:"receiptId"`
}

func (*Page) isResult() {}

// A StateRoot names an image that a reply was read from.
type StateRoot struct {
	ImageID   string       `json:"imageId"`
	StateRoot image.Digest `json:"stateRoot"`
}

// A position is where a reply starts. Each tool gives the parts its own meaning.
type position struct{ item, part, offset int }

// A cursor is a position, tied to a question and to the images that it was asked
// of. It needs no secret: a made-up one reaches only what paging would.
type cursor struct {
	Question, Images   [6]byte
	Item, Part, Offset uint32
}

func (k cursor) String() string {
	encoded, _ := binary.Append(nil, binary.BigEndian, k) // its size is fixed
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// A pager keeps a reply within maxReplyBytes.
type pager struct {
	cursor   cursor
	roots    []StateRoot
	page     *Page
	maxBytes int
	left     int
	taken    int
	// unnamed is what naming each image would add, for those that the page has yet to draw on.
	unnamed map[string]int
}

var errBadCursor = invalid("cursor is not from this request; repeat the earlier arguments unchanged, with its nextCursor as cursor")

// newPager returns a pager, and the position that the caller's cursor stands
// for. question is the part of the request that positions depend on.
func (j *Job) newPager(given string, question []byte) (*pager, position, error) {
	p := &pager{maxBytes: j.MaxReplyBytes}
	for _, m := range j.Mounts {
		p.roots = append(p.roots, StateRoot{m.ID, m.Image.StateRoot()})
	}
	questionSum, imagesSum := sha256.Sum256(question), sha256.Sum256(Encode(p.roots))
	p.cursor = cursor{Question: [6]byte(questionSum[:]), Images: [6]byte(imagesSum[:])}
	if given == "" {
		return p, position{}, nil
	}
	var k cursor
	decoded, err := base64.RawURLEncoding.DecodeString(given)
	if err != nil || len(decoded) != binary.Size(k) || binary.Read(bytes.NewReader(decoded), binary.BigEndian, &k) != nil ||
		k.Question != p.cursor.Question || max(k.Item, k.Part, k.Offset) > math.MaxInt32 {
		return nil, position{}, errBadCursor
	}
	if k.Images != p.cursor.Images {
		return nil, position{}, fault.New(fault.StateRootMismatch, "the images have changed since this cursor was made; search again, or start over without the cursor")
	}
	return p, position{int(k.Item), int(k.Part), int(k.Offset)}, nil
}

// nameOnlyWhatIsUsed keeps the state roots of many images from filling a reply.
// Items must then be taken with takeFrom.
func (p *pager) nameOnlyWhatIsUsed() {
	if len(p.roots) < 2 {
		return
	}
	p.unnamed = map[string]int{}
	for _, root := range p.roots {
		p.unnamed[root.ImageID] = sizeOf(root)
	}
	p.roots = []StateRoot{}
}

// begin fills in the page of a result that has no items yet, and sets aside
// room for that result with a cursor.
func (p *pager) begin(result Result, page *Page, receiptID string) {
	p.page = page
	*page = Page{NextCursor: p.cursor.String(), StateRoots: p.roots, ReceiptID: receiptID}
	p.left = p.maxBytes - len(Encode(result))
	page.NextCursor = ""
}

// sizeOf returns what an item adds to a list, its comma included.
func sizeOf[T any](item T) int { return len(Encode(item)) + 1 }

func (p *pager) empty() bool { return p.taken == 0 }

func (p *pager) fits(size int) bool { return size <= p.left }

// take counts an item against the reply, if it fits.
func (p *pager) take(size int) bool {
	if !p.fits(size) {
		return false
	}
	p.left -= size
	p.taken++
	return true
}

// takeFrom is take for an item from an image that the page may not yet name.
func (p *pager) takeFrom(m *Mount, size int) bool {
	if !p.fits(size + p.unnamed[m.ID]) {
		return false
	}
	p.name(m)
	return p.take(size)
}

func (p *pager) name(m *Mount) {
	if size, unnamed := p.unnamed[m.ID]; unnamed {
		delete(p.unnamed, m.ID)
		p.left -= size
		p.page.StateRoots = append(p.page.StateRoots, StateRoot{m.ID, m.Image.StateRoot()})
	}
}

// stopAt ends the reply before next. A reply that holds nothing is an error,
// since its cursor would lead to the same reply for ever.
func (p *pager) stopAt(next position) error {
	if p.empty() {
		return p.tooSmall()
	}
	p.cursor.Item, p.cursor.Part, p.cursor.Offset = uint32(next.item), uint32(next.part), uint32(next.offset)
	p.page.Truncated, p.page.NextCursor = true, p.cursor.String()
	return nil
}

// finish ends a reply that holds all that was left.
func (p *pager) finish() error {
	if p.left < 0 {
		return p.tooSmall()
	}
	return nil
}

func (p *pager) tooSmall() error {
	return invalid("not even one item fits in a reply of %d bytes; name fewer images, or tell the operator", p.maxBytes)
}
