package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/klauspost/compress/zstd"
)

const (
	lockName     = "journal.lock"
	stateName    = "journal.state"
	filesName    = "journal"
	tempName     = "journal/partial.tmp"
	plainSuffix  = ".jsonl"
	sealedSuffix = ".jsonl.zst"
	// maxWindow admits a segment that was compressed again by `zstd -19`,
	// and bounds what a forged frame header can make a reader allocate.
	maxWindow = 32 << 20
)

var errNotRegular = errors.New("not a regular file")

var fileName = regexp.MustCompile(`^(\d{20})(\.jsonl|\.jsonl\.zst|-[0-9a-f]{16}\.torn)$`)

// Dir is an audit folder on disk. As an [fs.FS], it opens files without
// standing in a writer's way, and without waiting on a FIFO.
type Dir string

// Open implements [fs.FS].
func (f Dir) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return openShared(f.Path(name))
}

// Stat implements [fs.StatFS], for files that cannot be opened.
func (f Dir) Stat(name string) (fs.FileInfo, error) { return fs.Stat(os.DirFS(string(f)), name) }

// Path returns the place on disk of a file in the folder.
func (f Dir) Path(name string) string { return filepath.Join(string(f), name) }

func (f Dir) files() string                         { return f.Path(filesName) }
func (f Dir) path(seq uint64, suffix string) string { return f.Path(nameOf(seq, suffix)) }

func nameOf(seq uint64, suffix string) string { return fmt.Sprintf("journal/%020d%s", seq, suffix) }

// StateDeleted reports whether an audit folder once had a state, and has none now.
// A writer makes the state before the lock file, and removes neither.
func StateDeleted(fsys fs.FS) bool {
	// In this order, so that a first writer at work meanwhile is no alarm.
	_, noLock := fs.Stat(fsys, lockName)
	_, noState := fs.Stat(fsys, stateName)
	return noLock == nil && errors.Is(noState, fs.ErrNotExist)
}

// Size returns the bytes in dir that count towards a journal's limit, as [Tx.Bytes] does.
func Size(dir string) (int64, error) {
	found, err := list(Dir(dir))
	return found.bytes, err
}

// segment is a run of entries. It has both forms while it is being sealed.
type segment struct {
	first         uint64
	plain, sealed bool
}

// Torn is a file that holds the bytes of an interrupted write.
type Torn struct {
	Name  string
	Bytes int64
	seq   uint64 // of the entry that took its place
}

type listing struct {
	segments []segment // oldest first
	torn     []Torn
	bytes    int64
}

// list finds the journal's files. A missing folder is an empty journal.
func list(fsys fs.FS) (listing, error) {
	var found listing
	entries, err := fs.ReadDir(fsys, filesName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return listing{}, err
	}
	for _, entry := range entries {
		parts := fileName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		seq, err := strconv.ParseUint(parts[1], 10, 63)
		if err != nil || seq == 0 {
			continue
		}
		var size int64
		// A file that has gone since it was listed was sealed or pruned
		// under a reader, which finds out which when it opens it.
		if info, err := entry.Info(); err == nil {
			size = info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return listing{}, err
		}
		found.add(entry.Name(), seq, parts[2], size)
	}
	return found, nil
}

func (l *listing) add(name string, seq uint64, suffix string, size int64) {
	l.bytes += size
	if suffix != plainSuffix && suffix != sealedSuffix {
		l.torn = append(l.torn, Torn{name, size, seq})
		return
	}
	if n := len(l.segments); n == 0 || l.segments[n-1].first != seq {
		l.segments = append(l.segments, segment{first: seq})
	}
	if last := &l.segments[len(l.segments)-1]; suffix == plainSuffix {
		last.plain = true
	} else {
		last.sealed = true
	}
}

// content is the uncompressed bytes of a segment.
type content struct {
	io.Reader
	file    fs.File
	name    string
	decoder *zstd.Decoder // nil unless the segment is sealed
}

func (c *content) Close() error {
	if c.decoder != nil {
		c.decoder.Close()
	}
	return c.file.Close()
}

// openSegment reads a segment from offset on. It tries the plain form first:
// the sealed one is in place before that goes, so a segment that is being
// sealed is always found.
func openSegment(fsys fs.FS, first uint64, offset int64) (*content, error) {
	c, err := openContent(fsys, nameOf(first, plainSuffix), false)
	if errors.Is(err, fs.ErrNotExist) {
		c, err = openContent(fsys, nameOf(first, sealedSuffix), true)
	}
	if err != nil {
		return nil, err
	}
	if file, ok := c.Reader.(io.ReaderAt); ok {
		c.Reader = io.NewSectionReader(file, offset, 1<<62)
	} else {
		// A decoder repeats its error, so the first read reports what went wrong here.
		_, _ = io.CopyN(io.Discard, c, offset)
	}
	return c, nil
}

func openContent(fsys fs.FS, name string, sealed bool) (*content, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	c := &content{Reader: file, file: file, name: name}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		if dir, onDisk := fsys.(Dir); onDisk {
			name = dir.Path(name)
		}
		err = fmt.Errorf("%s is %w", name, errNotRegular)
	}
	if err == nil && sealed {
		c.decoder, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxWindow))
		c.Reader = c.decoder
	}
	if err != nil {
		closeQuietly(file)
		return nil, err
	}
	return c, nil
}

// holds reports whether the entry before mark is still in its place,
// or lies before the journal's first segment, as it does after a prune.
func (f Dir) holds(mark Mark) (bool, error) {
	c, err := openSegment(f, mark.Segment, mark.Offset-int64(trailerBytes))
	if errors.Is(err, fs.ErrNotExist) {
		found, err := list(f)
		return len(found.segments) > 0 && found.segments[0].first > mark.Seq, err
	}
	if err != nil {
		return false, err
	}
	defer closeQuietly(c)
	trailer := make([]byte, trailerBytes)
	if _, err := io.ReadFull(c, trailer); isDiskError(err) {
		return false, err
	}
	return bytes.Equal(trailer, appendTrailer(nil, mark.Hash)), nil
}

// isDiskError tells a failure to read from bytes that are short or damaged.
func isDiskError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}
