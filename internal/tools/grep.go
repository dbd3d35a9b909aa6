package tools

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/grep"
	"github.com/knolomcp/knolo-mcp/policy"
)

var grepTool = &Tool{
	Name: "knolo_grep", Title: "Find lines", Action: "Find the pattern", OptIn: "grep",
	Description: "Find every line that holds some exact text, such as a name, number or identifier, in order of path and line. " +
		"Unlike knolo_search it does not rank or vary words.",
	Input: inputOf[Grep](),
	New:   func() Request { return new(Grep) }, result: new(GrepResult),
}

const (
	defaultGrepLimit = 50
	maxGrepLimit     = 200
	// maxLineBytes is how much of a long line is shown, around its match.
	maxLineBytes = 400
)

// Grep is the request of knolo_grep.
type Grep struct {
	Pattern       string   `json:"pattern" help:"Literal text within one line, or with regex an RE2 pattern."`
	Regex         bool     `json:"regex,omitempty" help:"Read pattern as a regular expression; by default false."`
	CaseSensitive bool     `json:"caseSensitive,omitempty" help:"By default false."`
	ImageIDs      []string `json:"imageIds,omitempty"`
	Path          string   `json:"path,omitempty"`
	Limit         *int     `json:"limit,omitempty" min:"1" help:"The most lines; by default 50, at most 200."`
	Cursor        string   `json:"cursor,omitempty"`

	compiled *grep.Pattern
}

// GrepResult is the result of knolo_grep.
type GrepResult struct {
	Matches []GrepMatch `json:"matches"`
	Page
}

// A GrepMatch is a line that matched. Where its number is not known, the
// chunk's locator stands in, or else its heading.
type GrepMatch struct {
	ImageID  string       `json:"imageId"`
	Path     string       `json:"path,omitempty"`
	Line     int          `json:"line,omitempty"`
	Locator  string       `json:"locator,omitempty"`
	Heading  string       `json:"heading,omitempty"`
	Text     string       `json:"text"`
	ObjectID image.Digest `json:"objectId"`
	Media
}

// Tool implements Request.
func (*Grep) Tool() *Tool { return grepTool }

// Subject implements Request.
func (r *Grep) Subject() string { return r.Pattern }

// Images implements Request.
func (r *Grep) Images() []string { return r.ImageIDs }

// Permit implements Request.
func (*Grep) Permit(m *Mount) error {
	return cmp.Or(m.require(policy.Query, document.ChunkKind), m.require(policy.Read, document.ChunkKind))
}

// Check implements Request.
func (r *Grep) Check(s Settings) error {
	err := cmp.Or(checkText("pattern", r.Pattern, s.MaxQueryBytes), checkImageIDs(r.ImageIDs), checkPrefix(&r.Path),
		checkAtLeast("limit", r.Limit, 1), checkOptionalName("cursor", r.Cursor))
	if err != nil {
		return err
	}
	if r.compiled, err = grep.Compile(r.Pattern, r.Regex, r.CaseSensitive); err != nil {
		return invalid("the pattern is not valid: %s; a regex is RE2, without look-around or back-references", text.Clip(err.Error(), 200))
	}
	return nil
}

// Run implements Request. A position's item is a stretch, and its offset is
// where a line starts in it.
func (r *Grep) Run(ctx context.Context, j *Job) (Result, error) {
	question := *r
	question.Limit, question.Cursor = nil, ""
	pages, from, err := j.newPager(r.Cursor, Encode(question))
	if err != nil {
		return nil, err
	}
	pages.nameOnlyWhatIsUsed()
	prefix, err := storedPath(ctx, r.Path, j.Mounts...)
	if err != nil {
		return nil, err
	}
	stretches, err := j.stretchesUnder(ctx, prefix)
	if err != nil {
		return nil, err
	}
	limit := min(valueOr(r.Limit, defaultGrepLimit), maxGrepLimit)
	lines, err := r.scan(ctx, stretches, from, limit+1, min(maxLineBytes, j.MaxReplyBytes/10))
	if err != nil {
		return nil, err
	}
	j.Match = entry.MatchAll
	if len(lines) == 0 {
		j.Match = entry.MatchNone
	}
	result := &GrepResult{Matches: []GrepMatch{}}
	pages.begin(result, &result.Page, j.readID())
	for i, line := range lines {
		s := stretches[line.at.item]
		match := s.describe(j, line)
		if i == limit || !pages.takeFrom(s.mount, sizeOf(match)) {
			return result, pages.stopAt(line.at)
		}
		result.Matches = append(result.Matches, match)
		for o, span := range s.parts(line.start, line.start+len(line.shown)) {
			labels := noLabels
			if o.ID == match.ObjectID {
				labels = Source{Heading: match.Heading, Locator: match.Locator}.labels()
			}
			j.disclose(s.mount, o, span[0], span[1], labels)
		}
	}
	return result, pages.finish()
}

// A matchedLine is a line of a stretch. Offsets are the stretch's.
type matchedLine struct {
	at           position
	match, start int
	shown        string
}

// scan returns at least the first want matches from a position on, if there are
// as many. It takes the stretches in waves, each on all cores, so that a common
// pattern stops early.
func (r *Grep) scan(ctx context.Context, stretches []stretch, from position, want, width int) (lines []matchedLine, err error) {
	const perTask = 256
	tasks := 4 * runtime.GOMAXPROCS(0)
	for wave := from.item; wave < len(stretches) && len(lines) < want; wave += tasks * perTask {
		found := make([][]matchedLine, tasks)
		err = parallel.For(tasks, func(task int) error {
			scanner, first := r.compiled.Scanner(), wave+task*perTask
			for i := first; i < min(first+perTask, len(stretches)) && len(found[task]) < want; i++ {
				content := stretches[i].text()
				err := scanner.Scan(ctx, content, func(m grep.Match) bool {
					start, end := window(content, m, width)
					if (i > from.item || m.LineStart >= from.offset) && utf8.Valid(content[start:end]) {
						found[task] = append(found[task], matchedLine{position{item: i, offset: m.LineStart}, m.Start, start, string(content[start:end])})
					}
					return len(found[task]) < want
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		lines = append(lines, slices.Concat(found...)...)
	}
	return lines, nil
}

// window returns the line, or if it is longer than width the part around the match.
func window(content []byte, m grep.Match, width int) (start, end int) {
	lead := max(width-(m.End-m.Start), 0) / 2
	start = max(m.LineStart, min(m.Start-lead, m.LineEnd-width))
	return text.Narrow(content, start, min(start+width, m.LineEnd))
}

func (s stretch) describe(j *Job, line matchedLine) GrepMatch {
	match := GrepMatch{ImageID: s.mount.ID, Text: line.shown}
	for o, span := range s.parts(line.match, line.match) {
		source := j.sourceOf(o)
		match.Path, match.ObjectID, match.Media = source.Path, o.ID, source.Media
		if match.Line = document.LinesOf(o, span[0], span[0]).First; match.Line == 0 {
			match.Locator = source.Locator
		}
		if match.Line == 0 && match.Locator == "" {
			match.Heading = source.Heading
		}
	}
	return match
}
