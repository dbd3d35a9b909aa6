package archive

import (
	"bytes"
	"io"
	"path"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
)

// A Figure is a picture that a document shows.
type Figure struct {
	Part string
	Crop picture.Crop
}

// maxFigureBytes bounds one picture. Pictures are not charged to the limit on
// unzipped bytes, so that to store them skips no file.
const maxFigureBytes = 128 << 20

// IsIcon reports a picture that is shown too small to say anything. Sizes are in points, and 0 if not known.
func IsIcon(width, height int64) bool {
	const least = 36
	return width > 0 && height > 0 && max(width, height) < least
}

// Load returns the bytes of a picture, or none if it is missing, broken or too large.
func (a *Archive) Load(name string) []byte {
	file := a.files[PartKey(name)]
	if file == nil || file.UncompressedSize64 > maxFigureBytes {
		return nil
	}
	part, err := file.Open() // it reads from memory, and needs no closing
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(part)
	if err != nil {
		return nil
	}
	return data
}

// IsOpaque reports a JPEG, or a PNG that has no way to be clear.
func (a *Archive) IsOpaque(name string) bool {
	const colourType, hasAlpha = 25, 4
	file := a.files[PartKey(name)]
	if file == nil {
		return false
	}
	part, err := file.Open()
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(part, 16<<10)) // what cannot be read is not known to be opaque
	settings, _, isWhole := bytes.Cut(start, []byte("IDAT"))
	if bytes.HasPrefix(start, []byte("\x89PNG")) && isWhole && len(settings) > colourType {
		return settings[colourType]&hasAlpha == 0 && !bytes.Contains(settings, []byte("tRNS"))
	}
	return bytes.HasPrefix(start, []byte("\xff\xd8\xff"))
}

// Show hands figures over, at the present point of the document.
func (a *Archive) Show(figures []Figure) {
	for _, figure := range figures {
		switch strings.ToLower(path.Ext(figure.Part)) {
		case ".emf", ".wmf", ".svg", ".svm", ".emz", ".wmz": // drawings, which only an office program can render
			continue
		}
		if !a.Has(figure.Part) { // it is only linked
			continue
		}
		if err := a.out.Figure(func() ([]byte, error) { return a.Load(figure.Part), nil }, figure.Crop); err != nil {
			panic(err) // a *SkipError, which ends the file as a limit does
		}
	}
}
