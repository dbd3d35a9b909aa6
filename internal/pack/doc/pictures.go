package doc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"

	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
)

// Pictures says which pictures are stored.
type Pictures string

// The choices of Pictures.
const (
	NoPictures Pictures = ""
	// FigurePictures are figures, picture files, and pages that have a figure or are scans.
	FigurePictures Pictures = "figures"
	// AllPictures adds every other page.
	AllPictures Pictures = "all"
)

// ParsePictures reads the value of --pictures.
func ParsePictures(value string) (Pictures, error) {
	switch choice := Pictures(value); choice {
	case NoPictures, FigurePictures, AllPictures:
		return choice, nil
	}
	return "", fmt.Errorf("%q is no choice of pictures; expected figures or all", value)
}

// A Picture shows a whole page, or else a figure.
type Picture struct {
	picture.Picture
	Place
	Figure int // from 1 through the file, or 0 for a page
}

// UnreadPicture is a figure that could not be stored.
var UnreadPicture = &Gap{"picture", "it has a picture that is linked, damaged, too large or in a format that is not stored", "insert it again as PNG or JPEG"}

// A figureKey tells a figure that a file repeats, such as a logo.
type figureKey struct {
	digest [sha256.Size]byte
	crop   picture.Crop
}

// WantsPage reports whether to give a page to [Builder.PagePicture]. A reader
// asks once for each page, and says whether it has a figure or is a scan.
func (b *Builder) WantsPage(hasFigure bool) bool {
	if hasFigure {
		b.account.Figures++
	}
	return b.Pictures == AllPictures || b.Pictures == FigurePictures && hasFigure
}

// PagePicture stores a picture of a page, counted from 1. The pages of an
// attachment are no pages of the file, so they become figures.
func (b *Builder) PagePicture(page int, bitmap image.Image) {
	b.stopIfEnded()
	if b.depth > 0 {
		b.placeFigure(b.storeFigure(picture.Encode(bitmap)))
	} else {
		b.store(Picture{Picture: picture.Encode(bitmap), Place: Place{Page: page}})
	}
}

// Figure takes a picture file that the document shows at this point. It calls
// load only if pictures are stored. An error is one for the reader to return.
func (b *Builder) Figure(load func() ([]byte, error), crop picture.Crop) error {
	b.stopIfEnded()
	b.account.Figures++
	if b.Pictures == NoPictures {
		return nil
	}
	data, err := load()
	if err != nil {
		return err
	}
	key := figureKey{sha256.Sum256(data), crop}
	number, known := b.account.figureNumbers[key]
	if !known {
		Enforce(len(b.account.figureNumbers)+1, maxPictures, "pictures")
		switch small, err := picture.Figure(b.ctx, data, crop); {
		case err == nil && b.isOwnFigure != nil && !b.isOwnFigure(data):
			b.Unread(UnreadPicture)
		case err == nil:
			number = b.storeFigure(small)
		case !errors.Is(err, picture.ErrIcon):
			b.stopIfEnded()
			b.Unread(UnreadPicture)
		}
		b.account.figureNumbers[key] = number
	}
	if number > 0 {
		b.placeFigure(number)
	}
	return nil
}

// OnlyFigures has [Builder.Figure] store only the picture files that pass a
// test, until undo is called.
func (b *Builder) OnlyFigures(isOwn func(data []byte) bool) (undo func()) {
	b.isOwnFigure = isOwn
	return func() { b.isOwnFigure = nil }
}

func (b *Builder) storeFigure(small picture.Picture) (number int) {
	b.account.lastFigure++
	b.store(Picture{small, b.place, b.account.lastFigure})
	return b.account.lastFigure
}

func (b *Builder) store(p Picture) {
	b.account.Pictures = append(b.account.Pictures, p)
	b.budget.pictureBytes += len(p.PNG)
	Enforce(len(b.account.Pictures), maxPictures, "pictures")
	Enforce(b.budget.pictureBytes>>20, maxPictureBytes>>20, "MiB of pictures")
}

// placeFigure lets out nothing that is held back, so that pictures change no text.
func (b *Builder) placeFigure(number int) {
	if b.bold != nil {
		b.afterBold = append(b.afterBold, number)
	} else {
		b.sink.Block(Block{Kind: Figure, Level: number})
	}
}
