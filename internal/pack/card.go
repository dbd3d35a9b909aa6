package pack

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/media"
)

// identify records the digest and the size of a file's content.
func (d *sourceDocument) identify(content []byte) {
	sum := sha256.Sum256(content)
	d.sha256, d.size = hex.EncodeToString(sum[:]), int64(len(content))
}

// cardOf returns a file's card, but for its title.
func (src Source) cardOf(d *sourceDocument) *document.Card {
	card := &document.Card{
		Path: d.path, Date: d.Date, URL: src.BaseURL.of(d.path, 0), SourceSHA256: d.sha256, SourceBytes: d.size,
		Format: d.format.Name, Converter: d.format.Converter, ConverterVersion: fmt.Sprintf("%d.%d", doc.Version, d.format.Version),
		LeftOut: d.LeftOut, Gaps: d.Gaps, UnreadPages: d.UnreadPages, Warnings: d.Warnings, Settings: d.settings,
	}
	media.Describe(card, &d.Document)
	return card
}

// addCard puts a file's card after its chunks.
func (o *outcome) addCard(card *document.Card) {
	meta, err := card.Encode()
	if err != nil {
		o.problems = append(o.problems, fmt.Sprintf("%s: its card cannot be written, which is a fault in knolo-pack: %v", card.Path, err))
	}
	o.card, o.objects = card, append(o.objects, imagewriter.Object{Kind: document.ChunkKind, Meta: meta})
}

// An Omission tells what one file has that its text in the image lacks.
type Omission struct {
	Path        string         `json:"path"`
	Words       map[string]int `json:"words,omitempty"` // by the reason for leaving them out
	Gaps        map[string]int `json:"gaps,omitempty"`  // what could not be read, by its kind
	UnreadPages []int          `json:"unreadPages,omitempty"`
}
