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
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// A Request says what to bundle.
type Request struct {
	Signed *Checkpoint
	// IDs are receipt ids, read ids and entries' numbers. If there are any, only
	// their entries are offered to Choose, and the trail must hold them all.
	IDs      []string
	Choose   func(*trail.Entry) (bool, error)
	Image    func(entry.Pin) (*image.Image, error)
	Progress func(seq uint64)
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
		index, err := builder.add(ctx, e, chosen)
		if err != nil || !chosen {
			return err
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
	zip     *zip.Writer
	budget  budget
	written map[string]bool
	found   map[string]bool // by id
	census  *census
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
	if x.census.Entries == 0 {
		return errors.New("no entry was chosen; try the same filters with audit list")
	}
	return nil
}

func (x *exporter) addEntry(e *trail.Entry) error {
	x.census.addEntry(e)
	for _, d := range e.Disclosed {
		if d.Start == d.End {
			continue
		}
		o, err := x.addObject(e.Pin(d.ImageID), d)
		if err != nil {
			return err
		}
		x.census.addText(d, o)
	}
	return x.write(lineName(e.Line.Mark.Seq), e.Line.Text)
}

func (x *exporter) addObject(pin entry.Pin, d entry.Disclosure) (image.Object, error) {
	img, err := x.Image(pin)
	if err != nil {
		return image.Object{}, err
	}
	i, found := img.Find(d.ObjectID)
	if !found {
		return image.Object{}, fmt.Errorf("it discloses the object %s, which its image does not have", d.ObjectID)
	}
	o := img.Object(i)
	if err := d.CheckRange(len(o.Bytes)); err != nil {
		return o, err
	}
	state := img.StateRoot()
	if !x.written[idsName(state)] {
		ids := make([]byte, 0, img.Len()*len(state))
		for id := range img.StoredIDs() {
			ids = append(ids, id[:]...)
		}
		if err := cmp.Or(x.write(commitName(state), img.Commit()), x.write(idsName(state), ids)); err != nil {
			return o, err
		}
	}
	if x.written[objectName(state, o.ID)] {
		return o, nil
	}
	x.census.Objects++
	content := cbor.AppendBytes(cbor.AppendText(cbor.AppendMap(nil, 3), "bytes"), o.Bytes)
	content = cbor.AppendText(cbor.AppendText(content, "kind"), o.Kind)
	content = append(cbor.AppendText(content, "meta"), o.Meta.CBOR()...)
	return o, x.write(objectName(state, o.ID), content)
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
