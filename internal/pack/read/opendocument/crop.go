package opendocument

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// cropOf reads a clip such as rect(0cm, 1cm, 0cm, 0cm), whose lengths are those
// of the picture at its own resolution. If it cannot, it leaves nothing of the picture.
func cropOf(clip string, file []byte) picture.Crop {
	edges := strings.FieldsFunc(strings.TrimPrefix(clip, "rect"), func(r rune) bool { return strings.ContainsRune("(), ", r) })
	size, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil || len(edges) != 4 {
		return picture.Crop{Left: picture.Whole}
	}
	across, down := resolution(file)
	share := func(edge string, perInch float64, pixels int) int {
		inches := float64(paint.Length(edge)) / (72 * paint.PointEMU)
		return int(min(max(inches*perInch/float64(max(pixels, 1)), 0), 1) * picture.Whole)
	}
	return picture.Crop{
		Top: share(edges[0], down, size.Height), Right: share(edges[1], across, size.Width),
		Bottom: share(edges[2], down, size.Height), Left: share(edges[3], across, size.Width),
	}
}

// resolution returns the pixels to an inch that a PNG or a JPEG states, or else those of a screen.
func resolution(file []byte) (across, down float64) {
	const screen, centimetresPerInch = 96, 2.54
	header, _, _ := bytes.Cut(file, []byte("IDAT"))
	_, png, _ := bytes.Cut(header, []byte("\x00\x00\x00\x09pHYs"))
	_, jfif, _ := bytes.Cut(file[:min(len(file), 20)], []byte("JFIF\x00"))
	switch {
	case len(png) > 8 && png[8] == 1: // to a metre
		across, down = float64(binary.BigEndian.Uint32(png))*centimetresPerInch/100, float64(binary.BigEndian.Uint32(png[4:]))*centimetresPerInch/100
	case len(jfif) > 6 && jfif[2] > 0:
		across, down = float64(binary.BigEndian.Uint16(jfif[3:])), float64(binary.BigEndian.Uint16(jfif[5:]))
		if jfif[2] == 2 { // to a centimetre
			across, down = across*centimetresPerInch, down*centimetresPerInch
		}
	}
	return cmp.Or(across, screen), cmp.Or(down, screen)
}
