package mcpserver

import (
	"bufio"
	"bytes"
	"errors"
)

// maxLineBytes bounds one message, or one batch.
const maxLineBytes = 4 << 20

var errLineTooLong = errors.New("the line is longer than 4 MiB")

// readLine returns the next line, without the white space and byte order mark
// that shells put around it. A line that is too long is skipped without being
// held. The last line needs no line end; after it comes the reader's error.
func readLine(in *bufio.Reader) ([]byte, error) {
	var line []byte
	size := 0
	for {
		part, err := in.ReadSlice('\n')
		if size += len(part); size <= maxLineBytes {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size == 0:
			return nil, err
		case size > maxLineBytes:
			return nil, errLineTooLong
		default:
			return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\xef\xbb\xbf"))), nil
		}
	}
}
