// Package image verifies Knolo V5 Knowledge Images and reads their objects.
//
// An image is a header, two superblocks and a run of segments: objects, events
// and a commit, the first two possibly compressed with VQF-1. Each object's id
// is the digest of its content, the commit holds the digests of all ids and
// segments, and the state root is the digest of the commit. [Open] and
// [Load] check that whole chain, so an [Image] exists only for bytes that passed.
//
// The package opens no file, and its exported API keeps working in later releases.
package image

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
)

// MaxBytes is the largest image that [Open] takes, whatever its limit.
const MaxBytes = 512 << 20

// ErrTooLarge reports an image that is, or would expand to, more than the limit.
var ErrTooLarge = errors.New("the image is too large")

// An Image is a verified image. It never changes, and is safe for concurrent use.
type Image struct {
	commit  commit
	objects objectTable
	size    int64
}

// An Object is one piece of content. Its Bytes are part of the image and must
// not be changed.
type Object struct {
	ID    Digest
	Kind  string
	Bytes []byte
	Meta  Meta
}

// Open verifies data as an image of at most maxBytes, as stored and with its
// compressed segments expanded. The Image keeps data, which must not be changed
// afterwards.
func Open(data []byte, maxBytes int64) (*Image, error) {
	if err := checkSize(int64(len(data)), maxBytes); err != nil {
		return nil, err
	}
	file, err := readContainer(new(inMemory(data)), len(data))
	if err != nil {
		return nil, err
	}
	return verify(file, maxBytes)
}

func checkSize(size, maxBytes int64) error {
	if limit := min(maxBytes, MaxBytes); size < 0 || size > limit {
		return fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrTooLarge, size, limit)
	}
	return nil
}

func verify(file *container, maxBytes int64) (_ *Image, err error) {
	img := new(Image)
	if img.commit, err = file.activeCommit(); err != nil {
		return nil, err
	}
	if img.size, err = file.expand(min(maxBytes, MaxBytes)); err != nil {
		return nil, err
	}
	// The longest jobs start first, so that the cores finish together.
	var objects, objectDigest, events, eventDigest, optional error
	jobs := []func(){
		func() { img.objects, objects = readObjects(file.objects.payload, img.commit.objectRoot) },
		func() { objectDigest = file.objects.checkDigest() },
		func() { events = checkEvents(file.events.payload, img.commit.eventRoot) },
		func() { eventDigest = file.events.checkDigest() },
		func() { optional = file.checkOptionalDigests() },
	}
	err = parallel.For(len(jobs), func(i int) error { jobs[i](); return nil })
	// After damage, a digest's error is the one that says so.
	if err = cmp.Or(objectDigest, eventDigest, optional, objects, events, err); err != nil {
		return nil, err
	}
	return img, nil
}

// StateRoot returns the digest that names the image's content. Compression and
// optional segments do not move it.
func (img *Image) StateRoot() Digest { return img.commit.stateRoot }

// CommitDigest returns the digest of the commit.
func (img *Image) CommitDigest() Digest { return img.commit.digest }

// PolicyRoot returns the root of the policy that the image was built with.
func (img *Image) PolicyRoot() Digest { return img.commit.policyRoot }

// Size returns the least limit under which the image opens.
func (img *Image) Size() int64 { return img.size }

// Len returns the number of distinct objects.
func (img *Image) Len() int { return len(img.objects.entries) }

// Object returns the object at position i, from 0 to Len()-1, in ascending
// order of id.
func (img *Image) Object(i int) Object {
	t := &img.objects
	e := &t.entries[i]
	return Object{ID: e.id, Kind: t.kinds[e.kind], Bytes: e.bytes.of(t.payload), Meta: Meta{e.meta.of(t.payload)}}
}

// Find returns the position of the object with the given id.
func (img *Image) Find(id Digest) (i int, found bool) {
	return slices.BinarySearchFunc(img.objects.entries, id, func(e objectEntry, id Digest) int {
		return bytes.Compare(e.id[:], id[:])
	})
}

// Meta is an object's metadata, a map that is decoded on demand.
type Meta struct{ encoded cbor.Value }

// Text returns the value of key, if it is text.
func (m Meta) Text(key string) (string, bool) { return m.encoded.Get(key).Text() }

// Int returns the value of key, if it is an integer that fits.
func (m Meta) Int(key string) (int64, bool) { return m.encoded.Get(key).Int() }

// CBOR returns the whole map as it is stored. It must not be changed.
func (m Meta) CBOR() []byte { return m.encoded }
