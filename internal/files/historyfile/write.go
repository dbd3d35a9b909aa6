package historyfile

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// Encode returns the history as it is stored.
func (h *History) Encode() ([]byte, error) {
	if len(h.Records) > maxImages {
		return nil, fmt.Errorf("%w: it would have more than %d images", ErrTooLarge, maxImages)
	}
	file := bytes.NewBuffer(h.header())
	compressor, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	if err != nil {
		return nil, err
	}
	body := &bodyWriter{out: bufio.NewWriter(compressor)}
	h.writeBody(body)
	if err := errors.Join(body.out.Flush(), compressor.Close()); err != nil {
		return nil, err
	}
	if body.size > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	return file.Bytes(), nil
}

func (h *History) header() []byte {
	header := binary.LittleEndian.AppendUint32([]byte(Magic), version)
	header = binary.LittleEndian.AppendUint32(header, uint32(len(h.Records)))
	for _, r := range h.Records {
		header = append(append(header, r.SHA256[:]...), r.StateRoot[:]...)
	}
	checksum := sha256.Sum256(header)
	return append(header, checksum[:]...)
}

func (h *History) writeBody(w *bodyWriter) {
	order := h.storedOrder()
	numbers := make([]uint64, len(order))
	for number, place := range order {
		numbers[place] = uint64(number)
	}
	for _, r := range h.Records {
		w.number(uint64(r.Modified.UnixNano()))
		w.string(r.commit)
		w.string(r.Policy)
		w.number(uint64(len(r.objects)))
		for _, place := range r.objects {
			w.number(numbers[place])
		}
	}
	w.number(uint64(len(order)))
	for _, place := range order {
		o := &h.objects[place]
		if w.string(o.content); o.content == nil {
			w.raw(o.id[:])
		}
	}
}

// storedOrder puts the versions of a passage side by side, where they compress
// to little. An edit gives a new id to all that follows it in its document.
func (h *History) storedOrder() []uint32 {
	type position struct {
		path   []byte
		offset int64
	}
	order, positions := make([]uint32, len(h.objects)), make([]position, len(h.objects))
	for place, o := range h.objects {
		meta := cbor.Value(o.content).Get("meta")
		order[place] = uint32(place)
		positions[place].path, _ = meta.Get("path").TextBytes()
		positions[place].offset, _ = meta.Get("offset").Int()
	}
	slices.SortFunc(order, func(a, b uint32) int {
		return cmp.Or(bytes.Compare(positions[a].path, positions[b].path), cmp.Compare(positions[a].offset, positions[b].offset),
			bytes.Compare(h.objects[a].id[:], h.objects[b].id[:]))
	})
	return order
}

// A bodyWriter leaves errors to its buffer, which keeps the first for Flush.
type bodyWriter struct {
	out  *bufio.Writer
	size int64
}

func (w *bodyWriter) raw(data []byte) {
	_, _ = w.out.Write(data)
	w.size += int64(len(data))
}

func (w *bodyWriter) number(n uint64) { w.raw(binary.AppendUvarint(w.out.AvailableBuffer(), n)) }

func (w *bodyWriter) string(data []byte) {
	w.number(uint64(len(data)))
	w.raw(data)
}
