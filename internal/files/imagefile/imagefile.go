// Package imagefile reads and hashes image files, and tells when one has changed.
package imagefile

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// blockSize keeps a block in the cache between its read and its hashing.
const blockSize = 1 << 20

// Read copies a regular file of at most limit bytes into private memory. It
// returns the copy, the SHA-256 of that copy, and the file's stamp from before
// the read. The file is never mapped, since a mapping would follow later writes.
func Read(path string, limit int64) (data []byte, sum image.Digest, stamp Stamp, err error) {
	stamp, err = withFile(path, limit, func(file *os.File, size int64) error {
		data = make([]byte, size)
		sum, err = fillAndHash(file, data)
		return err
	})
	if err != nil {
		return nil, image.Digest{}, Stamp{}, err
	}
	return data, sum, stamp, nil
}

// Open verifies an image that no pin vouches for. Its errors have Knolo's codes.
func Open(path string, limit int64) (*image.Image, image.Digest, error) {
	data, sum, _, err := Read(path, limit)
	if err != nil {
		return nil, sum, fault.New(fault.ImageUnavailable, "the image cannot be read").Detail("%w", err)
	}
	img, err := image.Open(data, limit)
	if errors.Is(err, image.ErrTooLarge) {
		return nil, sum, fault.New(fault.ImageUnavailable, "the image is too large").Detail("%s: %w", path, err)
	} else if err != nil {
		return nil, sum, fault.New(fault.ImageInvalid, "the image is not valid").Detail("%s: %w", path, err)
	}
	return img, sum, nil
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

// fillAndHash hashes each block on one core while another reads ahead. Where
// reading is the slower, as when fresh memory is slow to get, both cores read.
func fillAndHash(file *os.File, data []byte) (image.Digest, error) {
	blocks := slices.Collect(slices.Chunk(data, blockSize))
	filled := make([]chan error, len(blocks))
	for i := range filled {
		filled[i] = make(chan error, 1)
	}
	var claimed atomic.Int64
	readWhile := func(wanted func() bool) {
		for wanted() {
			i := claimed.Add(1) - 1
			if i >= int64(len(blocks)) {
				return
			}
			_, err := file.ReadAt(blocks[i], i*blockSize)
			filled[i] <- err
		}
	}
	go readWhile(func() bool { return true })

	hash := sha256.New()
	var err error
	for i, block := range blocks {
		readWhile(func() bool { return len(filled[i]) == 0 })
		err = cmp.Or(err, <-filled[i])
		hash.Write(block)
	}
	if extra, _ := file.ReadAt(make([]byte, 1), int64(len(data))); extra > 0 || errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s changed size while it was being read", file.Name())
	}
	return image.Digest(hash.Sum(nil)), err
}
