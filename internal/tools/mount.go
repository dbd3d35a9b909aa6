package tools

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A Mount is a verified mount with the indexes of its image.
type Mount struct {
	*pin.Verified
	*Indexes
}

// Indexes holds what is derived from one image. Each part is built at its first
// use, and only in memory: a cache on disk would be a way round the pin.
type Indexes struct {
	Of *image.Image
	// Index returns the search index, and Catalog the documents.
	Index   func(context.Context) (*search.Index, error)
	Catalog func(context.Context) (*document.Catalog, error)
	library func(context.Context) (*library, error)
	kinds   func() []string
}

// NewIndexes builds nothing yet.
func NewIndexes(img *image.Image) *Indexes {
	x := &Indexes{
		Of:      img,
		Index:   lazily(func() (*search.Index, error) { return search.NewIndex(img) }),
		Catalog: lazily(func() (*document.Catalog, error) { return document.NewCatalog(img), nil }),
		kinds: sync.OnceValue(func() []string {
			// With chunk among them, a policy has a say over an empty image too.
			kinds := map[string]bool{document.ChunkKind: true}
			for i := range img.Len() {
				kinds[img.Object(i).Kind] = true
			}
			return slices.Sorted(maps.Keys(kinds))
		}),
	}
	x.library = lazily(func() (*library, error) {
		catalog, err := x.Catalog(context.Background())
		if err != nil {
			return nil, err
		}
		return newLibrary(img, catalog), nil
	})
	return x
}

// lazily runs build once, in the background, so that a caller can stop waiting
// without wasting the work.
func lazily[T any](build func() (T, error)) func(context.Context) (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	start := sync.OnceFunc(func() {
		go func() {
			defer close(done)
			err = parallel.All(func() (err error) { value, err = build(); return err })
		}()
	})
	return func(ctx context.Context) (none T, _ error) {
		start()
		select {
		case <-done:
			return value, err
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

func (m *Mount) allows(action policy.Action, kind string) bool {
	return m.Policy.Allows(m.Principal, action, kind)
}

func (m *Mount) require(action policy.Action, kind string) error {
	if m.allows(action, kind) {
		return nil
	}
	// The kind may come from the image, so only the operator is told it.
	return fault.New(fault.AccessDenied, "the policy of %q does not let this agent %s this kind of object; if it should, tell the operator", m.ID, action).
		Detail("mount %q: the policy does not let the principal %q %s objects of kind %.80q", m.ID, m.Principal, action, kind)
}

// requireSomeRead refuses a principal that may read nothing here, before any
// look-up could tell it which ids exist.
func (m *Mount) requireSomeRead() error {
	err := m.require(policy.Read, document.ChunkKind)
	if err != nil && slices.ContainsFunc(m.kinds(), func(kind string) bool { return m.allows(policy.Read, kind) }) {
		return nil
	}
	return err
}

func (m *Mount) requireStateRoot(stateRoot string) error {
	if current := m.Image.StateRoot().String(); stateRoot != current {
		return fault.New(fault.StateRootMismatch, "the image %q is now at state root %s, not %.80q; search again, and use the new hits", m.ID, current, stateRoot)
	}
	return nil
}

// readable finds an object by its exact id, and returns its position if the principal may read it.
func (m *Mount) readable(objectID string) (int, error) {
	id, err := image.ParseDigest(objectID)
	i, found := m.Image.Find(id)
	if err != nil || !found {
		return 0, fault.New(fault.NotFound, "the image %q has no object %.80q; use an objectId exactly as a search returned it", m.ID, objectID)
	}
	return i, m.require(policy.Read, m.Image.Object(i).Kind)
}

func notText(o image.Object) error {
	return fault.New(fault.ImageInvalid, "these bytes of %s are not UTF-8 text, so they cannot be returned", o.ID)
}
