package tools

import (
	"cmp"
	"context"
	"maps"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

var searchTool = &Tool{
	Name: "knolo_search", Title: "Search documents", Record: ByReceipts,
	Description: "Search the mounted documents; hits come best first, each with an excerpt and its source. " +
		"Give a question or a few distinctive words: case, accents and word endings do not matter, and not every word must occur. " +
		`Put a phrase in "double quotes" to require it. Matching is by words, not meaning, so if the hits miss or ` +
		"unmatchedTerms lists a key word, search again with the terms that the documents would use.",
	Input: object(properties{
		"query":    stringOf("What to look for."),
		"imageIds": imageIDsArgument,
		"limit":    integer(1, "The most hits. The server has a maximum, which is also the default."),
		"path":     prefixArgument,
	}, "query"),
	New: func() Request { return new(Search) }, result: new(SearchResult),
	adapt: describeSubstringSearch,
}

func describeSubstringSearch(t *Tool, s Settings) {
	if s.Ranked {
		return
	}
	t.Description = "Search the mounted documents for chunks that contain every word of the query, in any case, even inside longer words. " +
		"Hits are not ranked, so give one to three distinctive words rather than a question, and drop a word if nothing matches."
	t.Input = object(maps.Clone(t.Input.Properties), t.Input.Required...)
	delete(t.Input.Properties, "path")
}

// Search is the request of knolo_search.
type Search struct {
	Query    string   `json:"query"`
	ImageIDs []string `json:"imageIds,omitempty"`
	Limit    *int     `json:"limit,omitempty"`
	Path     string   `json:"path,omitempty"`
}

// SearchResult is the result of knolo_search.
type SearchResult struct {
	Version  int             `json:"version"`
	Hits     []SearchHit     `json:"hits"`
	Receipts []SearchReceipt `json:"receipts"`
	// UnmatchedTerms is nil, and left out, for Knolo's substring search.
	UnmatchedTerms []string `json:"unmatchedTerms,omitzero"`
	// Note explains a result that is empty because of a mistaken path.
	Note string `json:"note,omitempty"`
}

// A SearchHit is an excerpt of a chunk, with all that is needed to cite it.
type SearchHit struct {
	ImageID  string       `json:"imageId"`
	ObjectID image.Digest `json:"objectId"`
	Kind     string       `json:"kind"`
	Source
	Match      string       `json:"match,omitempty"`
	Excerpt    string       `json:"excerpt"`
	Start      int          `json:"start"`
	End        int          `json:"end"`
	StateRoot  image.Digest `json:"stateRoot"`
	PlanRoot   image.Digest `json:"planRoot"`
	ResultRoot image.Digest `json:"resultRoot"`
	ReceiptID  string       `json:"receiptId"`
}

// A SearchReceipt names the receipt of one image that was searched.
type SearchReceipt struct {
	ImageID    string       `json:"imageId"`
	ReceiptID  string       `json:"receiptId"`
	StateRoot  image.Digest `json:"stateRoot"`
	PlanRoot   image.Digest `json:"planRoot"`
	ResultRoot image.Digest `json:"resultRoot"`
}

func (*SearchResult) isResult() {}

// Tool implements Request.
func (*Search) Tool() *Tool { return searchTool }

// Images implements Request.
func (r *Search) Images() []string { return r.ImageIDs }

// Permit implements Request.
func (*Search) Permit(m *Mount) error { return m.require(policy.Query, document.ChunkKind) }

// Check implements Request.
func (r *Search) Check(s Settings) error {
	// NFKC shrinks no text eightfold, so a longer query is refused without the work.
	if r.Query = text.Squeeze(r.Query); len(r.Query) <= 8*s.MaxQueryBytes {
		r.Query = text.Squeeze(norm.NFKC.String(r.Query))
	}
	err := cmp.Or(checkText("query", r.Query, s.MaxQueryBytes), checkImageIDs(r.ImageIDs), checkAtLeast("limit", r.Limit, 1), checkPrefix(&r.Path))
	if err == nil && r.Path != "" && !s.Ranked {
		return invalid("this server's search cannot filter by path; leave path out")
	}
	return err
}

// A ranking is what either kind of search finds.
type ranking struct {
	plan      eql.Plan
	own       [][]eql.Hit // by mount
	excerpts  []excerpt   // in the order of the reply
	unmatched []string
}

type excerpt struct {
	mount, object, start, end int
	match                     string
}

// Run implements Request.
func (r *Search) Run(ctx context.Context, j *Job) (Result, error) {
	find := r.findSubstrings
	if j.Ranked {
		find = r.findRanked
	}
	found, err := find(ctx, j, min(valueOr(r.Limit, j.MaxHits), j.MaxHits))
	if err != nil {
		return nil, err
	}

	returned := make([][]receipt.Range, len(j.Mounts))
	var shown []excerpt
	for _, e := range found.excerpts {
		if o := j.Mounts[e.mount].Image.Object(e.object); utf8.Valid(o.Bytes[e.start:e.end]) {
			shown = append(shown, e)
			returned[e.mount] = append(returned[e.mount], receipt.Range{ObjectID: o.ID, Start: e.start, End: e.end})
		}
	}
	result := &SearchResult{Version: 1, Hits: make([]SearchHit, len(shown)), UnmatchedTerms: found.unmatched}
	if len(shown) == 0 && r.Path != "" {
		if docs, err := j.documents(ctx, r.Path); err == nil && len(docs) == 0 {
			result.Note = "No document or folder has that path. Search without it, and take paths from the hits."
		}
	}
	plan := Encode(found.plan)
	for i, m := range j.Mounts {
		sealed, err := j.addReceipt(m, r.Query, plan, found.own[i], returned[i])
		if err != nil {
			return nil, err
		}
		q := sealed.QueryResult
		result.Receipts = append(result.Receipts, SearchReceipt{m.ID, sealed.ReceiptID, q.StateRoot, q.PlanRoot, q.ResultRoot})
	}
	for i, e := range shown {
		m, proof := j.Mounts[e.mount], result.Receipts[e.mount]
		o := m.Image.Object(e.object)
		j.disclose(m, o, e.start, e.end)
		result.Hits[i] = SearchHit{
			ImageID: m.ID, ObjectID: o.ID, Kind: o.Kind, Source: sourceOf(o), Match: e.match,
			Excerpt: string(o.Bytes[e.start:e.end]), Start: e.start, End: e.end,
			StateRoot: proof.StateRoot, PlanRoot: proof.PlanRoot, ResultRoot: proof.ResultRoot, ReceiptID: proof.ReceiptID,
		}
	}
	return result, nil
}

func (r *Search) findSubstrings(ctx context.Context, j *Job, limit int) (ranking, error) {
	found := ranking{plan: eql.SearchPlan(r.Query, limit)}
	for i, m := range j.Mounts {
		hits, err := eql.Run(ctx, m.Image, found.plan)
		if err != nil {
			return ranking{}, err
		}
		found.own = append(found.own, hits)
		for _, hit := range hits {
			_, end := text.Narrow(m.Image.Object(hit.Object).Bytes, 0, j.MaxExcerptBytes)
			found.excerpts = append(found.excerpts, excerpt{mount: i, object: hit.Object, end: end})
		}
	}
	return found, nil
}

func (r *Search) findRanked(ctx context.Context, j *Job, limit int) (ranking, error) {
	sources := make([]search.Source, len(j.Mounts))
	for i, m := range j.Mounts {
		index, err := m.Index(ctx, search.Version)
		if err != nil {
			return ranking{}, err
		}
		sources[i] = search.Source{ImageID: m.ID, Index: index}
	}
	result, err := search.Search(ctx, search.Request{Query: r.Query, Path: r.Path, Limit: limit}, sources)
	if err != nil {
		return ranking{}, err
	}
	found := ranking{plan: eql.ChunkPlan(limit), own: make([][]eql.Hit, len(sources)), unmatched: append([]string{}, result.UnmatchedTerms...)}
	found.plan.Ranked = Encode(result.Plan)
	for i, hits := range result.Own {
		for _, hit := range hits {
			found.own[i] = append(found.own[i], eql.Hit{Object: hit.Object})
		}
	}
	for _, hit := range result.Merged {
		e := excerpt{mount: hit.Source, object: hit.Object, match: "partial"}
		if hit.All {
			e.match = "all"
		}
		// A window that follows the query would let query alone walk through a whole chunk.
		if m := j.Mounts[hit.Source]; m.allows(policy.Read, document.ChunkKind) {
			e.start, e.end = result.Excerpt(hit, j.MaxExcerptBytes)
		} else {
			e.start, e.end = text.Narrow(m.Image.Object(hit.Object).Bytes, 0, j.MaxExcerptBytes)
		}
		found.excerpts = append(found.excerpts, e)
	}
	return found, nil
}
