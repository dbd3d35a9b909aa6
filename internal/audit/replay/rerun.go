package replay

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// canRerun reports whether this build answers as the entry's did, and has all
// that the call needs. An import has neither arguments nor limits.
func (c checker) canRerun() bool {
	_, known := tools.Named(c.Tool)
	sameRules := c.ReplyVersion == release.ReplyVersion && c.Unicode == analysis.UnicodeVersion()
	return known && sameRules && c.ArgumentsCut == nil
}

// rerun has the tool answer again, under the entry's own limits, policies and ids,
// and compares the whole reply by its digest.
func (c checker) rerun(ctx context.Context) ([]byte, error) {
	job, err := c.job()
	if err != nil {
		return nil, err
	}
	tool, _ := tools.Named(c.Tool)
	if tool.Record != tools.ByReply {
		return nil, shelf.Falsef("it is not recorded as a call to %s is", tool.Name)
	}
	answer, err := answerAgain(ctx, job, tool.New(), c.Arguments)
	if fault.CodeOf(err) != "" {
		return nil, shelf.Falsef("the call was answered, but run again it is refused: %w", err)
	} else if err != nil {
		return nil, err
	}
	switch reply := image.Digest(sha256.Sum256(answer.JSON)); {
	case !slices.EqualFunc(job.Receipts, c.Receipts, sameResult):
		return nil, shelf.Falsef("run again, the call has another plan or other hits than its receipts")
	case !slices.Equal(job.DeniedItems(), c.DeniedItems):
		return nil, shelf.Falsef("the policy denies other items than its entry says")
	case !slices.Equal(job.FailedItems, c.FailedItems) || job.Match != c.Match:
		return nil, shelf.Falsef("run again, the call or its items have other outcomes than its entry says")
	case !bytes.Equal(tools.Encode(job.SQL), tools.Encode(c.SQL)):
		return nil, shelf.Falsef("run again, the query reads other tables or gives other rows than its entry holds")
	case !slices.Equal(job.Disclosed, c.Disclosed):
		return nil, shelf.Falsef("run again, the call discloses other objects or ranges than the entry lists")
	case reply != c.Reply:
		return nil, shelf.Falsef("run again, the call's reply has the digest %s, not %s", reply, c.Reply)
	}
	return answer.JSON, nil
}

// sameResult relies on a result's root, which covers its plan, its image and its hits in order.
func sameResult(a, b *receipt.Receipt) bool {
	return a.QueryResult.ResultRoot == b.QueryResult.ResultRoot
}

// job returns what the entry's request ran in.
func (c checker) job() (*tools.Job, error) {
	if min(c.Limits.MaxHits, c.Limits.MaxExcerptBytes, c.Limits.MaxReplyBytes) < 1 {
		return nil, shelf.Falsef("its limits are not ones that a config allows")
	}
	job := &tools.Job{Settings: tools.Settings{Limits: c.Limits}, Caller: c.Caller, ID: c.ReadID}
	for _, r := range c.Receipts {
		_, isEQL := eqlPlanOf(r)
		job.Ranked, job.ReceiptIDs = !isEQL, append(job.ReceiptIDs, r.ReceiptID)
	}
	for _, p := range c.Pins {
		m, err := c.images.Mount(p)
		if err != nil {
			return nil, err
		}
		job.Mounts = append(job.Mounts, m)
	}
	return job, nil
}

// answerAgain takes a request through the steps that the service did.
func answerAgain(ctx context.Context, job *tools.Job, request tools.Request, arguments []byte) (tools.Answer, error) {
	if err := json.Unmarshal(arguments, request); err != nil {
		return tools.Answer{}, shelf.Falsef("its arguments are malformed: %w", err)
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
		return tools.Answer{}, shelf.Falsef("its arguments name other images than its pins do")
	}
	return job.Answer(ctx, request)
}
