package proof

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A Bundle exists only for a zip of which every member is proven.
type Bundle struct {
	Checkpoint *Checkpoint
	// Losses are those that its entries record.
	Losses []trail.Loss
	// IDs counts the ids of objects that it lists, and OtherSignatures those on its checkpoint that were not checked.
	IDs, OtherSignatures int

	archive  *archive
	key      *Verifier
	note     []byte
	images   map[image.Digest]bool    // those whose commit and ids are proven
	objects  map[string]shelf.Content // by member
	holdings map[image.Digest]*holding
	// cards has a key for each document that an entry was shown or read a table of, and its card if the bundle has that.
	cards map[cardKey]cbor.Value
	// packed are the images that knolo-pack made, and carded those of which an object implies cards.
	packed, carded map[image.Digest]bool
}

// A Call is a proven entry, with what it disclosed.
type Call struct {
	*trail.Entry
	Passages []shown.Passage
	Sources  []shown.Table
}

// Check proves all of a bundle from key. A member is parsed only when what
// covers it is proven, so a forger can make it read one member in vain at most.
func Check(ctx context.Context, file io.ReaderAt, size int64, key *Verifier) (*Bundle, error) {
	archive, err := openArchive(file, size)
	if err != nil {
		return nil, err
	}
	b := &Bundle{
		archive: archive, key: key, images: map[image.Digest]bool{}, objects: map[string]shelf.Content{},
		holdings: map[image.Digest]*holding{}, cards: map[cardKey]cbor.Value{},
		packed: map[image.Digest]bool{}, carded: map[image.Digest]bool{},
	}
	for call, err := range b.Calls(ctx) {
		if err != nil {
			return nil, err
		}
		b.noteLosses(call.Entry)
	}
	if err := b.checkCards(); err != nil {
		return nil, err
	}
	if len(archive.unread) > 0 {
		return nil, errNeedless(slices.Min(slices.Collect(maps.Keys(archive.unread))))
	}
	return b, nil
}

// Len returns the number of entries.
func (b *Bundle) Len() int { return len(b.archive.seqs) }

// Calls yields the entries, oldest first. It reads and proves each one anew, so
// that they need no memory, and a file that changes meanwhile fails.
func (b *Bundle) Calls(ctx context.Context) iter.Seq2[*Call, error] {
	return func(yield func(*Call, error) bool) {
		for _, seq := range b.archive.seqs {
			call, err := b.call(seq)
			if err == nil {
				err = ctx.Err()
			}
			if !yield(call, err) || err != nil {
				return
			}
		}
	}
}

func (b *Bundle) call(seq uint64) (*Call, error) {
	e, err := b.entry(seq)
	if err != nil {
		return nil, err
	}
	states := map[string]image.Digest{}
	for _, pin := range slices.Backward(e.Pins) {
		states[pin.ImageID] = pin.StateRoot
	}
	// A bundle holds the objects whose text was shown. One that was only named stays out.
	contents := func(d entry.Disclosure) (shelf.Content, error) {
		o, held := b.objects[objectName(states[d.ImageID], d.ObjectID)]
		if !held {
			return o, errors.New("the bundle does not hold it")
		}
		return o, nil
	}
	for _, d := range e.Disclosed {
		if d.Start == d.End {
			continue
		}
		o, err := b.object(states[d.ImageID], d.ObjectID)
		if err == nil {
			err = d.CheckRange(len(o.Bytes))
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", seq, err)
		}
		b.holdings[d.ObjectID].shown[[2]int{d.Start, d.End}] = true
		b.expectCard(cardKey{states[d.ImageID], document.DescribeContent(o.Meta, o.Bytes).Path})
	}
	for _, t := range e.Tables() {
		b.expectCard(cardKey{states[t.ImageID], t.Path})
	}
	cards := func(imageID, path string) cbor.Value { return b.cards[cardKey{states[imageID], path}] }
	return &Call{e, shown.Passages(&e.Call, contents, cards), shown.Tables(&e.Call, cards)}, nil
}

