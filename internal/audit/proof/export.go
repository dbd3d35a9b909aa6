package proof

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A Request says what to bundle.
type Request struct {
	Signed *Checkpoint
	// IDs are receipt ids, read ids and entries' numbers. If there are any, only
	// their entries are offered to Choose, and the trail must hold them all.
	IDs      []string
	Choose   func(*trail.Entry) (bool, error)
	Images   Images
	Progress func(seq uint64)
}

// Images are what an export needs of a [shelf.Shelf].
type Images interface {
	Image(entry.Pin) (*image.Image, error)
	Object(*entry.Call, entry.Disclosure) (image.Object, error)
	CheckAnswer(*entry.Call) error
}

// Export writes the bundle of the chosen entries, in one pass over a trail
// that must be valid.
// After an error, what it has written is no bundle.
func Export(ctx context.Context, out io.Writer, fsys fs.FS, request Request) (*Revealed, *trail.Verdict, error) {
	x := &exporter{Request: request, zip: zip.NewWriter(out), written: map[string]bool{}, census: newCensus(), found: map[string]bool{}}
	for _, id := range request.IDs {
		x.found[id] = false
	}
	builder := newTreeBuilder(fsys, request.Signed)
	leaves := map[uint64]int64{}
	var unsigned error
	verdict := builder.read(ctx, nil, func(e *trail.Entry) error {
		if !e.InJournal() {
			return nil
		}
		chosen, err := x.chooses(e)
		if err != nil {
			return fmt.Errorf("entry %d cannot be judged: %w", e.Line.Mark.Seq, err)
		}
		x.anyChosen = x.anyChosen || chosen
		index, err := builder.add(ctx, e, chosen || recordsLoss(e))
		if err != nil {
			return err
		}
		isSignedLoss := recordsLoss(e) && index < request.Signed.Size
		if !chosen && !isSignedLoss {
			return nil
		}
		if index >= request.Signed.Size {
			unsigned = cmp.Or(unsigned, fmt.Errorf("entry %d is newer than the checkpoint, so nothing vouches for it yet; run audit sign first", e.Line.Mark.Seq))
			return nil
		}
		leaves[e.Line.Mark.Seq] = index
		if err := x.addEntry(e); err != nil {
			return fmt.Errorf("entry %d: %w", e.Line.Mark.Seq, err)
		}
		return nil
	})
	if err := cmp.Or(verdict.Err(), unsigned, x.checkFound()); err != nil {
		return nil, verdict, err
	}
	note := request.Signed.Note()
	for _, seq := range slices.Sorted(maps.Keys(leaves)) {
		path, err := tlog.ProveRecord(request.Signed.Size, leaves[seq], builder)
		if err == nil {
			err = x.write(proofName(seq), inclusion{leaves[seq], path, note}.encode())
		}
		if err != nil {
			return nil, verdict, err
		}
	}
	return x.census.total(), verdict, x.zip.Close()
}

type exporter struct {
	Request
	zip       *zip.Writer
	budget    budget
	written   map[string]bool
	found     map[string]bool // by id
	census    *census
	cards     shown.Cards
	anyChosen bool
}

func (x *exporter) chooses(e *trail.Entry) (bool, error) {
	x.Progress(e.Line.Mark.Seq)
	named := len(x.found) == 0
	if !named {
		for _, id := range append(e.IDs(), strconv.FormatUint(e.Line.Mark.Seq, 10)) {
			if _, wanted := x.found[id]; wanted {
				x.found[id], named = true, true
			}
		}
	}
	if !named {
		return false, nil
	}
	return x.Choose(e)
}

func (x *exporter) checkFound() error {
	for _, id := range x.IDs {
		if !x.found[id] {
			return fmt.Errorf("the journal does not hold %s; audit list shows what it holds, and what was pruned", id)
		}
	}
	if !x.anyChosen {
		return errors.New("no entry was chosen; try the same filters with audit list")
	}
	return nil
}

func (x *exporter) addEntry(e *trail.Entry) error {
	if err := x.Images.CheckAnswer(&e.Call); errors.Is(err, shelf.ErrWithdrawn) {
		return fmt.Errorf("%w; choose other entries", err)
	} else if err != nil {
		return err
	}
	x.census.addEntry(e)
	for _, d := range e.Disclosed {
		if d.Start == d.End {
			continue
		}
		o, err := x.addDisclosed(&e.Call, d)
		if err != nil {
			return err
		}
		x.census.addText(d, o)
	}
	for _, t := range e.Tables() {
		img, err := x.Images.Image(e.Pin(t.ImageID))
		if err == nil {
			err = x.addCard(img, t.Path)
		}
		if err != nil {
			return err
		}
	}
	return x.write(lineName(e.Line.Mark.Seq), e.Line.Text)
}

// addDisclosed writes a disclosure's object, and its document's card.
func (x *exporter) addDisclosed(call *entry.Call, d entry.Disclosure) (image.Object, error) {
	o, err := x.Images.Object(call, d)
	if errors.Is(err, shelf.ErrWithdrawn) {
		return o, fmt.Errorf("it was shown text of %s that has been withdrawn, so it cannot be proven; choose other entries", d.Path)
	} else if err != nil {
		return o, err
	}
	img, err := x.Images.Image(call.Pin(d.ImageID))
	if err != nil || x.written[objectName(img.StateRoot(), o.ID)] {
		return o, err
	}
	x.census.Objects++
	if err := x.addObject(img, o); err != nil {
		return o, err
	}
	return o, x.addCard(img, document.Describe(o).Path)
}

func (x *exporter) addCard(img *image.Image, path string) error {
	if card, found := x.cards.Find(img, path); found && !x.written[objectName(img.StateRoot(), card.ID)] {
		return x.addObject(img, card)
	}
	return nil
}

func (x *exporter) addObject(img *image.Image, o image.Object) error {
	state := img.StateRoot()
	if !x.written[idsName(state)] {
		ids := make([]byte, 0, img.Len()*len(state))
		for id := range img.StoredIDs() {
			ids = append(ids, id[:]...)
		}
		if err := cmp.Or(x.write(commitName(state), img.Commit()), x.write(idsName(state), ids)); err != nil {
			return err
		}
	}
	content := cbor.AppendBytes(cbor.AppendText(cbor.AppendMap(nil, 3), "bytes"), o.Bytes)
	content = cbor.AppendText(cbor.AppendText(content, "kind"), o.Kind)
	content = append(cbor.AppendText(content, "meta"), o.Meta.CBOR()...)
	return x.write(objectName(state, o.ID), content)
}

func (x *exporter) write(name string, data []byte) error {
	if err := x.budget.spend(name, uint64(len(data))); err != nil {
		return fmt.Errorf("%w; choose fewer entries for one bundle", err)
	}
	x.written[name] = true
	// The earliest date that a zip can hold, so that the same choice gives the same file.
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
	member, err := x.zip.CreateHeader(header)
	if err == nil {
		_, err = member.Write(data)
	}
	return err
}
