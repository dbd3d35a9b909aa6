package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

var viewTool = &Tool{
	Name: "knolo_view", Title: "Look at a page or figure", Action: "Look at", OptIn: "view",
	Description: "Look at a picture of a page, or at a figure: a chart, a diagram or a scan that the text does not convey. " +
		"Use it where a hit or a passage says picture: true. Give one of its figures if it lists any, and else its page. " +
		"Check a number that matters here if its text says ocr: true.",
	Input: inputOf[View](),
	New:   func() Request { return new(View) },
}

// maxPictureBytes keeps a reply, in base64, under the 1 MB that every client takes.
const maxPictureBytes = 700 << 10

var pngSignature = []byte("\x89PNG\r\n\x1a\n")

// View is the request of knolo_view.
type View struct {
	ImageID string `json:"imageId,omitempty"`
	Path    string `json:"path" help:"The document's path."`
	Page    *int   `json:"page,omitempty" min:"1" help:"The page or slide, from 1. A file with one picture needs neither this nor figure."`
	Figure  *int   `json:"figure,omitempty" min:"1" help:"A number from the figures of a hit or a passage."`
}

// ViewResult is the result of knolo_view. An agent gets it as its Caption and its PNG.
type ViewResult struct {
	ImageID   string       `json:"imageId"`
	Path      string       `json:"path"`
	Locator   string       `json:"locator,omitempty"`
	Figure    int          `json:"figure,omitempty"`
	ObjectID  image.Digest `json:"objectId"`
	StateRoot image.Digest `json:"stateRoot"`
	ReceiptID string       `json:"receiptId"`
	MIMEType  string       `json:"mimeType"`
	PNG       []byte       `json:"data"`
}

func (*ViewResult) isResult() {}

// Caption says in one line what the picture is, as a citation does, and names its record.
func (r *ViewResult) Caption() string {
	place := r.Path
	if r.Locator != "" {
		place += ", " + r.Locator
	}
	if r.Figure > 0 {
		place += fmt.Sprintf(", figure %d", r.Figure)
	}
	return text.Squeeze(fmt.Sprintf("%s (%s@%.12s), receiptId %s", place, r.ImageID, r.StateRoot.Hex(), r.ReceiptID))
}

// Tool implements Request.
func (*View) Tool() *Tool { return viewTool }

// Subject implements Request.
func (r *View) Subject() string {
	switch {
	case r.Figure != nil:
		return fmt.Sprintf("%s, figure %d", r.Path, *r.Figure)
	case r.Page != nil:
		return fmt.Sprintf("%s, page %d", r.Path, *r.Page)
	}
	return r.Path
}

// Images implements Request.
func (r *View) Images() []string { return []string{r.ImageID} }

func (r *View) imageIDs() []*string { return []*string{&r.ImageID} }

// Permit implements Request. A picture of a page shows its text, so a rule that denies the text denies it too.
func (*View) Permit(m *Mount) error {
	if m.Policy.Denies(m.Principal, policy.Read, document.ChunkKind) {
		return m.require(policy.Read, document.ChunkKind)
	}
	return m.require(policy.Read, document.PictureKind)
}

// Check implements Request.
func (r *View) Check(Settings) error {
	return cmp.Or(checkImageID("imageId", r.ImageID), checkName("path", r.Path), checkAtLeast("page", r.Page, 1), checkAtLeast("figure", r.Figure, 1))
}

// Run implements Request. The bytes go out as they are stored, and are never decoded.
func (r *View) Run(ctx context.Context, j *Job) (Result, error) {
	m := j.Mounts[0]
	l, err := m.library(ctx)
	if err != nil {
		return nil, err
	}
	path, err := storedPath(ctx, r.Path, m)
	if err != nil {
		return nil, err
	}
	pictures := l.pictures()[path]
	if _, isDocument := l.catalog.Find(path); !isDocument && len(pictures) == 0 {
		return nil, j.unknownPath(ctx, r.Path, m)
	}
	i := slices.IndexFunc(pictures, r.wants)
	if namesNone := r.Page == nil && r.Figure == nil; i < 0 || namesNone && len(pictures) > 1 {
		return nil, j.unknownPicture(m, path, pictures)
	}
	picture, o := pictures[i], m.Image.Object(pictures[i].object)
	if !bytes.HasPrefix(o.Bytes, pngSignature) || len(o.Bytes) > maxPictureBytes {
		return nil, fault.New(fault.ImageInvalid, "this picture is no PNG of at most %d KiB, so it cannot be returned", maxPictureBytes>>10)
	}
	locator := text.Clip(picture.Locator, maxLabelBytes)
	j.disclose(m, o, 0, len(o.Bytes), document.Source{Locator: locator})
	j.Disclosed[len(j.Disclosed)-1].Picture = true
	return &ViewResult{
		ImageID: m.ID, Path: path, Locator: locator, Figure: picture.Figure, ObjectID: o.ID,
		StateRoot: m.Image.StateRoot(), ReceiptID: j.readID(), MIMEType: document.PictureType, PNG: o.Bytes,
	}, nil
}

// wants takes a slide's number for its figures, since only a PDF's page has a picture of its own.
func (r *View) wants(p storedPicture) bool {
	switch {
	case r.Figure != nil:
		return p.Figure == *r.Figure
	case r.Page != nil:
		return *r.Page == cmp.Or(p.Page, document.ParsePlace(p.Locator).First)
	}
	return true
}

// unknownPicture returns NOT_FOUND with the first pictures that a document does have.
func (j *Job) unknownPicture(m *Mount, path string, pictures []storedPicture) error {
	const maxNamed = 20
	if len(pictures) == 0 {
		return fault.New(fault.NotFound, "%.120q has no pictures; read its text instead", path)
	}
	var names []string
	for _, p := range pictures[:min(len(pictures), maxNamed)] {
		j.disclose(m, m.Image.Object(p.object), 0, 0, noLabels)
		if p.Figure > 0 {
			names = append(names, fmt.Sprint("figure ", p.Figure))
		} else {
			names = append(names, fmt.Sprint("page ", p.Page))
		}
	}
	if more := len(pictures) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return fault.New(fault.NotFound, "name one of the pictures that %.120q has: %s", path, strings.Join(names, ", "))
}

type storedPicture struct {
	document.Picture
	object int
}

// picturesOf returns an image's pictures by path, in reading order.
func picturesOf(img *image.Image) map[string][]storedPicture {
	byPath := map[string][]storedPicture{}
	for i := range img.Len() {
		if p, isPicture := document.PictureOf(img.Object(i)); isPicture {
			byPath[p.Path] = append(byPath[p.Path], storedPicture{p, i})
		}
	}
	for _, pictures := range byPath {
		slices.SortStableFunc(pictures, func(a, b storedPicture) int {
			return cmp.Or(cmp.Compare(a.Figure, b.Figure), cmp.Compare(a.Page, b.Page))
		})
	}
	return byPath
}
