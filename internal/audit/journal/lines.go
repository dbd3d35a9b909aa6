package journal

import (
	"bufio"
	"errors"
	"io"
)

var errUnterminated = errors.New("the line has no end")

// lineReader splits a segment into lines, in memory bounded by the longest.
type lineReader struct {
	in   *bufio.Reader
	long []byte
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(r, 128<<10)}
}

// next returns a line with its newline, valid until the next call, and its
// size. A line too long to be an entry is skipped, with errFrame.
func (l *lineReader) next() (text []byte, size int64, err error) {
	l.long = l.long[:0]
	for {
		text, err = l.in.ReadSlice('\n')
		size += int64(len(text))
		if err == nil && len(l.long) == 0 {
			return text, size, nil
		}
		if size <= int64(maxLineBytes) {
			l.long = append(l.long, text...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && size > 0:
			return l.long, size, errUnterminated
		case err == nil && size > int64(maxLineBytes):
			return nil, size, errFrame
		default:
			return l.long, size, err
		}
	}
}
