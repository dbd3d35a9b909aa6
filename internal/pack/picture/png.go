package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/klauspost/compress/zlib"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// compression is the lowest level that searches for the longest match. Higher
// ones take several times as long for a few bytes in a hundred.
const compression = 7

// writePNG writes the four chunks that a paletted PNG needs.
func writePNG(p paletted) []byte {
	const palettedColour = 3
	depth := 1
	for 1<<depth < len(p.palette)/3 {
		depth *= 2
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(p.size.X))
	header = binary.BigEndian.AppendUint32(header, uint32(p.size.Y))
	header = append(header, byte(depth), palettedColour, 0, 0, 0)

	file := appendChunk([]byte(pngSignature), "IHDR", header)
	file = appendChunk(file, "PLTE", p.palette)
	file = appendChunk(file, "IDAT", deflate(p.rows(depth)))
	return appendChunk(file, "IEND", nil)
}

// rows packs the pixels. Each row begins with a zero, for "not filtered".
func (p paletted) rows(depth int) []byte {
	stride := 1 + (p.size.X*depth+7)/8
	rows := make([]byte, stride*p.size.Y)
	for y := range p.size.Y {
		row := rows[y*stride+1:]
		for x, place := range p.pixels[y*p.size.X:][:p.size.X] {
			bit := x * depth
			row[bit/8] |= place << (8 - depth - bit%8)
		}
	}
	return rows
}

// deflate has no errors to report: the level is valid, and a buffer takes every write.
func deflate(data []byte) []byte {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, compression)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
