package picture

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
)

var (
	red   = color.RGBA{255, 0, 0, 255}
	blue  = color.RGBA{0, 0, 255, 255}
	white = color.RGBA{255, 255, 255, 255}
)

// flag is blue, with a red quarter at the top left.
func flag(width, height int) *image.RGBA {
	bitmap := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(bitmap, bitmap.Rect, image.NewUniform(blue), image.Point{}, draw.Src)
	draw.Draw(bitmap, image.Rect(0, 0, width/2, height/2), image.NewUniform(red), image.Point{}, draw.Src)
	return bitmap
}

func noise(width, height int) *image.RGBA {
	bitmap := image.NewRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(bitmap.Pix)
	for i := 3; i < len(bitmap.Pix); i += 4 {
		bitmap.Pix[i] = 255
	}
	return bitmap
}

func asPNG(t testing.TB, bitmap image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, bitmap); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func pixelsOf(t *testing.T, p Picture) *image.Paletted {
	bitmap, err := png.Decode(bytes.NewReader(p.PNG))
	if err != nil || bitmap.Bounds().Size() != image.Pt(p.Width, p.Height) {
		t.Fatalf("the picture is no PNG of its size: %v", err)
	}
	return bitmap.(*image.Paletted)
}

type tag struct {
	id    uint16
	value uint32
}

// tiffOf writes a directory for each page, after some pixels, which start at offset 8.
func tiffOf(pixels []byte, pages ...[]tag) []byte {
	order := binary.LittleEndian
	file := append(order.AppendUint32([]byte("II*\x00"), uint32(8+len(pixels))), pixels...)
	for i, tags := range pages {
		file = order.AppendUint16(file, uint16(len(tags)))
		slices.SortFunc(tags, func(a, b tag) int { return int(a.id) - int(b.id) })
		for _, t := range tags {
			file = order.AppendUint32(order.AppendUint32(order.AppendUint16(order.AppendUint16(file, t.id), 4), 1), t.value)
		}
		next := uint32(len(file) + 4)
		if i == len(pages)-1 {
			next = 0
		}
		file = order.AppendUint32(file, next)
	}
	return file
}

func grayPage(width, height uint32, more ...tag) []tag {
	return append(more, tag{256, width}, tag{257, height}, tag{258, 8}, tag{262, 1}, tag{273, 8}, tag{279, width * height})
}

func photo(t testing.TB, orientation uint32) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, flag(256, 128), nil); err != nil {
		t.Fatal(err)
	}
	exif := append([]byte("Exif\x00\x00"), tiffOf([]byte("taken at home"), []tag{{tagOrientation, orientation}})...)
	return slices.Concat([]byte{0xff, 0xd8, 0xff, 0xe1, 0, byte(2 + len(exif))}, exif, file.Bytes()[2:])
}

