package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
	"golang.org/x/sync/semaphore"
)

// The limits on a picture file. A sheet of A3 at 600 dpi has 70 million pixels.
const (
	MaxPixels = 80_000_000
	MaxSide   = 65_535
	MaxPages  = 20_000

	// MaxPagePixels is what a decoded page is shrunk to: A4 at 300 dpi, which is all that OCR needs.
	MaxPagePixels = 9_000_000
	pageSide      = 30_000 // the most that Tesseract takes

	// leastSide tells a figure from an icon or a rule.
	leastSide = 64
)

// Why a file gives no picture. Any other error means that it is damaged.
var (
	ErrFormat   = errors.New("it is in no format of picture that can be read")
	ErrTooLarge = fmt.Errorf("it is over the limit of %d million pixels, %d on a side, or %d pages", MaxPixels/1_000_000, MaxSide, MaxPages)
	ErrIcon     = errors.New("it is too small to be a figure")
)

// decoding counts the pixels being decoded, so that more cores take no more memory.
var decoding = semaphore.NewWeighted(MaxPixels)

type codec struct {
	magic  string
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
	frames func(data []byte) ([]frame, error) // nil if the format has one, always upright
}

const jpegSignature = "\xff\xd8\xff"

var codecs = []codec{
	{pngSignature, png.DecodeConfig, png.Decode, nil},
	{jpegSignature, jpeg.DecodeConfig, jpeg.Decode, jpegFrames},
	{"II*\x00", tiff.DecodeConfig, tiff.Decode, tiffFrames},
	{"MM\x00*", tiff.DecodeConfig, tiff.Decode, tiffFrames},
	{"GIF8", gif.DecodeConfig, gif.Decode, nil},
	{"BM", bmp.DecodeConfig, bmp.Decode, nil},
	{"RIFF", webp.DecodeConfig, webp.Decode, nil},
}

// A frame is one page of a file.
type frame struct {
	header      []byte // replaces the start of the file, to lead the decoder to this page
	orientation int
	tallPixels  bool // twice as high as wide, as a fax has them
}

// A File is a picture file. Only a TIFF has more than one page.
type File struct {
	data   []byte
	codec  codec
	frames []frame
}

// Open tells the format by the file's first bytes. It decodes no pixels.
func Open(data []byte) (*File, error) {
	for _, c := range codecs {
		if !bytes.HasPrefix(data, []byte(c.magic)) {
			continue
		}
		if c.frames == nil {
			return &File{data, c, []frame{{}}}, nil
		}
		frames, err := c.frames(data)
		if err != nil {
			return nil, err
		}
		return &File{data, c, frames}, nil
	}
	return nil, ErrFormat
}

// Pages is at least 1.
func (f *File) Pages() int { return len(f.frames) }

// Page decodes a page, counted from 0, as a viewer shows it.
func (f *File) Page(ctx context.Context, i int) (*image.RGBA, error) {
	return f.decode(ctx, f.frames[i], Crop{})
}

// A Crop is what is cut from each edge of a picture, in hundred-thousandths of
// its width or height, as in DrawingML's srcRect. Less than nothing is nothing.
type Crop struct{ Left, Top, Right, Bottom int }

// Whole is the full width or height in a [Crop].
const Whole = 100_000

// of rounds inwards, so that no pixel of what was cut remains.
func (c Crop) of(r image.Rectangle) image.Rectangle {
	cut := func(share, length int) int { return (min(max(share, 0), Whole)*length + Whole - 1) / Whole }
	return image.Rectangle{
		Min: r.Min.Add(image.Pt(cut(c.Left, r.Dx()), cut(c.Top, r.Dy()))),
		Max: r.Max.Sub(image.Pt(cut(c.Right, r.Dx()), cut(c.Bottom, r.Dy()))),
	}
}

// Figure makes a picture of what a document shows of a picture file in it.
func Figure(ctx context.Context, data []byte, crop Crop) (Picture, error) {
	file, err := Open(data)
	if err != nil {
		return Picture{}, err
	}
	first := file.frames[0]
	if first.orientation > 1 && crop != (Crop{}) {
		// Programs differ on which comes first, and the wrong order shows what was cut.
		return Picture{}, fmt.Errorf("%w: it is both turned and cropped", ErrFormat)
	}
	pixels, err := file.decode(ctx, first, crop)
	if err != nil {
		return Picture{}, err
	}
	if IsIcon(pixels) {
		return Picture{}, ErrIcon
	}
	return Encode(pixels), nil
}

// IsIcon reports a bitmap that is too small to be worth a picture.
func IsIcon(bitmap image.Image) bool {
	return min(bitmap.Bounds().Dx(), bitmap.Bounds().Dy()) < leastSide
}

func (f *File) decode(ctx context.Context, page frame, crop Crop) (*image.RGBA, error) {
	open := func() io.Reader { return io.NewSectionReader(patched{f.data, page.header}, 0, int64(len(f.data))) }
	config, err := f.codec.config(open())
	if err != nil {
		return nil, decodingFault(err)
	}
	pixels := int64(config.Width) * int64(config.Height)
	if max(config.Width, config.Height) > MaxSide || pixels > MaxPixels {
		return nil, ErrTooLarge
	}
	if isHollow(f.data, pixels) {
		return nil, io.ErrUnexpectedEOF
	}
	if err := decoding.Acquire(ctx, pixels); err != nil {
		return nil, err
	}
	defer decoding.Release(pixels)
	whole, err := f.codec.decode(open())
	if err != nil {
		return nil, decodingFault(err)
	}
	shown := crop.of(whole.Bounds())
	if shown.Empty() {
		return nil, ErrIcon
	}
	size := shown.Size()
	if page.tallPixels {
		size.Y *= 2
	}
	for size = fit(size, pageSide); size.X*size.Y > MaxPagePixels; {
		size = fit(size, max(size.X, size.Y)*9/10)
	}
	// Every decoder returns one of package image's own types, which all have SubImage.
	part := whole.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(shown)
	return upright(resize(part, size), page.orientation), nil
}

// isHollow reports a file that is too short for the pixels that it claims. The decoders
// would take the memory for all of them, which may be a gigabyte, before they found out.
func isHollow(data []byte, pixels int64) bool {
	const (
		pngDepth       = 24   // the place of the bits that a sample has
		densestDeflate = 1032 // bytes from one
		jpegBlock      = 64   // pixels, which take at least a bit
	)
	bits := int64(len(data)) * 8
	switch {
	case bytes.HasPrefix(data, []byte(pngSignature)):
		return pixels*int64(data[pngDepth]) > bits*densestDeflate
	case bytes.HasPrefix(data, []byte(jpegSignature)):
		return pixels > bits*jpegBlock
	}
	return false
}

// decodingFault tells a variant that the decoder lacks from damage.
func decodingFault(err error) error {
	_, ofTIFF := errors.AsType[tiff.UnsupportedError](err)
	_, ofJPEG := errors.AsType[jpeg.UnsupportedError](err)
	if ofTIFF || ofJPEG || errors.Is(err, bmp.ErrUnsupported) {
		return fmt.Errorf("%w (%w)", ErrFormat, err)
	}
	return err
}

// patched is a file with other bytes at its start.
type patched struct{ data, header []byte }

func (p patched) ReadAt(to []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(p.data).ReadAt(to, offset)
	if n > 0 && offset < int64(len(p.header)) {
		copy(to[:n], p.header[offset:])
	}
	return n, err
}
