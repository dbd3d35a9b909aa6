package search

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
)

// reservedPlaces is how many places at the end of a list go to other documents
// when one would fill it. The first place is never among them.
const reservedPlaces = 2

// merge makes one list of the sources' own.
func (result *Result) merge(ctx context.Context, limit int) error {
	merged := result.inOrder(slices.Concat(result.Own...))
	result.Merged = merged[:min(len(merged), limit)]
	if !result.isOneDocument(result.Merged, limit) {
		return nil
	}
	source := merged[0].Source
	others, err := result.others(ctx, source, limit)
	if err != nil {
		return err
	}
	// The document's own hits take part so that no copy of them is let in.
	merged = result.inOrder(append(slices.Concat(result.Own...), others...))
	rest := slices.DeleteFunc(merged[limit:], func(h Hit) bool { return h.Source == source && !slices.Contains(others, h) })
	rest = rest[:min(len(rest), reservedPlaces, limit-1)]
	result.Merged = slices.Concat(merged[:limit-len(rest)], rest)
	others = slices.DeleteFunc(others, func(h Hit) bool { return !slices.Contains(rest, h) })
	result.Plan.Mounts[source].Others = len(others)
	result.Own[source] = append(result.Own[source][:limit-len(others)], others...)
	return nil
}

// isOneDocument reports whether hits are a full list from one document.
func (result *Result) isOneDocument(hits []Hit, limit int) bool {
	if limit < 2 || len(hits) < limit {
		return false
	}
	path := result.path(hits[0])
	return path != "" && !slices.ContainsFunc(hits, func(h Hit) bool { return h.Source != hits[0].Source || result.path(h) != path })
}

// others returns a source's best hits outside the document that fills its list.
func (result *Result) others(ctx context.Context, source, limit int) ([]Hit, error) {
	x, full := result.sources[source].index, result.path(result.Own[source][0])
	listed := make(map[int]bool, limit)
	for _, h := range result.Own[source] {
		listed[x.original(result.chunk(h))] = true
	}
	return result.best(ctx, source, reservedPlaces, func(chunk int) bool { return x.paths[chunk] == full || listed[x.original(chunk)] })
}

// inOrder sorts hits, and sets aside in result.twins those that repeat a better
// one from another source.
func (result *Result) inOrder(hits []Hit) []Hit {
	slices.SortFunc(hits, result.compare)
	if len(result.sources) == 1 {
		return hits
	}
	result.twins = make(map[Hit][]Hit)
	best := make(map[[sha256.Size]byte]Hit, len(hits))
	return slices.DeleteFunc(hits, func(h Hit) bool {
		sum := sha256.Sum256(result.sources[h.Source].index.passage(result.chunk(h)))
		first, repeats := best[sum]
		if repeats {
			result.twins[first] = append(result.twins[first], h)
		} else {
			best[sum] = h
		}
		return repeats
	})
}

func (result *Result) compare(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	idA := result.sources[a.Source].index.img.Object(a.Object).ID
	idB := result.sources[b.Source].index.img.Object(b.Object).ID
	return cmp.Or(bytes.Compare(idA[:], idB[:]), cmp.Compare(a.Source, b.Source))
}

func (result *Result) chunk(h Hit) int {
	chunk, _ := slices.BinarySearch(result.sources[h.Source].index.objects, int32(h.Object))
	return chunk
}

func (result *Result) path(h Hit) string {
	return result.sources[h.Source].index.paths[result.chunk(h)]
}
