package replay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// rerun has the tool answer again, under the entry's own limits, policies, id
// and reply version, and compares the whole reply by its digest.
func (s *Shelf) rerun(ctx context.Context, e *trail.Entry, tool *tools.Tool) ([]byte, error) {
	if tool.Record != tools.ByReply || len(e.Arguments) == 0 || len(e.IDs()) != 1 || len(e.Pins) == 0 {
		return nil, errors.New("the call cannot be run again: its arguments, id or pins were not kept")
	}
	job, err := s.jobOf(e)
	if err != nil {
		return nil, err
	}
	for _, r := range e.Receipts {
		if err := s.query(ctx, e, r); err != nil {
			return nil, err
		}
	}
	answer, err := answerAgain(ctx, job, tool.New(), e.Arguments)
	switch reply := image.Digest(sha256.Sum256(answer.JSON)); {
	case fault.CodeOf(err) != "":
		return nil, mismatchf("the call was answered, but run again it is refused: %w", err)
	case err != nil:
		return nil, err
	case !slices.EqualFunc(job.Receipts, e.Receipts, func(a, b *receipt.Receipt) bool { return a.Query == b.Query }):
		return nil, mismatchf("its receipt is not of the query in its entry's arguments")
	case !slices.Equal(job.DeniedItems, e.DeniedItems):
		return nil, mismatchf("the policy denies other items than its entry says")
	case !slices.Equal(job.Disclosed, e.Disclosed):
		return nil, mismatchf("run again, the call discloses other objects or ranges than the entry lists")
	case reply != e.Reply:
		return nil, mismatchf("run again, the call's reply has the digest %s, not %s", reply, e.Reply)
	}
	return answer.JSON, nil
}

// jobOf returns what the entry's request ran in.
func (s *Shelf) jobOf(e *trail.Entry) (*tools.Job, error) {
	if min(e.Limits.MaxExcerptBytes, e.Limits.MaxReplyBytes) < 1 {
		return nil, mismatchf("its limits are not ones that a config allows")
	}
	job := &tools.Job{Settings: tools.Settings{Limits: e.Limits, Version: cmp.Or(e.ReplyVersion, 1)}, Caller: e.Caller, ID: e.IDs()[0]}
	for _, p := range e.Pins {
		img, err := s.pinned(p)
		if err != nil {
			return nil, err
		}
		rules, err := s.policyOf(p)
		if err != nil {
			return nil, err
		}
		config := pin.Mount{ID: p.ImageID, SHA256: p.ByteSHA256, StateRoot: p.StateRoot, Principal: p.Principal}
		job.Mounts = append(job.Mounts, &tools.Mount{Verified: &pin.Verified{Mount: config, Image: img.Image, Policy: rules}, Indexes: img.indexes})
	}
	return job, nil
}

// answerAgain takes a request through the steps that the service did.
func answerAgain(ctx context.Context, job *tools.Job, request tools.Request, arguments []byte) (tools.Answer, error) {
	if err := json.Unmarshal(arguments, request); err != nil {
		return tools.Answer{}, mismatchf("its arguments are malformed: %w", err)
	}
	err := request.Check(job.Settings)
	for i := 0; err == nil && i < len(job.Mounts); i++ {
		err = request.Permit(job.Mounts[i])
	}
	if err != nil {
		return tools.Answer{}, err
	}
	named := request.Images()
	if len(named) > 0 && !slices.EqualFunc(named, job.Mounts, func(id string, m *tools.Mount) bool { return id == m.ID }) {
		return tools.Answer{}, mismatchf("its arguments name other images than its pins do")
	}
	return job.Answer(ctx, request)
}
