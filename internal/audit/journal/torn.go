package journal

import (
	"bytes"
	"errors"
	"io"
)

// sectorBytes divides the size of whatever a disk writes or loses as one.
const sectorBytes = 512

// ending is how the active segment ends. Readers and writers share it, so that
// a writer never sets aside as torn what a reader would report as damage.
type ending struct {
	kept, size int64 // the bytes between the two are an interrupted write
	unended    bool  // whether what is kept lacks its last newline
}

type randomAccess interface {
	io.ReaderAt
	io.Seeker
}

// endingOf tells an interrupted write from a changed entry. A write that is
// cut off leaves the start of a line, or sectors of zeros in the last one.
// A line that ends at synced was acknowledged, so it is never torn.
func endingOf(file randomAccess, synced int64) (ending, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return ending{}, err
	}
	end, rest, err := lineBefore(file, size, size)
	if err != nil {
		return ending{}, err
	}
	if end < size && (size == synced || !hasHole(rest, end) && wholeButForNewline(rest)) {
		return ending{size, size, true}, nil
	}
	if end == 0 || end == synced {
		return ending{kept: end, size: size}, nil
	}
	start, last, err := lineBefore(file, end-1, end)
	if hasHole(last, start) {
		end = start
	}
	return ending{kept: end, size: size}, err
}

// lineBefore reads from after the last newline before at, up to end.
// The text is nil if it is too long to be an entry.
func lineBefore(file io.ReaderAt, at, end int64) (start int64, text []byte, err error) {
	if start, err = lineStart(file, at); err != nil || end-start > int64(maxLineBytes) {
		return start, nil, err
	}
	text = make([]byte, end-start)
	n, err := file.ReadAt(text, start)
	if errors.Is(err, io.EOF) {
		err = nil // cut back under a reader that did without the lock
	}
	return start, text[:n], err
}

// lineStart returns the offset after the last newline before end, or 0.
func lineStart(file io.ReaderAt, end int64) (int64, error) {
	buffer := make([]byte, 16<<10)
	for end > 0 {
		start := max(0, end-int64(len(buffer)))
		n, err := file.ReadAt(buffer[:end-start], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if i := bytes.LastIndexByte(buffer[:n], '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
		end = start
	}
	return 0, nil
}

// hasHole reports whether all of a line's share of some sector is zeros, as
// when a power cut kept that sector from the disk. The line is at offset.
func hasHole(text []byte, offset int64) bool {
	for n := int(sectorBytes - offset%sectorBytes); len(text) > 0; n = sectorBytes {
		n = min(n, len(text))
		if len(bytes.TrimLeft(text[:n], "\x00")) == 0 {
			return true
		}
		text = text[n:]
	}
	return false
}

func wholeButForNewline(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	_, err := parseLine(append(bytes.Clone(text[:len(text)-1]), '\n'))
	return err == nil
}