func (b *Bundle) entry(seq uint64) (*trail.Entry, error) {
	data, err := b.archive.read(proofName(seq))
	if err != nil {
		return nil, err
	}
	proof, err := parseInclusion(data)
	if err == nil {
		err = b.checkNote(proof.note)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", proofName(seq), err)
	}
	line, err := b.archive.read(lineName(seq))
	if err != nil {
		return nil, err
	}
	if tlog.CheckRecord(proof.path, b.Checkpoint.Size, b.Checkpoint.Root, proof.index, tlog.RecordHash(line)) != nil {
		return nil, fmt.Errorf("%s is not in the signed trail: it, or its proof, was changed", lineName(seq))
	}
	e, err := trail.ParseLine(line)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", lineName(seq), err)
	}
	if e.Line.Mark.Seq != seq {
		return nil, fmt.Errorf("%s holds entry %d", lineName(seq), e.Line.Mark.Seq)
	}
	e.Line.Place.File = lineName(seq)
	return e, nil
}

// checkNote checks the first proof's signature. The others must have the same note.
func (b *Bundle) checkNote(note []byte) error {
	if b.note != nil {
		if !bytes.Equal(note, b.note) {
			return errors.New("its checkpoint is not that of the entries before it")
		}
		return nil
	}
	signed, err := parseCheckpoint(note)
	if err != nil {
		return fmt.Errorf("its checkpoint is malformed: %w", err)
	}
	if err := signed.CheckSignature(b.key); err != nil {
		return err
	}
	b.OtherSignatures = bytes.Count(note, []byte("\n— ")) - 1
	b.Checkpoint, b.note = signed, note
	return nil
}

func (b *Bundle) object(state, id image.Digest) (shelf.Content, error) {
	name := objectName(state, id)
	if o, proven := b.objects[name]; proven {
		return o, nil
	}
	if !b.images[state] {
		if err := b.checkImage(state); err != nil {
			return shelf.Content{}, err
		}
		b.images[state] = true
	}
	data, err := b.archive.read(name)
	if err != nil {
		return shelf.Content{}, err
	}
	if hashing.Sum("object", data) != id {
		return shelf.Content{}, fmt.Errorf("%s was changed: it does not have the digest that it is named for", name)
	}
	content, _ := cbor.Parse(data)
	text, ok := content.Get("bytes").Bytes()
	if !ok {
		return shelf.Content{}, fmt.Errorf("%s is not an object", name)
	}
	o := shelf.Content{Bytes: text, Meta: content.Get("meta")}
	b.carded[state] = b.carded[state] || impliesCards(o)
	if b.objects[name] = o; b.holdings[id] == nil {
		b.holdings[id] = &holding{o, map[[2]int]bool{}}
	}
	return o, nil
}

// checkImage proves that the image with a state root has all the ids that the
// objects in its folder are named for.
func (b *Bundle) checkImage(state image.Digest) error {
	data, err := b.archive.read(commitName(state))
	if err != nil {
		return err
	}
	if digest := hashing.Sum("commit", data); hashing.Sum("state", digest[:]) != state {
		return fmt.Errorf("%s was changed: it does not give the state root that the entry names", commitName(state))
	}
	commit, _ := cbor.Parse(data)
	objectRoot, _ := commit.Get("objectRoot").Text()
	actor, _ := commit.Get("actor").Text()
	b.packed[state] = actor == packer

	unlisted := map[image.Digest]bool{}
	for _, id := range b.archive.objects[state] {
		unlisted[id] = true
	}
	root := hashing.New("object-root")
	err = b.archive.stream(idsName(state), func(r io.Reader, size int) error {
		var id image.Digest
		var text, item []byte
		b.IDs += size / len(id)
		root.Add(cbor.AppendArray(nil, size/len(id)))
		for in := bufio.NewReader(r); size > 0; size -= len(id) {
			if _, err := io.ReadFull(in, id[:]); err != nil {
				return err
			}
			delete(unlisted, id)
			text, _ = id.AppendText(text[:0])
			item = cbor.AppendText(item[:0], text)
			root.Add(item)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if image.Digest(root.Finish()).String() != objectRoot {
		return fmt.Errorf("%s was changed: it does not give the commit's object root", idsName(state))
	}
	if i := slices.IndexFunc(b.archive.objects[state], func(id image.Digest) bool { return unlisted[id] }); i >= 0 {
		return fmt.Errorf("%s is not an object of that image", objectName(state, b.archive.objects[state][i]))
	}
	return nil
}
