// Package imagefile reads and hashes image files, and tells when one has changed.
package imagefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/textfile"
)

// blockSize keeps a block in the cache between its read and its hashing.
const blockSize = 1 << 20

// Read copies a regular file of at most limit bytes into private memory. It
// returns the copy, the SHA-256 of that copy, and the file's stamp from before
// the read. The file is never mapped, since a mapping would follow later writes.
func Read(path string, limit int64) (data []byte, sum image.Digest, stamp Stamp, err error) {
	stamp, err = withFile(path, limit, func(file *os.File, size int64) error {
		data = make([]byte, size)
		adviseHugePages(data)
		sum, err = fillAndHash(file, data)
		return err
	})
	if err != nil {
		return nil, image.Digest{}, Stamp{}, err
	}
	return data, sum, stamp, nil
}

// Hash is Read without the copy.
func Hash(path string, limit int64) (sum image.Digest, stamp Stamp, err error) {
	stamp, err = withFile(path, limit, func(file *os.File, size int64) error {
		hash := sha256.New()
		_, err := io.CopyBuffer(hash, io.LimitReader(file, size+1), make([]byte, min(size+1, blockSize)))
		hash.Sum(sum[:0])
		return err
	})
	return sum, stamp, err
}

func withFile(path string, limit int64, use func(file *os.File, size int64) error) (stamp Stamp, err error) {
	file, info, err := textfile.Open(path)
	if err != nil {
		return Stamp{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info.Size() > limit {
		return Stamp{}, fmt.Errorf("%w: %s has %d bytes, and the limit is %d", image.ErrTooLarge, path, info.Size(), limit)
	}
	stamp = newStamp(info)
	return stamp, use(file, info.Size())
}

// fillAndHash hashes each block on one core while another reads the next.
func fillAndHash(file *os.File, data []byte) (image.Digest, error) {
	blocks := make(chan []byte, len(data)/blockSize+1)
	result := make(chan image.Digest)
	go func() {
		hash := sha256.New()
		for block := range blocks {
			hash.Write(block)
		}
		result <- image.Digest(hash.Sum(nil))
	}()
	var err error
	for rest := data; len(rest) > 0 && err == nil; {
		block := rest[:min(len(rest), blockSize)]
		_, err = io.ReadFull(file, block)
		blocks <- block
		rest = rest[len(block):]
	}
	close(blocks)
	sum := <-result
	extra, _ := file.Read(make([]byte, 1))
	if extra > 0 || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return sum, fmt.Errorf("%s changed size while it was being read", file.Name())
	}
	return sum, err
}
