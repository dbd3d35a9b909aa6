package pack

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A Source says what to pack.
type Source struct {
	Dir string
	folder.Selection
	BaseURL      BaseURL
	AllowSecrets bool
	// Strict stops the run at a document that would be skipped with a warning.
	Strict bool
	Policy *policy.Policy
	// Pinned is the image that is served now, or nil. Reuse says what is taken from it.
	Pinned *image.Image
	Reuse  Reuse
	// Progress, if set, is told of each step, from several goroutines.
	Progress func(format string, args ...any)
}

// SourceOf checks the settings of a recipe. Its errors name each by its flag.
func SourceOf(r recipe.Recipe) (src Source, err error) {
	src = Source{AllowSecrets: r.AllowSecrets, Strict: r.Strict}
	src.Withdrawn, src.LastPack = r.Withdrawn, r.LastPack
	if src.Include, err = parseGlobs(r.Include, folder.ParseInclude); err != nil {
		return src, fmt.Errorf("--include: %w", err)
	}
	if src.Exclude, err = parseGlobs(r.Exclude, folder.ParseExclude); err != nil {
		return src, fmt.Errorf("--exclude: %w", err)
	}
	if src.Reading, err = readingOf(r); err != nil {
		return src, err
	}
	if r.BaseURL != "" {
		if src.BaseURL, err = ParseBaseURL(r.BaseURL); err != nil {
			return src, fmt.Errorf("--base-url: %w", err)
		}
	}
	return src, nil
}

// readingOf looks for no program: only a file that needs one does.
func readingOf(r recipe.Recipe) (options doc.Options, err error) {
	options = doc.Options{SpeakerNotes: r.SpeakerNotes, Patience: maxFileTime}
	if options.Encoding, err = charset.ParseEncoding(r.Encoding); err != nil {
		return options, fmt.Errorf("--encoding: %w", err)
	}
	if options.Pictures, err = doc.ParsePictures(r.Pictures); err != nil {
		return options, fmt.Errorf("--pictures: %w", err)
	}
	if r.OCR != "" {
		if options.OCR, err = ocr.New(r.OCR); err != nil {
			return options, fmt.Errorf("--ocr: %w", err)
		}
	}
	if r.LibreOffice {
		options.LibreOffice = soffice.New()
	}
	return options, nil
}

func parseGlobs(patterns []string, parse func(string) (folder.Glob, error)) (globs []folder.Glob, err error) {
	globs = make([]folder.Glob, len(patterns))
	for i, pattern := range patterns {
		if globs[i], err = parse(pattern); err != nil {
			return nil, err
		}
	}
	return globs, nil
}
