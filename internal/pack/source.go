package pack

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A Source says what to pack.
type Source struct {
	Dir string
	folder.Selection
	Encoding     charset.Encoding
	SpeakerNotes bool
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

	explain bool // whether to keep the text that is left out
}

// SourceOf checks the settings of a recipe. Its errors name each by its flag.
func SourceOf(r recipe.Recipe) (src Source, err error) {
	src = Source{SpeakerNotes: r.SpeakerNotes, AllowSecrets: r.AllowSecrets, Strict: r.Strict}
	src.Withdrawn, src.LastPack = r.Withdrawn, r.LastPack
	if src.Include, err = parseGlobs(r.Include, folder.ParseInclude); err != nil {
		return src, fmt.Errorf("--include: %w", err)
	}
	if src.Exclude, err = parseGlobs(r.Exclude, folder.ParseExclude); err != nil {
		return src, fmt.Errorf("--exclude: %w", err)
	}
	if src.Encoding, err = charset.ParseEncoding(r.Encoding); err != nil {
		return src, fmt.Errorf("--encoding: %w", err)
	}
	if r.BaseURL != "" {
		if src.BaseURL, err = ParseBaseURL(r.BaseURL); err != nil {
			return src, fmt.Errorf("--base-url: %w", err)
		}
	}
	return src, nil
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
