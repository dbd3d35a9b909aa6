package search

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

var (
	// ErrUnsupported reports a plan that this build can neither confirm nor refute.
	ErrUnsupported = errors.New("the plan cannot be replayed by this build")
	// ErrMismatch reports a plan that does not follow from its query and images.
	ErrMismatch = errors.New("the plan does not match")
)

func mismatch(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMismatch, fmt.Sprintf(format, args...))
}

// Replay runs a recorded search again on one of its images. The result has that
// one source, and no merged list. Errors other than ctx's are ErrUnsupported or
// ErrMismatch.
func Replay(ctx context.Context, query string, limit int, plan Plan, self Source) (*Result, error) {
	result, own, err := plan.check(ctx, query, self)
	if err != nil {
		return nil, err
	}
	if limit < 1 {
		return nil, mismatch("its limit is %d", limit)
	}
	if err := result.rank(ctx, limit); err != nil {
		return nil, err
	}
	// Another mount's stop words can only have taken words off the list.
	if slices.ContainsFunc(plan.Unmatched, func(word string) bool { return !slices.Contains(result.UnmatchedTerms, word) }) {
		return nil, mismatch("its unmatched words do not follow from its counts")
	}
	if own.Others == 0 {
		return result, nil
	}
	var others []Hit
	if result.query.rules.variety && result.isOneDocument(result.Own[0], limit) {
		if others, err = result.others(ctx, 0, limit); err != nil {
			return nil, err
		}
	}
	if own.Others < 0 || own.Others > min(len(others), limit-1) {
		return nil, mismatch("it gives %d places to other documents, which the image does not", own.Others)
	}
	result.Own[0] = append(result.Own[0][:limit-own.Others], others[:own.Others]...)
	return result, nil
}

// CheckCounts checks what a whole plan says of another image that was searched.
// Its errors are ErrUnsupported or ErrMismatch.
func CheckCounts(query string, plan Plan, other Source) error {
	_, _, err := plan.check(context.Background(), query, other)
	return err
}

// Confirm compares a whole search, run again, with its recorded plan. The counts
// have passed [CheckCounts], so what remains is what only all the images can tell.
func (result *Result) Confirm(plan Plan) error {
	switch {
	case result.Plan.Relaxed != plan.Relaxed:
		return mismatch("it requires a phrase that no image has")
	case !slices.Equal(result.Plan.Unmatched, plan.Unmatched):
		return mismatch("its unmatched words are %.200q, and the images give %.200q", plan.Unmatched, result.Plan.Unmatched)
	case !slices.EqualFunc(result.Plan.Mounts, plan.Mounts, func(a, b Counts) bool { return a.Others == b.Others }):
		return mismatch("it gives other documents more or fewer places than the merge does")
	}
	return nil
}

// check returns a search of one source that is ready to rank, and the plan's
// counts for that source, if the image bears them out.
func (p *Plan) check(ctx context.Context, query string, source Source) (*Result, Counts, error) {
	if p.Version != source.Index.version {
		return nil, Counts{}, fmt.Errorf("%w: it is from ranker version %d, and the index from version %d", ErrUnsupported, p.Version, source.Index.version)
	}
	q := parseQuery(source.Index.rules, query, p.Alternatives)
	if !slices.Equal(p.Words, q.words) {
		return nil, Counts{}, mismatch("its words are not those of the query")
	}
	if err := p.checkPossible(); err != nil {
		return nil, Counts{}, err
	}
	s := source.Index.read(q)
	result := &Result{Plan: *p, query: q, pool: p.pool(), sources: []*sourceReading{s}}
	found := s.counts(source.ImageID)
	found.Near, found.NearTerms = s.standIn(q, result.pool.counts)
	own, err := p.checkMount(found)
	if err != nil || !p.Relaxed {
		return result, own, err
	}
	if len(q.phrases) == 0 {
		return nil, own, mismatch("it relaxes phrases, and the query has none")
	}
	strict := *result
	strict.Plan.Relaxed = false
	if err := strict.rank(ctx, 1); err != nil {
		return nil, own, err
	}
	if len(strict.Own[0]) > 0 {
		return nil, own, mismatch("it relaxes phrases that mount %q has", source.ImageID)
	}
	return result, own, nil
}

func (p *Plan) checkMount(found Counts) (Counts, error) {
	listed := slices.DeleteFunc(slices.Clone(p.Mounts), func(c Counts) bool { return c.ImageID != found.ImageID })
	if len(listed) != 1 {
		return Counts{}, mismatch("it lists mount %q %d times", found.ImageID, len(listed))
	}
	mount := listed[0]
	if mount.StateRoot != found.StateRoot {
		return mount, mismatch("it has mount %q at %s, and the image is %s", mount.ImageID, mount.StateRoot, found.StateRoot)
	}
	if mount.Chunks != found.Chunks {
		return mount, mismatch("it counts %d chunks in mount %q, and the image has %d", mount.Chunks, mount.ImageID, found.Chunks)
	}
	for i, count := range mount.Counts {
		if count != found.Counts[i] {
			return mount, mismatch("it counts %q in %d chunks of mount %q, and the image has it in %d", p.Words[i], count, mount.ImageID, found.Counts[i])
		}
	}
	if !slices.Equal(mount.Near, found.Near) || !reflect.DeepEqual(mount.NearTerms, found.NearTerms) {
		return mount, mismatch("its near terms are not those of mount %q", mount.ImageID)
	}
	return mount, nil
}
