package pack

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

// A Preview is what a pack would make of one file.
type Preview struct {
	Title    string    `json:"title,omitempty"`
	Parts    []Excerpt `json:"parts"`
	LeftOut  []Excerpt `json:"leftOut"`
	Warnings []string  `json:"warnings"`
	// Skipped says why the file gives no document, if it gives none.
	Skipped string `json:"skipped,omitempty"`
}

// An Excerpt is text with its place and, if it is left out, the reason.
type Excerpt struct {
	Place  string `json:"place,omitempty"`
	Reason string `json:"reason,omitempty"`
	Text   string `json:"text"`
}

// Show reads one file as a pack of src would, whatever ignores it, but without
// the attachments that are ignored. One of no known format is read as --include would have it.
func Show(ctx context.Context, file string, src Source) (*Preview, error) {
	src.Reading.Explain = true
	ignores, err := folder.IgnoresBeside(file)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(file)
	d, err := newReader(src).load(ctx, folder.File{Path: name, Source: file, Format: read.FormatFor(name, src.Reading), Ignores: ignores})
	p := &Preview{Parts: []Excerpt{}, LeftOut: []Excerpt{}, Warnings: append([]string{}, d.Warnings...)}
	if skip, skipped := errors.AsType[*doc.SkipError](err); skipped {
		p.Skipped, p.Warnings = skip.Error(), []string{}
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	} else {
		o := src.outcomeOf(d)
		p.Title, p.Warnings = o.card.Title, append(p.Warnings, d.secrets()...)
	}
	for i, warning := range p.Warnings {
		p.Warnings[i] = strings.TrimSuffix(warning, "; knolo-pack show lists it") // this is that list
	}
	for _, part := range d.Parts {
		p.Parts = append(p.Parts, Excerpt{Place: part.String(), Text: string(part.Text)})
	}
	for _, piece := range d.Pieces {
		p.LeftOut = append(p.LeftOut, Excerpt{piece.String(), piece.Reason.Name, piece.Text})
	}
	return p, nil
}
