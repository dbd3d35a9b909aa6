package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// ErrCannotRerun reports an entry that lacks what a rerun needs, or that is
// from a tool this release does not have. It says nothing against the entry.
var ErrCannotRerun = errors.New("the call cannot be run again")

// A Repeat is what a recorded call gives when it is run again.
type Repeat struct {
	// JSON is the reply, and Reply its SHA-256, as trail.Call.Reply holds it.
	JSON        []byte
	Reply       image.Digest
	Disclosed   []trail.Disclosure
	DeniedItems []int
}

// Rerun answers a recorded call again, under its own limits, policies and id,
// and records nothing. images holds the indexes of each pin's image, in the
// pins' order. A search is replayed from its receipts instead.
func Rerun(ctx context.Context, entry *trail.Call, images []*tools.Indexes) (Repeat, error) {
	tool, known := tools.Named(entry.Tool)
	if !known || tool.Unrecorded || len(entry.Arguments) == 0 || len(entry.IDs()) != 1 || len(entry.Pins) == 0 || len(images) != len(entry.Pins) {
		return Repeat{}, fmt.Errorf("%w: its tool is unknown, or its arguments, id or pins were not kept", ErrCannotRerun)
	}
	request := tool.New()
	if _, isSearch := request.(*tools.Search); isSearch {
		return Repeat{}, fmt.Errorf("%w: a search is replayed from its receipts", ErrCannotRerun)
	}
	call := &tools.Call{Settings: tools.Settings{Limits: entry.Limits}, Caller: entry.Caller, ID: entry.IDs()[0]}
	if err := json.Unmarshal(entry.Arguments, request); err != nil {
		return Repeat{}, fmt.Errorf("its arguments are malformed: %w", err)
	}
	if min(entry.Limits.MaxExcerptBytes, entry.Limits.MaxReplyBytes) < 1 {
		return Repeat{}, errors.New("its limits are not ones that a config allows")
	}
	if err := request.Check(call.Settings); err != nil {
		return Repeat{}, err
	}
	var pinned []string
	for i, p := range entry.Pins {
		if p.Policy == nil {
			return Repeat{}, fmt.Errorf("%w: the policy of %q is not in the journal", ErrCannotRerun, p.ImageID)
		}
		config := pin.Mount{ID: p.ImageID, SHA256: p.ByteSHA256, StateRoot: p.StateRoot, Principal: p.Principal}
		m := &tools.Mount{Verified: &pin.Verified{Mount: config, Image: images[i].Source(), Policy: p.Policy}, Indexes: images[i]}
		if err := request.Permit(m); err != nil {
			return Repeat{}, err
		}
		call.Mounts, pinned = append(call.Mounts, m), append(pinned, p.ImageID)
	}
	if named := request.Images(); len(named) > 0 && !slices.Equal(named, pinned) {
		return Repeat{}, errors.New("its arguments name other images than its pins do")
	}
	answer, err := run(ctx, call, request)
	if err != nil {
		return Repeat{}, err
	}
	return Repeat{answer.JSON, sha256.Sum256(answer.JSON), call.Disclosed, call.DeniedItems}, nil
}
