package tools

import (
	"cmp"
	"context"
	"path"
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
		catalog, err := m.catalog(ctx)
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

const (
	maxSuggestions = 3
	// maxComparedBytes keeps the comparison of two paths cheap.
	maxComparedBytes = 200
)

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
		catalog, err := m.catalog(ctx)
		if err != nil {
			return err
		}
		for _, known := range pathsAndFolders(catalog) {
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

// pathsAndFolders returns the documents' paths, and their folders with a final slash.
func pathsAndFolders(catalog *document.Catalog) (known []string) {
	previous := ""
	for _, doc := range catalog.Documents {
		if len(doc.Path) > maxComparedBytes {
			continue
		}
		for i := range len(doc.Path) {
			if folder := doc.Path[:i+1]; doc.Path[i] == '/' && !strings.HasPrefix(previous, folder) {
				known = append(known, folder)
			}
		}
		known, previous = append(known, doc.Path), doc.Path
	}
	return known
}

// pathDistance is small for a slip of the pen, for the right name in the wrong
// folder, and for a document in the folder that was named.
func pathDistance(wanted, known string) int {
	wanted = strings.Trim(text.Clip(wanted, maxComparedBytes), "/")
	if strings.HasPrefix(known, wanted+"/") {
		return 0
	}
	return min(text.Distance(wanted, strings.TrimSuffix(known, "/")), 2+2*text.Distance(stem(wanted), stem(known)))
}

func stem(name string) string {
	name = path.Base(name)
	return strings.TrimSuffix(name, path.Ext(name))
}
