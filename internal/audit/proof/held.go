package proof

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Held is one of a bundle's objects, with what its calls were not shown of it.
type Held struct {
	ObjectID image.Digest `json:"objectId"`
	Path     string       `json:"path,omitempty"`
	IsCard   bool         `json:"card,omitempty"`
	// Text is all of the object, and Whole the same as a passage. They are set only if Unshown has a range.
	Text    string         `json:"text,omitempty"`
	Unshown [][2]int       `json:"unshown,omitempty"`
	Whole   *shown.Passage `json:"-"`
	// Facts are all of its metadata.
	Facts []Fact `json:"meta"`

	offset int64
}

// A Fact is one key of an object's metadata.
type Fact struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (f Fact) String() string { return f.Key + ": " + f.Value }

// A holding is a proven object, with the ranges of it that entries disclose.
type holding struct {
	shelf.Content
	shown map[[2]int]bool
}

// Held returns each of the bundle's objects once, by path and place.
func (b *Bundle) Held() (all []Held) {
	for id, o := range b.holdings {
		held := Held{ObjectID: id, Path: document.DescribeContent(o.Meta, o.Bytes).Path, IsCard: shown.IsCard(o.Content), Unshown: o.unshown(), Facts: []Fact{}}
		held.offset, _ = o.Meta.Get("offset").Int()
		for key, value := range o.Meta.Pairs() {
			held.Facts = append(held.Facts, Fact{string(key), spell(value)})
		}
		if len(held.Unshown) > 0 {
			call := &entry.Call{Disclosed: []entry.Disclosure{{ObjectID: id, Path: held.Path, End: len(o.Bytes)}}}
			whole := shown.Passages(call, func(entry.Disclosure) (shelf.Content, error) { return o.Content, nil }, func(string, string) cbor.Value { return nil })[0]
			whole.Columns, _ = o.Meta.Get("columns").Text()
			held.Text, held.Whole = string(o.Bytes), &whole
		}
		all = append(all, held)
	}
	slices.SortFunc(all, func(x, y Held) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.offset, y.offset), bytes.Compare(x.ObjectID[:], y.ObjectID[:]))
	})
	return all
}

// unshown returns the ranges that no entry discloses, but for those of white space.
func (o *holding) unshown() (ranges [][2]int) {
	at := 0
	add := func(end int) {
		if at < end && len(bytes.TrimSpace(o.Bytes[at:end])) > 0 {
			ranges = append(ranges, [2]int{at, end})
		}
	}
	for _, r := range slices.SortedFunc(maps.Keys(o.shown), func(x, y [2]int) int { return cmp.Compare(x[0], y[0]) }) {
		add(r[0])
		at = max(at, r[1])
	}
	add(len(o.Bytes))
	return ranges
}

// spell writes a value for people. Package cbor bounds its depth.
func spell(v cbor.Value) string {
	if text, ok := v.Text(); ok {
		return text
	}
	if n, ok := v.Int(); ok {
		return strconv.FormatInt(n, 10)
	}
	if yes, ok := v.Bool(); ok {
		return strconv.FormatBool(yes)
	}
	var parts []string
	for key, value := range v.Pairs() {
		parts = append(parts, Fact{string(key), spell(value)}.String())
	}
	for item := range v.Items() {
		parts = append(parts, spell(item))
	}
	if parts == nil && len(v) > 1 {
		return fmt.Sprintf("CBOR %x", []byte(v))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// A cardKey names a document in one image.
type cardKey struct {
	state image.Digest
	path  string
}

func (b *Bundle) expectCard(key cardKey) {
	if _, expected := b.cards[key]; !expected {
		b.cards[key] = nil
	}
}

// checkCards proves the objects that no entry discloses. Each must be the one card of a document that an entry does.
func (b *Bundle) checkCards() error {
	states := map[image.Digest]bool{}
	for key := range b.cards {
		states[key.state] = true
	}
	for state := range states {
		for _, id := range b.archive.objects[state] {
			if !b.archive.unread[objectName(state, id)] {
				continue
			}
			o, err := b.object(state, id)
			if err != nil {
				return err
			}
			key := cardKey{state, document.DescribeContent(o.Meta, o.Bytes).Path}
			if known, isNeeded := b.cards[key]; !shown.IsCard(o) || !isNeeded || known != nil {
				return errNeedless(objectName(state, id))
			}
			b.cards[key] = o.Meta
		}
	}
	var lacking []string
	for key, card := range b.cards {
		mustHaveCard := key.path != "" && b.packed[key.state] && b.carded[key.state]
		if card == nil && mustHaveCard {
			lacking = append(lacking, key.path)
		}
	}
	if len(lacking) > 0 {
		return fmt.Errorf("the card of %s is missing", slices.Min(lacking))
	}
	return nil
}

// packer is the actor of knolo-pack's commits. Of its images, each has a card for every document, or none.
const packer = "knolo-pack"

// impliesCards is true of what knolo-pack has only written since it writes cards.
func impliesCards(o shelf.Content) bool {
	_, hasDialect := o.Meta.Get("dialect").Text()
	return hasDialect || shown.IsCard(o) || shown.IsPicture(o)
}

func errNeedless(name string) error { return fmt.Errorf("%s proves nothing: no entry needs it", name) }

// noteLosses adds what an entry records of lost entries. An acknowledgement tells of a loss again.
func (b *Bundle) noteLosses(e *trail.Entry) {
	losses := slices.Clone(e.Losses)
	if e.Type == trail.TypeLost {
		losses = []trail.Loss{{Kind: trail.LostEnd, After: journal.Head{Seq: e.Line.Mark.Seq - 1}, Last: *e.LostHead, Until: e.Time, Record: e.Line.Mark.Head}}
	}
	for _, loss := range losses {
		if e.Type == trail.TypeAcknowledge {
			loss.Acknowledged = &trail.Acknowledgement{Time: e.Time, User: e.User, Host: e.Host, Reason: e.Reason}
		}
		if i := slices.IndexFunc(b.Losses, loss.Same); i >= 0 {
			b.Losses[i] = loss
		} else {
			b.Losses = append(b.Losses, loss)
		}
	}
}

// recordsLoss is true of the entries that every bundle carries, so that no exporter hides a loss by a slip.
func recordsLoss(e *trail.Entry) bool { return e.Type == trail.TypeLost || len(e.Losses) > 0 }
