package tools

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// This file is what replies say of a file beside its text. A card's warnings are
// never among it: they are for the author, and say how to change the pack.

// Bounds on a card's or a chunk's facts in a reply.
const (
	maxFactBytes = 80
	maxNumbers   = 50
)

func clipFact(fact string) string { return text.Clip(fact, maxFactBytes) }

// Unread says that a file, or some of its pages, has no text in the image.
type Unread struct {
	Reason string `json:"unread,omitempty"`
	// Pages are the first of them, unless the whole file is unread.
	Pages []int `json:"unreadPages,omitempty"`
}

var unreadReasons = map[string]string{
	"password":       "it is locked with a password",
	"no-text":        "no text was found in it",
	"damaged":        "it is damaged",
	"old-format":     "it is in an old format",
	"too-large":      "it is too large",
	"encoding":       "its encoding is not known",
	"program-failed": "its conversion failed",
	"packer-fault":   "its conversion failed",
}

func unreadOf(card *document.Card) Unread {
	if card == nil || card.IsPictureOnly() {
		return Unread{}
	}
	hasScans := false
	for gap := range card.Gaps {
		hasScans = hasScans || strings.Contains(gap, "scan")
	}
	switch pages := card.UnreadPages; {
	case card.Unread == "no-text" && hasScans:
		return Unread{Reason: "it is a scan"}
	case card.Unread != "":
		return Unread{Reason: cmp.Or(unreadReasons[card.Unread], clipFact(card.Unread))}
	case len(pages) > 0:
		reason := fmt.Sprintf("the text of %s could not be read", text.Count(len(pages), "page"))
		if hasScans {
			reason = "it has scans, and " + reason
		}
		return Unread{reason, pages[:min(len(pages), maxNumbers)]}
	}
	return Unread{}
}

// unreadError explains why a document, or one page of it, has no text. It is nil if that has some.
func (j *Job) unreadError(m *Mount, doc *document.Document, page *int) error {
	card := doc.Card()
	var problem string
	switch {
	case card == nil:
		return nil
	case card.IsPictureOnly():
		problem = fmt.Sprintf("%.120q is a picture, and has no text here", doc.Path)
	case len(doc.Chunks) == 0:
		problem = fmt.Sprintf("%.120q exists, but is unread: %s. What it says is not known here", doc.Path, cmp.Or(unreadOf(card).Reason, unreadReasons["no-text"]))
	case page != nil && slices.Contains(card.UnreadPages, *page):
		problem = fmt.Sprintf("page %d of %.120q exists, but is unread: %s. What it says is not known here", *page, doc.Path, unreadOf(card).Reason)
	default:
		return nil
	}
	j.discloseCard(m, doc)
	if card.Pictures > 0 {
		return fault.New(fault.NotFound, "%s; look at it with knolo_view", problem)
	}
	return fault.New(fault.NotFound, "%s; tell the user so", problem)
}

func (j *Job) discloseCard(m *Mount, doc *document.Document) {
	if o, hasCard := doc.CardObject(); hasCard {
		j.disclose(m, o, 0, 0, noLabels)
	}
}

func formatOf(file string, card *document.Card) string {
	if card != nil {
		return card.Format
	}
	return strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
}

// Media says how far text can be trusted, and whether there is more to see.
type Media struct {
	// OCR says that the text was read from pixels, so a digit may be wrong.
	OCR bool `json:"ocr,omitempty"`
	// Picture says that knolo_view has the Figures or, if there are none, the page.
	Picture bool  `json:"picture,omitempty"`
	Figures []int `json:"figures,omitempty"`
}

func mediaOf(o image.Object) Media { return Media{}.with(o) }

// with returns the marks of a text that goes on into another chunk.
func (m Media) with(o image.Object) Media {
	more := document.MediaOf(o)
	figures := slices.Compact(slices.Concat(m.Figures, more.Figures))
	return Media{m.OCR || more.OCR, m.Picture || more.Picture, figures[:min(len(figures), maxNumbers)]}
}
