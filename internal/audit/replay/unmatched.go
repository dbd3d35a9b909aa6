package replay

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
)

// Unmatched returns the words of a recorded search that no chunk had. Only a
// ranked search has any, and most of those need no image.
func (s *Shelf) Unmatched(ctx context.Context, e *trail.Entry) ([]string, error) {
	if len(e.Receipts) == 0 {
		return nil, nil
	}
	r := e.Receipts[0] // all of a search's receipts agree on its words
	var outer struct {
		Ranked *search.Plan `json:"ranked"`
	}
	if err := json.Unmarshal(r.QueryResult.Plan, &outer); err != nil {
		return nil, fmt.Errorf("its plan is unsupported: %w", err)
	}
	if outer.Ranked == nil {
		return nil, nil
	}
	return search.Unmatched(r.Query, *outer.Ranked, func(mount search.Counts) (*search.Index, error) {
		img := s.withStateRoot(mount.StateRoot)
		if img == nil {
			return nil, notFound(e.Pin(mount.ImageID))
		}
		return img.indexes.Index(ctx, outer.Ranked.Version)
	})
}
