// Package imagefile reads and hashes image files, and tells when one has changed.
package imagefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// A File is what was found in an image file.
type File struct {
	SHA256 image.Digest
	// Stamp is from before the read.
	Stamp Stamp
	// Image is nil if the file was not wanted, or if Invalid says why it is no image.
	Image   *image.Image
	Invalid error
}

var errUnwanted = errors.New("the file has another digest")

// Load copies a regular file of at most limit bytes into private memory, and
// verifies the copy if its SHA-256 is wanted. It fails only if the file cannot
// be read. The file is never mapped, since a mapping would follow later writes.
func Load(path string, limit int64, wanted func(image.Digest) bool) (f File, err error) {
	f.Stamp, err = withFile(path, limit, func(file *os.File, size int64) error {
		read := false
		img, err := image.Load(file, size, limit, func(sum image.Digest) error {
			f.SHA256, read = sum, true
			if !wanted(sum) {
				return errUnwanted
			}
			return nil
		})
		switch extra, _ := file.ReadAt(make([]byte, 1), size); {
		case extra > 0 || !read && errors.Is(err, io.EOF):
			return fmt.Errorf("%s changed size while it was being read", path)
		case !read:
			return err
		case !errors.Is(err, errUnwanted):
			f.Image, f.Invalid = img, err
		}
		return nil
	})
	if err != nil {
		return File{}, err
	}
	return f, nil
}

// Open verifies an image that no pin vouches for. Its errors have Knolo's codes.
func Open(path string, limit int64) (*image.Image, image.Digest, error) {
	f, err := Load(path, limit, func(image.Digest) bool { return true })
	switch {
	case err != nil:
		err = fault.New(fault.ImageUnavailable, "the image cannot be read").Detail("%w", err)
	case errors.Is(f.Invalid, image.ErrTooLarge):
		err = fault.New(fault.ImageUnavailable, "the image is too large").Detail("%s: %w", path, f.Invalid)
	case f.Invalid != nil:
		err = fault.New(fault.ImageInvalid, "the image is not valid").Detail("%s: %w", path, f.Invalid)
	}
	return f.Image, f.SHA256, err
}

// Read copies any other pinned file into private memory. It returns the copy,
// the SHA-256 of that copy, and the file's stamp from before the read.
func Read(path string, limit int64) (data []byte, sum image.Digest, stamp Stamp, err error) {
	stamp, err = withFile(path, limit, func(file *os.File, size int64) error {
		data = make([]byte, size)
		_, err := io.ReadFull(file, data)
		return err
	})
	if err != nil {
		return nil, image.Digest{}, Stamp{}, err
	}
	return data, sha256.Sum256(data), stamp, nil
}

// Hash is Read without the copy.
func Hash(path string, limit int64) (sum image.Digest, stamp Stamp, err error) {
	stamp, err = withFile(path, limit, func(file *os.File, size int64) error {
		hash := sha256.New()
		_, err := io.CopyBuffer(hash, io.LimitReader(file, size+1), make([]byte, min(size+1, 1<<20)))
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
