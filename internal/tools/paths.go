package tools

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A located document is a document with its mount.
type located struct {
	mount *Mount
	*document.Document
}

// documentsUnder is documents, except that a prefix that names nothing is NOT_FOUND.
func (j *Job) documentsUnder(ctx context.Context, prefix string) ([]located, error) {
	found, err := j.documents(ctx, prefix)
	if err == nil && len(found) == 0 && prefix != "" {
		return nil, j.unknownPath(ctx, prefix, j.Mounts...)
	}
	return found, err
}

// documents returns those of all the call's mounts under a prefix, by path and then by mount.
func (j *Job) documents(ctx context.Context, prefix string) ([]located, error) {
	var found []located
	for _, m := range j.Mounts {
		catalog, err := m.Catalog(ctx)
		if err != nil {
			return nil, err
		}
		for _, doc := range catalog.Under(prefix) {
			found = append(found, located{m, doc})
		}
	}
	slices.SortStableFunc(found, func(a, b located) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

// storedPath returns a typed path as one of the mounts spells it. One that is
// stored just as it was typed, or not at all, stays as it is.
func storedPath(ctx context.Context, typed string, mounts ...*Mount) (string, error) {
	if typed == "" {
		return typed, nil
	}
	var respelt []string
	for _, m := range mounts {
		catalog, err := m.Catalog(ctx)
		if err != nil || catalog.Has(typed) {
			return typed, err
		}
		if stored, found := catalog.Stored(typed); found {
			respelt = append(respelt, stored)
		}
	}
	return append(respelt, typed)[0], nil
}

const maxSuggestions = 3

type suggestion struct {
	mount    *Mount
	path     string
	distance int
}

// unknownPath returns NOT_FOUND with the nearest paths. Naming paths is listing
// them, so only mounts that the principal may query make suggestions.
func (j *Job) unknownPath(ctx context.Context, wanted string, mounts ...*Mount) error {
	var nearest []suggestion
	problem := "is not the path of a document or folder"
	for _, m := range mounts {
		if !m.allows(policy.Query, document.ChunkKind) {
			continue
		}
		catalog, err := m.Catalog(ctx)
		if err != nil {
			return err
		}
		for _, known := range catalog.Similar(text.Clip(wanted, document.MaxComparedBytes)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if strings.TrimSuffix(wanted, "/")+"/" == known {
				problem = "is a folder, not a document"
			} else {
				nearest = append(nearest, suggestion{m, known, pathDistance(wanted, known)})
			}
		}
	}
	slices.SortStableFunc(nearest, func(a, b suggestion) int { return cmp.Compare(a.distance, b.distance) })
	var quoted []string
	for _, s := range nearest[:min(len(nearest), maxSuggestions)] {
		j.disclosePath(s.mount, s.path)
		quoted = append(quoted, strconv.Quote(s.path))
	}
	advice := "use a path exactly as a search returned it"
	if len(quoted) > 0 {
		advice = "the nearest paths are " + strings.Join(quoted, ", ")
	}
	return fault.New(fault.NotFound, "%.120q %s; %s", wanted, problem, advice)
}

// pathDistance is small for a slip of the pen, for the right name in the wrong
// folder, and for a document in the folder that was named.
func pathDistance(wanted, known string) int {
	wanted = strings.Trim(text.Clip(wanted, document.MaxComparedBytes), "/")
	if strings.HasPrefix(known, wanted+"/") {
		return 0
	}
	return min(text.Distance(wanted, strings.TrimSuffix(known, "/")), 2+2*text.Distance(document.Stem(wanted), document.Stem(known)))
}
