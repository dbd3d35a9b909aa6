package report

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// maxRetries bounds the questions that a page asks again.
const maxRetries = 2000

// A QuestionKey is the same for questions that differ only in case or punctuation.
type QuestionKey struct{ words, path string }

// A Question is how a call that missed something was last worded.
type Question struct {
	Action, Text string
	// Path is the file or folder that it was held to.
	Path string
	filter.Miss
	// FoundNow says that it no longer misses anything, and FoundElsewhere that it would not without its Path.
	FoundNow, FoundElsewhere bool

	call   entry.Call // only what it takes to ask again
	ranked bool
}

func questionOf(e *trail.Entry, miss filter.Miss) (QuestionKey, Question) {
	q := Question{Action: actionOf(e), Text: subjectOf(e), Path: heldTo(filter.QuestionOf(e)), Miss: labelled(miss)}
	if len(e.Arguments) <= maxArgumentsBytes {
		q.call = entry.Call{Tool: e.Tool, Arguments: json.RawMessage(string(e.Arguments)), Limits: e.Limits, Pins: e.Pins}
		q.ranked = len(e.Receipts) > 0 && entry.RankedPlan(e.Receipts[0]) != nil
	}
	key := QuestionKey{strings.Join(filter.Words(q.Text), " "), q.Path}
	if key.words == "" {
		key.words = q.Text
	}
	return key, q
}

// heldTo returns the path of a search or a grep. That of any other call is its subject.
func heldTo(q filter.Question) string {
	if q.Query == "" && q.Pattern == "" {
		return ""
	}
	return label(q.Path, maxLabelBytes)
}

// retry asks the question of the present images. One that cannot be asked stays as it is.
func (q *Question) retry(ctx context.Context, images *shelf.Shelf) {
	images.Next()
	q.FoundNow = q.isAnswered(ctx, images, q.call.Arguments)
	var arguments map[string]json.RawMessage
	if q.FoundNow || q.Path == "" || json.Unmarshal(q.call.Arguments, &arguments) != nil {
		return
	}
	delete(arguments, "path")
	q.FoundElsewhere = q.isAnswered(ctx, images, tools.Encode(arguments))
}

// isAnswered runs a request as its caller could today. Nothing of the answer leaves but whether it missed.
func (q *Question) isAnswered(ctx context.Context, images *shelf.Shelf, arguments []byte) bool {
	tool, known := tools.Named(q.call.Tool)
	if !known || len(q.call.Pins) == 0 || q.call.Limits.MaxHits < 1 {
		return false
	}
	job, request := &tools.Job{Settings: tools.Settings{Limits: q.call.Limits, Ranked: q.ranked}}, tool.New()
	if json.Unmarshal(arguments, request) != nil || request.Check(job.Settings) != nil {
		return false
	}
	for _, then := range q.call.Pins {
		now, err := images.Present(then.ImageID)
		if now.Principal = then.Principal; err != nil {
			return false
		}
		m, err := images.Mount(now)
		if err != nil || request.Permit(m) != nil {
			return false
		}
		job.Mounts = append(job.Mounts, m)
	}
	for _, id := range request.Images() {
		if q.call.Pin(id) == (entry.Pin{}) {
			return false
		}
	}
	if _, err := job.Answer(ctx, request); err != nil {
		return false
	}
	again := entry.Call{Tool: q.call.Tool, Outcome: entry.OK, Disclosed: job.Disclosed, Receipts: job.Receipts, FailedItems: job.FailedItems, Match: job.Match}
	return len(job.Disclosed) > 0 && !filter.MissOf(&trail.Entry{Call: again}).Any()
}

// labelled returns the miss fit for a page.
func labelled(m filter.Miss) filter.Miss {
	words := make([]string, min(len(m.Unmatched), maxNames))
	for i := range words {
		words[i] = label(m.Unmatched[i], maxNameBytes)
	}
	m.Unmatched = words
	return m
}
