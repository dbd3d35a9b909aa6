package search

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A Plan is what a receipt keeps of a search, as plan.ranked. With the query and
// the limit, it gives one image's hits again without the other images.
type Plan struct {
	Version int      `json:"version"`
	Unicode string   `json:"unicode"`
	Path    string   `json:"path,omitempty"`
	Relaxed bool     `json:"relaxed"` // no chunk had the phrases, so their words were searched
	Words   []string `json:"words"`
	Mounts  []Counts `json:"mounts"`
}

// Counts are one mount's share in the rarity of the query's words.
type Counts struct {
	ImageID   string       `json:"imageId"`
	StateRoot image.Digest `json:"stateRoot"`
	Chunks    int          `json:"chunks"`
	Counts    []int        `json:"counts"` // for each of the plan's words, the chunks that have it
}

var (
	// ErrUnsupported reports a plan that this build can neither confirm nor refute.
	ErrUnsupported = errors.New("the plan cannot be replayed by this build")
	// ErrMismatch reports a plan that does not follow from its query and images.
	ErrMismatch = errors.New("the plan does not match")
)

// SameUnicode reports whether the plan was made with this build's character
// tables. If not, a replay that gives other hits proves nothing.
func (p *Plan) SameUnicode() bool { return p.Unicode == analysis.UnicodeVersion() }

// Replay runs a recorded search again on one of its images. The result has that
// one source. Errors other than ctx's are ErrUnsupported or ErrMismatch.
func Replay(ctx context.Context, query string, limit int, plan Plan, self Source) (*Result, error) {
	r, err := plan.check(ctx, query, self)
	if err != nil {
		return nil, err
	}
	if limit < 1 {
		return nil, fmt.Errorf("%w: its limit is %d", ErrMismatch, limit)
	}
	result := &Result{Plan: plan, readings: []*reading{r}}
	if err := result.rank(ctx, r.query, limit); err != nil {
		return nil, err
	}
	return result, nil
}

// CheckCounts checks what a plan says of another image that was searched. Its
// errors are ErrUnsupported or ErrMismatch.
func CheckCounts(query string, plan Plan, other Source) error {
	_, err := plan.check(context.Background(), query, other)
	return err
}

// check returns a source's reading of the query, if it bears the plan out.
func (p *Plan) check(ctx context.Context, query string, source Source) (*reading, error) {
	if p.Version != source.Index.version {
		return nil, fmt.Errorf("%w: it is from ranker version %d, and the index from version %d", ErrUnsupported, p.Version, source.Index.version)
	}
	r := source.Index.read(parseQuery(query))
	if !slices.Equal(p.Words, r.words) {
		return nil, mismatch("its words are not those of the query")
	}
	for _, mount := range p.Mounts {
		if !mount.possible(len(p.Words)) {
			return nil, mismatch("its counts for mount %q are those of no image", mount.ImageID)
		}
	}
	if err := p.checkMount(r.counts(source.ImageID)); err != nil {
		return nil, err
	}
	if !p.Relaxed {
		return r, nil
	}
	if len(r.phrases) == 0 {
		return nil, mismatch("it relaxes phrases, and the query has none")
	}
	_, rarities := p.pool()
	r.weigh(rarities, false)
	strict := shortlist{index: r.index, path: p.Path, limit: 1}
	if err := r.rankPhrases(ctx, &strict); err != nil {
		return nil, err
	}
	if len(strict.places) > 0 {
		return nil, mismatch("it relaxes phrases that mount %q has", source.ImageID)
	}
	return r, nil
}

func (p *Plan) checkMount(found Counts) error {
	listed := 0
	for _, mount := range p.Mounts {
		if mount.ImageID != found.ImageID {
			continue
		}
		listed++
		if mount.StateRoot != found.StateRoot {
			return mismatch("it has mount %q at %s, and the image is %s", mount.ImageID, mount.StateRoot, found.StateRoot)
		}
		if mount.Chunks != found.Chunks {
			return mismatch("it counts %d chunks in mount %q, and the image has %d", mount.Chunks, mount.ImageID, found.Chunks)
		}
		for i, count := range mount.Counts {
			if count != found.Counts[i] {
				return mismatch("it counts %q in %d chunks of mount %q, and the image has it in %d",
					p.Words[i], count, mount.ImageID, found.Counts[i])
			}
		}
	}
	if listed != 1 {
		return mismatch("it lists mount %q %d times", found.ImageID, listed)
	}
	return nil
}

func mismatch(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMismatch, fmt.Sprintf(format, args...))
}

func (c *Counts) possible(words int) bool {
	return len(c.Counts) == words && 0 <= c.Chunks && c.Chunks < maxChunks &&
		!slices.ContainsFunc(c.Counts, func(count int) bool { return count < 0 || count > c.Chunks })
}

func (r *reading) counts(imageID string) Counts {
	c := Counts{imageID, r.index.img.StateRoot(), len(r.index.objects), make([]int, len(r.terms))}
	for i, t := range r.terms {
		c.Counts[i] = len(t.list)
	}
	return c
}

// pool returns each word's count and rarity over all the mounts, which puts the
// scores of a small mount and a large one on one scale.
func (p *Plan) pool() (counts, rarities []int64) {
	counts, rarities = make([]int64, len(p.Words)), make([]int64, len(p.Words))
	var chunks int64
	for _, mount := range p.Mounts {
		chunks += int64(mount.Chunks)
		for i, count := range mount.Counts {
			counts[i] += int64(count)
		}
	}
	for i, count := range counts {
		rarities[i] = rarity(count, chunks)
	}
	return counts, rarities
}
