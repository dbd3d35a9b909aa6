// Package service is the one path from a request to its answer, shared by MCP
// and the command line: fresh pins, the agent, the policy, the work, the record,
// and only then the answer.
package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A Via is the way that calls come in.
type Via string

// The ways in.
const (
	ViaMCP Via = "mcp"
	ViaCLI Via = "cli"
)

// A Client is what the calling program says of itself. It is recorded, never trusted.
type Client struct {
	Name, Version string
	// IDs are those that it gives this call, by their keys.
	IDs map[string]string
}

// Bounds on each of those texts, and on the number of ids.
const (
	maxClientBytes = 256
	maxClientIDs   = 8
)

func (c Client) cappedIDs() map[string]string {
	keys := slices.Sorted(maps.Keys(c.IDs))
	capped := map[string]string{}
	for _, key := range keys[:min(len(keys), maxClientIDs)] {
		capped[text.Clip(key, maxClientBytes)] = text.Clip(c.IDs[key], maxClientBytes)
	}
	return capped
}

// maxWork ends a call that nobody cancels, such as a slow regex whose client has gone.
const maxWork = time.Minute

// A Service answers for one agent. It is safe for concurrent use.
type Service struct {
	via      Via
	caller   receipt.Caller // as at start, like the audit folder
	views    *views
	recorder *recorder.Recorder
	patience time.Duration
}

// New returns a Service over a config. It reads no image yet. Messages for the
// operator go to warn.
func New(set *pin.Set, via Via, warn func(string)) (*Service, error) {
	s := &Service{via: via, views: &views{set: set}, patience: maxWork}
	v, err := s.views.current()
	if err != nil {
		return nil, err
	}
	s.caller = receipt.Caller{AgentID: v.Config.AgentID, SessionID: v.Config.SessionID}
	s.recorder = recorder.New(v.Config.AuditDir, warn)
	for _, warning := range v.Config.Warnings {
		warn(warning)
	}
	return s, nil
}

// Start verifies every mount, as a server must before it takes a call, and
// returns the config that it verified.
func (s *Service) Start() (*pin.Config, error) {
	v, err := s.views.current()
	if err != nil {
		return nil, err
	}
	mounts := make([]*tools.Mount, len(v.Config.Mounts))
	err = parallel.For(len(mounts), func(i int) (err error) {
		mounts[i], err = v.load(v.Config.Mounts[i].ID, false)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.recorder.Started(pinsOf(mounts))
	return v.Config, nil
}

// Call answers a request. Nothing from an image leaves, as a result or in an
// error, before its record is on disk.
func (s *Service) Call(ctx context.Context, client Client, request tools.Request) (tools.Answer, error) {
	v, failure := s.views.current()
	if failure == nil {
		if open := v.Config.OpenMounts(); len(open) == 1 {
			tools.UseImage(request, open[0].ID)
		}
		// Bad arguments are refused unrecorded: no image has been looked at.
		if err := request.Check(SettingsOf(v.Config)); err != nil {
			return tools.Answer{}, err
		}
	}
	job := s.newJob(v, client)
	var answer tools.Answer
	if failure == nil {
		answer, failure = s.answer(ctx, v, job, request)
	}
	if err := ctx.Err(); err != nil {
		return tools.Answer{}, err
	}
	if s.views.moved(v, job.Mounts) {
		// The work may have waited on an index while its mount was removed or re-pinned.
		return s.Call(ctx, client, request)
	}
	if request.Tool().Record != tools.Unrecorded {
		if err := s.recorder.Record(ctx, s.recordOf(client, request, job, answer, failure), capsOf(v.Config)); err != nil {
			return tools.Answer{}, err
		}
	}
	return answer, failure
}

func (s *Service) newJob(v *view, client Client) *tools.Job {
	job := &tools.Job{Settings: SettingsOf(v.Config), Caller: s.caller}
	if job.Caller.SessionID == "" {
		job.Caller.SessionID = text.Clip(client.Name, maxClientBytes)
	}
	return job
}

func (s *Service) answer(ctx context.Context, v *view, job *tools.Job, request tools.Request) (tools.Answer, error) {
	if err := admit(v, job, request); err != nil {
		return tools.Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	answer, err := job.Answer(ctx, request)
	if errors.Is(err, context.DeadlineExceeded) {
		return tools.Answer{}, fault.New(fault.QueryInvalid, "the call was stopped after %.0f s; simplify it, or narrow it to one image or path", s.patience.Seconds())
	} else if err != nil {
		return tools.Answer{}, fault.From(err)
	}
	return answer, nil
}

func (s *Service) recordOf(client Client, request tools.Request, job *tools.Job, answer tools.Answer, failure error) *entry.Call {
	call := &entry.Call{
		Caller: job.Caller, Via: string(s.via), ClientVersion: text.Clip(client.Version, maxClientBytes), ClientIDs: client.cappedIDs(),
		Tool: request.Tool().Name, Arguments: tools.Encode(request), Outcome: entry.OK,
		Limits: job.Limits, Pins: pinsOf(job.Mounts), Disclosed: job.Disclosed,
		DeniedItems: job.DeniedItems(), FailedItems: job.FailedItems, Match: job.Match, SQL: job.SQL,
		ReplyVersion: release.ReplyVersion, Unicode: analysis.UnicodeVersion(),
		ReadID: job.ID, Receipts: job.Receipts, Evidence: job.Evidence,
	}
	if failure != nil {
		call.Outcome = string(fault.From(failure).Code)
	} else if request.Tool().Record == tools.ByReply {
		call.Reply = sha256.Sum256(answer.JSON)
	}
	return call
}

func pinsOf(mounts []*tools.Mount) []entry.Pin {
	pins := make([]entry.Pin, len(mounts))
	for i, m := range mounts {
		pins[i] = entry.Pin{
			ImageID: m.ID, ByteSHA256: m.SHA256, StateRoot: m.StateRoot,
			PolicyRoot: m.Policy.Root(), Principal: m.Principal, Policy: m.Policy,
		}
	}
	return pins
}

// SettingsOf returns the parts of a config that shape answers.
func SettingsOf(c *pin.Config) tools.Settings {
	return tools.Settings{
		Limits: entry.Limits{MaxHits: c.MaxHits, MaxExcerptBytes: c.MaxExcerptBytes, MaxQueryBytes: c.MaxQueryBytes, MaxReplyBytes: c.MaxReplyBytes},
		Ranked: c.Search == "ranked",
	}
}

func capsOf(c *pin.Config) recorder.Caps {
	return recorder.Caps{MaxRecords: c.MaxAuditRecords, MaxBytes: c.MaxAuditBytes, MaxJournalBytes: c.MaxJournalBytes}
}
