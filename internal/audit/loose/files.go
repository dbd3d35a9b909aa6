// Package loose reads the receipt files that stand beside a journal.
package loose

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// Files are the qr_*.json and er_*.json files that Knolo's tools read: copies, written
// without a sync, of receipts that the journal holds.
type Files struct{ FS fs.FS }

// Totals are a number of files and their size.
type Totals struct{ Files, Bytes int64 }

// Plus counts one more file.
func (t Totals) Plus(size int64) Totals { return Totals{t.Files + 1, t.Bytes + size} }

// Add returns the sum.
func (t Totals) Add(u Totals) Totals { return Totals{t.Files + u.Files, t.Bytes + u.Bytes} }

// Minus returns the difference.
func (t Totals) Minus(u Totals) Totals { return Totals{t.Files - u.Files, t.Bytes - u.Bytes} }

// Within reports whether neither figure is over u's.
func (t Totals) Within(u Totals) bool { return t.Files <= u.Files && t.Bytes <= u.Bytes }

// Name returns the name of a receipt's file.
func Name(id string) string { return id + ".json" }

// Each visits the loose files in no order, holding few names at a time.
func (l Files) Each(visit func(id string, file fs.DirEntry) error) error {
	opened, err := l.FS.Open(".")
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
			if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && IsID(id) {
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

// Count lists and measures the files.
func (l Files) Count() (sum Totals, err error) {
	err = l.Each(func(_ string, file fs.DirEntry) error {
		info, err := file.Info()
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil {
			sum = sum.Plus(info.Size())
		}
		return err
	})
	return sum, err
}

// Recount checks running totals against a listing. While the number of files
// is right it takes the sizes on trust, which spares a stat of each.
func (l Files) Recount(running Totals) (Totals, error) {
	var files int64
	if err := l.Each(func(string, fs.DirEntry) error { files++; return nil }); err != nil || files == running.Files {
		return running, err
	}
	return l.Count()
}

// ErrNotAReceiptFile reports a file that no receipt could be.
var ErrNotAReceiptFile = errors.New("it is not a regular file of a receipt's size")

// Read returns the content of a receipt's file.
func (l Files) Read(id string) ([]byte, error) {
	file, err := l.FS.Open(Name(id))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > journal.MaxEntryBytes {
		return nil, ErrNotAReceiptFile
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// CopyState is how a loose file stands to the journal's receipt.
type CopyState int

// The states.
const (
	Missing CopyState = iota
	Same
	Cut // empty or cut short, as a power cut leaves it
	Differs
)

// Compare reads the loose file of a receipt whose text the journal holds.
func (l Files) Compare(id string, text []byte) (state CopyState, size int64, err error) {
	data, err := l.Read(id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Missing, 0, nil
	case errors.Is(err, ErrNotAReceiptFile):
		return Differs, 0, nil
	case err != nil:
		return Differs, 0, err
	}
	size = int64(len(data))
	// Some file systems keep a file's size through a power cut, but not its bytes.
	switch kept := bytes.TrimRight(data, "\x00\n"); {
	case bytes.Equal(kept, text):
		return Same, size, nil
	case bytes.HasPrefix(text, kept):
		return Cut, size, nil
	case sameJSON(data, text):
		return Same, size, nil
	}
	return Differs, size, nil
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
