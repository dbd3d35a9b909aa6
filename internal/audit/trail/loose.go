package trail

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// looseFiles are the qr_*.json and er_*.json files that Knolo's tools read: copies, written
// without a sync, of receipts that the journal holds.
type looseFiles struct{ fsys fs.FS }

// looseWriter is for the loose files of a folder on disk.
type looseWriter struct {
	looseFiles
	dir  string
	disk journal.Disk
}

type totals struct{ files, bytes int64 }

func (t totals) plus(size int64) totals { return totals{t.files + 1, t.bytes + size} }
func (t totals) add(u totals) totals    { return totals{t.files + u.files, t.bytes + u.bytes} }
func (t totals) minus(u totals) totals  { return totals{t.files - u.files, t.bytes - u.bytes} }
func (t totals) within(u totals) bool   { return t.files <= u.files && t.bytes <= u.bytes }

func looseName(id string) string { return id + ".json" }

func (l looseWriter) path(id string) string { return filepath.Join(l.dir, looseName(id)) }

func (l looseWriter) blank() *journal.Blank {
	return l.disk.NewBlank(filepath.Join(l.dir, "receipt.tmp"))
}

func (l looseWriter) write(blank *journal.Blank, r storedReceipt) error {
	return blank.Publish(l.path(r.id), slices.Concat(r.text, []byte("\n")))
}

// each visits the loose files in no order, holding few names at a time.
func (l looseFiles) each(visit func(id string, file fs.DirEntry) error) error {
	opened, err := l.fsys.Open(".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	dir, ok := opened.(fs.ReadDirFile)
	if !ok {
		return errors.New("the audit folder cannot be listed")
	}
	for {
		files, err := dir.ReadDir(1024)
		for _, file := range files {
			if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && isReceiptID(id) {
				if err := visit(id, file); err != nil {
					return err
				}
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (l looseFiles) count() (sum totals, err error) {
	err = l.each(func(_ string, file fs.DirEntry) error {
		info, err := file.Info()
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil {
			sum = sum.plus(info.Size())
		}
		return err
	})
	return sum, err
}

// recount checks running totals against a listing. While the number of files
// is right it takes the sizes on trust, which spares a stat of each.
func (l looseFiles) recount(running totals) (totals, error) {
	var files int64
	if err := l.each(func(string, fs.DirEntry) error { files++; return nil }); err != nil || files == running.files {
		return running, err
	}
	return l.count()
}

var errNotAReceiptFile = errors.New("it is not a regular file of a receipt's size")

func (l looseFiles) read(id string) ([]byte, error) {
	file, err := l.fsys.Open(looseName(id))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > journal.MaxEntryBytes {
		return nil, errNotAReceiptFile
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// copyState is how a loose file stands to the journal's receipt.
type copyState int

const (
	copyMissing copyState = iota
	copySame
	copyCut // empty or cut short, as a power cut leaves it
	copyDiffers
)

// compare reads the loose file of a receipt whose text the journal holds.
func (l looseFiles) compare(id string, text []byte) (state copyState, size int64, err error) {
	data, err := l.read(id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return copyMissing, 0, nil
	case errors.Is(err, errNotAReceiptFile):
		return copyDiffers, 0, nil
	case err != nil:
		return copyDiffers, 0, err
	}
	size = int64(len(data))
	// Some file systems keep a file's size through a power cut, but not its bytes.
	switch kept := bytes.TrimRight(data, "\x00\n"); {
	case bytes.Equal(kept, text):
		return copySame, size, nil
	case bytes.HasPrefix(text, kept):
		return copyCut, size, nil
	case sameJSON(data, text):
		return copySame, size, nil
	}
	return copyDiffers, size, nil
}

// sameJSON looks past what an editor or a formatter may do to a file.
func sameJSON(file, text []byte) bool {
	file, err := textfile.DecodeJSON(file)
	if err != nil {
		return false
	}
	a, errA := cbor.FromJSON(nil, file)
	b, errB := cbor.FromJSON(nil, text)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