// If this fails, pins move: by a change here or in the compressor, for which
// Version must rise, or by a Go release that decodes JPEG in another way.
func TestTheBytesNeverChange(t *testing.T) {
	stored, err := os.ReadFile("testdata/noise.jpg")
	if err != nil {
		t.Fatal(err)
	}
	figure, err := Figure(t.Context(), stored, Crop{})
	got := fmt.Sprintf("%.8x %.8x", sha256.Sum256(Encode(flag(1701, 2203)).PNG), sha256.Sum256(figure.PNG))
	if want := "5f6af6709ac9ad9b af64ed99c5a3ade0"; got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestFewColoursStayExact(t *testing.T) {
	for _, colours := range []int{1, 2, 3, 5, 17, 64} {
		bitmap := image.NewRGBA(image.Rect(0, 0, 67, 3))
		for i := range 67 * 3 {
			n := uint8(i % colours)
			bitmap.SetRGBA(i%67, i/67, color.RGBA{n % 4 * 80, n / 4 % 4 * 80, n / 16 * 80, 255})
		}
		if got := resize(pixelsOf(t, Encode(bitmap)), bitmap.Rect.Size()); !bytes.Equal(got.Pix, bitmap.Pix) {
			t.Errorf("%d colours are changed", colours)
		}
	}
}

func TestPicturesAreSmall(t *testing.T) {
	if p := Encode(flag(2200, 3000)); p.Width != 806 || p.Height != Side {
		t.Errorf("a page is %d by %d", p.Width, p.Height)
	}
	if p := Encode(noise(700, 700)); len(p.PNG) > MaxBytes || pixelsOf(t, p).Rect.Dx() < 400 {
		t.Errorf("noise takes %d bytes at %d pixels", len(p.PNG), p.Width)
	}
}

func TestWhatIsTransparentStaysUnseen(t *testing.T) {
	bitmap := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	bitmap.SetNRGBA(3, 3, color.NRGBA{R: 200})
	p, err := Figure(t.Context(), asPNG(t, bitmap), Crop{})
	if err != nil || !slices.Equal(pixelsOf(t, p).Palette, color.Palette{white}) {
		t.Errorf("got %v, %v", pixelsOf(t, p).Palette, err)
	}
}

func TestWhatIsCroppedIsGone(t *testing.T) {
	file := asPNG(t, flag(202, 200))
	p, err := Figure(t.Context(), file, Crop{Left: Whole/2 - 1, Top: -5000})
	if err != nil || p.Width != 101 || p.Height != 200 || !slices.Equal(pixelsOf(t, p).Palette, color.Palette{blue}) {
		t.Errorf("got %d by %d, %v", p.Width, p.Height, err)
	}
	for _, crop := range []Crop{{Left: 90_000}, {Top: 80_000, Bottom: 80_000}, {Right: 1 << 30}} {
		if _, err := Figure(t.Context(), file, crop); !errors.Is(err, ErrIcon) {
			t.Errorf("%+v gives %v", crop, err)
		}
	}
	if _, err := Figure(t.Context(), photo(t, 6), Crop{Left: 10}); !errors.Is(err, ErrFormat) {
		t.Errorf("a crop of a turned picture gives %v", err)
	}
}

func TestAPhotographIsTurnedAndLosesItsEXIF(t *testing.T) {
	corners := []image.Point{1: {0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}}
	for orientation := 1; orientation <= 8; orientation++ {
		p, err := Figure(t.Context(), photo(t, uint32(orientation)), Crop{})
		if err != nil || bytes.Contains(p.PNG, []byte("home")) {
			t.Fatalf("orientation %d: %v", orientation, err)
		}
		r, _, b, _ := pixelsOf(t, p).At(corners[orientation].X*(p.Width-1), corners[orientation].Y*(p.Height-1)).RGBA()
		if r < b || (p.Height > p.Width) != (orientation >= 5) {
			t.Errorf("orientation %d is not applied", orientation)
		}
	}
}

func TestEveryPageOfATIFFIsRead(t *testing.T) {
	pixels := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 1<<32|204), 1<<32|98)
	file, err := Open(tiffOf(append(pixels, make([]byte, 100)...),
		grayPage(10, 5), grayPage(2, 1, tag{tagSubfileType, 1}), grayPage(8, 3, tag{tagXResolution, 8}, tag{tagYResolution, 16})))
	if err != nil {
		t.Fatal(err)
	}
	var sizes []image.Point
	for i := range file.Pages() {
		page, err := file.Page(t.Context(), i)
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, page.Rect.Size())
	}
	if !slices.Equal(sizes, []image.Point{{10, 5}, {8, 6}}) {
		t.Errorf("got %v, want no thumbnail, and the fax's page stretched", sizes)
	}
	endless := tiffOf(nil, grayPage(1, 1))
	endless[len(endless)-4] = 8
	if _, err := Open(endless); err == nil {
		t.Error("a loop of pages is accepted")
	}
}

func TestEnormousDimensionsAreRefusedBeforeDecoding(t *testing.T) {
	for _, size := range [][2]uint32{{60_000, 60_000}, {1, 1 << 30}, {9000, 9000}} {
		header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, size[0]), size[1]), 8, 6, 0, 0, 0)
		for _, file := range [][]byte{appendChunk(appendChunk([]byte(pngSignature), "IHDR", header), "IDAT", nil), tiffOf(nil, grayPage(size[0], size[1]))} {
			if _, err := Figure(t.Context(), file, Crop{}); !errors.Is(err, ErrTooLarge) {
				t.Errorf("%v gives %v", size, err)
			}
		}
	}
}

func TestAShortFileTakesNoMemoryForWhatItClaims(t *testing.T) {
	const side = "\x22\xc4" // 8,900
	for _, file := range [][]byte{
		appendChunk(appendChunk([]byte(pngSignature), "IHDR", []byte("\x00\x00"+side+"\x00\x00"+side+"\x10\x06\x00\x00\x00")), "IDAT", []byte("\x78\x9c")),
		[]byte("\xff\xd8\xff\xc2\x00\x0b\x08" + side + side + "\x01\x01\x11\x00\xff\xda\x00\x08\x01\x01\x00\x00\x00\x00"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Figure(t.Context(), file, Crop{})
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > 10<<20 {
			t.Errorf("%.4q takes %d bytes, and gives %v", file, taken, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(photo(f, 6)[:100])
	f.Add(tiffOf(make([]byte, 4), grayPage(2, 2), grayPage(1, 1, tag{tagXResolution, 8})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Open(data); err == nil && file.Pages() == 0 {
			t.Fatal("a file has no pages")
		}
	})
}
