package document

import (
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// A Dialect says which of a chunk's characters are marks and not text. It is
// the key "dialect" of the chunk's metadata.
type Dialect string

// The dialects.
const (
	// Markdown is as a person wrote it: comments, tags and link targets are markup.
	Markdown Dialect = "markdown"
	// Converted has Markdown's marks for blocks, ~~ and [^1]. Tags in it are text.
	Converted Dialect = "converted"
)

// DialectOf returns a chunk's dialect, or "" if the extension of its path must
// tell, as for a file that is packed as it is written.
func DialectOf(o image.Object) Dialect {
	dialect, _ := o.Meta.Text("dialect")
	return Dialect(dialect)
}

// A Card has the facts of a whole file. It is stored as the metadata of a chunk
// with no bytes, and never holds text that was left out.
type Card struct {
	Path  string `json:"path"`
	Title string `json:"title,omitempty"`
	Date  string `json:"date,omitempty"` // as 2024-03-01, if the file states one
	URL   string `json:"url,omitempty"`
	// SourceSHA256 and SourceBytes are of the file or, in a text format, of its text as UTF-8 with LF.
	SourceSHA256 string `json:"sourceSha256"`
	SourceBytes  int64  `json:"sourceBytes"`
	Format       string `json:"format"`
	// A file with the same digest, converter, version and settings gives the same text.
	Converter        string   `json:"converter"`
	ConverterVersion string   `json:"converterVersion"`
	Settings         []string `json:"settings,omitempty"`
	// Programs are the releases of Tesseract and LibreOffice that made the text.
	// It is kept as it is while the file is unchanged, whatever is installed later.
	Programs []string `json:"programs,omitempty"`
	// OCR says that some of the text was read from pixels.
	OCR bool `json:"ocr,omitempty"`
	// Figures counts figures, and pages that have one or are scans. Pictures counts the pictures stored.
	Figures  int `json:"figures,omitempty"`
	Pictures int `json:"pictures,omitempty"`
	// LeftOut counts words by the reason for which they are not packed.
	LeftOut map[string]int `json:"leftOut,omitempty"`
	// Gaps counts what could not be read by its kind, such as "scan" or "embedded-file".
	Gaps        map[string]int `json:"gaps,omitempty"`
	UnreadPages []int          `json:"unreadPages,omitempty"`
	// Unread is the reason for which the file has no text here, such as "password".
	Unread string `json:"unread,omitempty"`
	// Warnings are for the author, and lack the file's name. An unread file has
	// one, or none if its wording is not the same on every machine.
	Warnings []string `json:"warnings,omitempty"`
}

// cardFormat is the value of the key "card". It rises only if a key changes its meaning.
const cardFormat = 1

// Encode returns the card as an object's metadata.
func (c *Card) Encode() ([]byte, error) {
	text, err := json.Marshal(struct {
		*Card
		CardFormat int `json:"card"`
	}{c, cardFormat})
	if err != nil {
		return nil, err
	}
	return cbor.FromJSON(nil, text)
}

// IsCard reports whether an object is a card.
func IsCard(o image.Object) bool {
	return len(o.Bytes) == 0 && o.Kind == ChunkKind && cbor.Value(o.Meta.CBOR()).Get("card").IsInt()
}

// CardOf returns the card that an object is. A value of the wrong type reads as empty.
func CardOf(o image.Object) (card Card, ok bool) {
	if !IsCard(o) {
		return Card{}, false
	}
	meta := cbor.Value(o.Meta.CBOR())
	text := func(key string) string { return cardText(meta.Get(key)) }
	card = Card{
		Path: text("path"), Title: text("title"), Date: text("date"), URL: text("url"),
		SourceSHA256: text("sourceSha256"), Format: text("format"),
		Converter: text("converter"), ConverterVersion: text("converterVersion"), Settings: cardList(meta.Get("settings"), cardText),
		LeftOut: cardCounts(meta.Get("leftOut")), Gaps: cardCounts(meta.Get("gaps")), UnreadPages: cardList(meta.Get("unreadPages"), cardInt),
		Programs: cardList(meta.Get("programs"), cardText), OCR: cardBool(meta.Get("ocr")),
		Figures: cardInt(meta.Get("figures")), Pictures: cardInt(meta.Get("pictures")),
		Unread: text("unread"), Warnings: cardList(meta.Get("warnings"), cardText),
	}
	card.SourceBytes, _ = meta.Get("sourceBytes").Int()
	return card, true
}

func cardText(v cbor.Value) string {
	text, _ := v.Text()
	return text
}

func cardBool(v cbor.Value) bool {
	yes, _ := v.Bool()
	return yes
}

func cardInt(v cbor.Value) int {
	n, _ := v.Int()
	return int(n)
}

func cardList[T any](v cbor.Value, read func(cbor.Value) T) (list []T) {
	for item := range v.Items() {
		list = append(list, read(item))
	}
	return list
}

func cardCounts(v cbor.Value) map[string]int {
	if !v.IsMap() {
		return nil
	}
	counts := map[string]int{}
	for key, value := range v.Pairs() {
		counts[string(key)] = cardInt(value)
	}
	return counts
}
