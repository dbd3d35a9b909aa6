package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// The tags of TIFF, and so of EXIF, that the decoders leave to us.
const (
	tagSubfileType = 254
	tagOrientation = 274
	tagXResolution = 282
	tagYResolution = 283
)

const (
	tiffHeaderBytes = 8
	tagBytes        = 12
)

var errDirectory = errors.New("its list of pages is broken")

// tags is a file in TIFF's layout.
type tags struct {
	data  []byte
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

// A directory describes one page.
type directory struct {
	frame
	thumbnail bool
	next      uint32 // 0 after the last
}

// openTags returns the place of the first directory.
func openTags(data []byte) (t tags, first uint32, ok bool) {
	if len(data) < tiffHeaderBytes {
		return tags{}, 0, false
	}
	t = tags{data, binary.BigEndian}
	if data[0] == 'I' {
		t.order = binary.LittleEndian
	}
	return t, t.order.Uint32(data[4:]), true
}

func (t tags) bytesAt(offset int64, n int) ([]byte, bool) {
	if offset+int64(n) > int64(len(t.data)) {
		return nil, false
	}
	return t.data[offset:][:n], true
}

func (t tags) directory(offset uint32) (d directory, ok bool) {
	count, ok := t.bytesAt(int64(offset), 2)
	if !ok {
		return d, false
	}
	list, ok := t.bytesAt(int64(offset)+2, tagBytes*int(t.order.Uint16(count))+4)
	if !ok {
		return d, false
	}
	var across, down int64
	for ; len(list) > tagBytes; list = list[tagBytes:] {
		switch value := list[8:]; t.order.Uint16(list) {
		case tagSubfileType:
			d.thumbnail = t.order.Uint32(value)&1 != 0
		case tagOrientation:
			d.orientation = int(t.order.Uint16(value))
		case tagXResolution:
			across = t.ratio(t.order.Uint32(value))
		case tagYResolution:
			down = t.ratio(t.order.Uint32(value))
		}
	}
	d.tallPixels = down > 0 && (across+down/2)/down == 2
	d.next = t.order.Uint32(list)
	return d, true
}

// ratio returns a fraction's whole part, or 0.
func (t tags) ratio(offset uint32) int64 {
	pair, ok := t.bytesAt(int64(offset), 8)
	if !ok {
		return 0
	}
	return int64(t.order.Uint32(pair) / max(1, t.order.Uint32(pair[4:])))
}

// tiffFrames follows the chain of pages, of which the decoder reads only the first.
func tiffFrames(data []byte) (frames []frame, err error) {
	t, offset, _ := openTags(data)
	for seen := map[uint32]bool{}; offset != 0; {
		d, ok := t.directory(offset)
		switch {
		case !ok || seen[offset]:
			return nil, errDirectory
		case len(seen) == MaxPages:
			return nil, ErrTooLarge
		case !d.thumbnail:
			d.header = t.order.AppendUint32(bytes.Clone(data[:4]), offset)
			frames = append(frames, d.frame)
		}
		seen[offset], offset = true, d.next
	}
	if len(frames) == 0 {
		return nil, errDirectory
	}
	return frames, nil
}

// jpegFrames finds the orientation that a camera recorded. As in a viewer,
// broken EXIF is no fault.
func jpegFrames(data []byte) ([]frame, error) {
	const exifSegment, startOfScan = 0xe1, 0xda
	for data = data[2:]; len(data) >= 4 && data[0] == 0xff && data[1] != startOfScan; {
		end := min(len(data), 2+max(2, int(binary.BigEndian.Uint16(data[2:]))))
		exif, isExif := bytes.CutPrefix(data[4:end], []byte("Exif\x00\x00"))
		if t, first, ok := openTags(exif); ok && isExif && data[1] == exifSegment {
			d, _ := t.directory(first)
			return []frame{{orientation: d.orientation}}, nil
		}
		data = data[end:]
	}
	return []frame{{}}, nil
}
