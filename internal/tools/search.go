package tools

import (
	"cmp"
	"context"
	"maps"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

var searchTool = &Tool{
	Name: "knolo_search", Title: "Search documents", Action: "Search for",
	Description: "Search the mounted documents; hits come best first, each with an excerpt and its source. " +
		"Matching is by words, not meaning, so with every question also give alternatives: two or three short keyword queries " +
		"in the words that the document would use. Case, accents and word endings do not matter, and not every word must occur. " +
		`Put a phrase in "double quotes" to require it. unmatchedTerms lists the words of query that no document has, ` +
		"and nearTerms what was searched in their place. " +
		"A hit's match is all if it has every word of some phrasing, and else partial: if other words too give only partial hits, the documents may not say. " +
		"For the latest of anything, set newest and compare the hits' dates. A hit with ocr: true was read from a scan, so a digit may be wrong.",
	Input: inputOf[Search](),
	New:   func() Request { return new(Search) }, result: new(SearchResult),
	adapt: describeSubstringSearch,
}

func describeSubstringSearch(t *Tool, s Settings) {
	if s.Ranked {
		return
	}
	t.Description = "Search the mounted documents for chunks that contain every word of the query, in any case, even inside longer words. " +
		"Hits are not ranked, so give one to three distinctive words rather than a question, and drop a word if nothing matches."
	t.Input = object(maps.Clone(t.Input.Properties), t.Input.Required...)
	t.Input.Properties["query"] = stringOf("What to look for.")
	delete(t.Input.Properties, "path")
	delete(t.Input.Properties, "newest")
	delete(t.Input.Properties, "alternatives")
}

// maxAlternatives is how many phrasings a search takes beside its query.
const maxAlternatives = 4

// Search is the request of knolo_search.
type Search struct {
	Query        string   `json:"query" help:"The question, or a few distinctive words."`
	Alternatives []string `json:"alternatives,omitempty" help:"Up to 4 other phrasings: short keyword queries in the words that the document would use."`
	ImageIDs     []string `json:"imageIds,omitempty"`
	Limit        *int     `json:"limit,omitempty" min:"1" help:"The most hits. The server has a maximum, which is also the default."`
	Path         string   `json:"path,omitempty"`
	Newest       bool     `json:"newest,omitempty" help:"Put the newest of the best 100 hits first, by their documents' dates. Those without a date come last."`
	Brief        bool     `json:"brief,omitempty" help:"Give short excerpts and fewer digests, to survey the hits before reading one."`
}

// SearchResult is the result of knolo_search.
type SearchResult struct {
	Version  int             `json:"version"`
	Hits     []SearchHit     `json:"hits"`
	Receipts []SearchReceipt `json:"receipts"`
	// UnmatchedTerms is nil, and left out, for Knolo's substring search.
	UnmatchedTerms []string          `json:"unmatchedTerms,omitzero"`
	NearTerms      []search.NearTerm `json:"nearTerms,omitempty"`
	// Note explains a result that is empty because of its path, or hits that have no text or no date.
	Note string `json:"note,omitempty"`
}

// A SearchHit is an excerpt of a chunk, with all that is needed to cite it. A
// brief one leaves the last four fields to its image's receipt.
type SearchHit struct {
	ImageID  string       `json:"imageId"`
	ObjectID image.Digest `json:"objectId"`
	Kind     string       `json:"kind"`
	Source
	// Date is the document's, and Table the name in SQL of the first table in the excerpt.
	Date    string      `json:"date,omitempty"`
	Table   string      `json:"table,omitempty"`
	Match   entry.Match `json:"match,omitempty"`
	Excerpt string      `json:"excerpt"`
	Start   int         `json:"start"`
	End     int         `json:"end"`
	// AlsoIn names other documents with the same passage, and AlsoInMore says that there are yet more.
	AlsoIn     []OtherPath `json:"alsoIn,omitempty"`
	AlsoInMore bool        `json:"alsoInMore,omitempty"`

	StateRoot  image.Digest `json:"stateRoot,omitzero"`
	PlanRoot   image.Digest `json:"planRoot,omitzero"`
	ResultRoot image.Digest `json:"resultRoot,omitzero"`
	ReceiptID  string       `json:"receiptId,omitempty"`
}

// An OtherPath is a document that has a hit's passage too.
type OtherPath struct {
	ImageID string `json:"imageId,omitempty"` // if it is not the hit's
	Path    string `json:"path"`
}

// A SearchReceipt names the receipt of one image that was searched. A brief
// reply has those of the images with a hit in it, without the last two roots.
type SearchReceipt struct {
	ImageID    string       `json:"imageId"`
	ReceiptID  string       `json:"receiptId"`
	Match      entry.Match  `json:"match"`
	StateRoot  image.Digest `json:"stateRoot"`
	PlanRoot   image.Digest `json:"planRoot,omitzero"`
	ResultRoot image.Digest `json:"resultRoot,omitzero"`
}

func (*SearchResult) isResult() {}

// Tool implements Request.
func (*Search) Tool() *Tool { return searchTool }

// Subject implements Request.
func (r *Search) Subject() string { return r.Query }

// Images implements Request.
func (r *Search) Images() []string { return r.ImageIDs }

// Permit implements Request.
func (*Search) Permit(m *Mount) error { return m.require(policy.Query, document.ChunkKind) }

// Check implements Request.
func (r *Search) Check(s Settings) error {
	r.Query = normalQuery(r.Query, s.MaxQueryBytes)
	err := cmp.Or(checkText("query", r.Query, s.MaxQueryBytes), r.checkAlternatives(s), checkImageIDs(r.ImageIDs), checkAtLeast("limit", r.Limit, 1), checkPrefix(&r.Path))
	switch {
	case err != nil || s.Ranked:
		return err
	case r.Path != "":
		return invalid("this server's search cannot filter by path; leave path out")
	case r.Newest:
		return invalid("this server's search cannot order by date; leave newest out")
	}
	return nil
}

func normalQuery(typed string, maxBytes int) string {
	// NFKC shrinks no text eightfold, so a longer query is refused without the work.
	if typed = text.Squeeze(typed); len(typed) > 8*maxBytes {
		return typed
	}
	return text.Squeeze(analysis.Normalize(typed))
}

// checkAlternatives drops the empty ones, which some clients send for none.
func (r *Search) checkAlternatives(s Settings) error {
	if !s.Ranked {
		return nil
	}
	var kept []string
	for _, typed := range r.Alternatives {
		if typed = normalQuery(typed, s.MaxQueryBytes); typed == "" {
			continue
		}
		if err := checkText("an alternative", typed, s.MaxQueryBytes); err != nil {
			return err
		}
		kept = append(kept, typed)
	}
	if len(kept) > maxAlternatives {
		return invalid("there are %d alternatives, and the limit is %d; keep the best", len(kept), maxAlternatives)
	}
	r.Alternatives = kept
	return nil
}

// Run implements Request.
func (r *Search) Run(ctx context.Context, j *Job) (Result, error) {
	// The request is recorded after this, so its path is the plan's.
	path, err := storedPath(ctx, r.Path, j.Mounts...)
	if err != nil {
		return nil, err
	}
	r.Path = path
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
	result := &SearchResult{Version: 1, Hits: make([]SearchHit, len(shown)), Receipts: []SearchReceipt{}, UnmatchedTerms: found.unmatched, NearTerms: found.near}
	if len(shown) == 0 && r.Path != "" {
		if result.Note, err = j.explainPath(ctx, r.Path); err != nil {
			return nil, err
		}
	}
	for i, m := range j.Mounts {
		own := found.shares[i]
		sealed, err := j.addReceipt(m, r.Query, Encode(own.plan), own.hits, returned[i])
		if err != nil {
			return nil, err
		}
		q := sealed.QueryResult
		proof := SearchReceipt{ImageID: m.ID, ReceiptID: sealed.ReceiptID, Match: own.match, StateRoot: q.StateRoot}
		if !r.Brief {
			proof.PlanRoot, proof.ResultRoot = q.PlanRoot, q.ResultRoot
		}
		if !r.Brief || len(returned[i]) > 0 {
			result.Receipts = append(result.Receipts, proof)
		}
	}
	j.Match = entry.MatchNone
	for i, e := range shown {
		if j.Match != entry.MatchAll {
			j.Match = e.match
		}
		l, err := j.Mounts[e.mount].library(ctx)
		if err != nil {
			return nil, err
		}
		hit := j.showHit(l, e)
		if e.withheld {
			result.Note = "A policy does not let this agent read some of these hits, so they have no text."
		}
		if !r.Brief {
			proof := result.Receipts[e.mount]
			hit.StateRoot, hit.PlanRoot, hit.ResultRoot, hit.ReceiptID = proof.StateRoot, proof.PlanRoot, proof.ResultRoot, proof.ReceiptID
		}
		result.Hits[i] = hit
	}
	// Dated hits come first.
	if r.Newest && len(shown) > 0 && result.Hits[0].Date == "" {
		result.Note = cmp.Or(result.Note, "None of these documents has a date, so the best hits come first, and not the newest. Look for dates in their text.")
	}
	return result, nil
}

// explainPath says why a search under a path found nothing, if the path is the cause.
func (j *Job) explainPath(ctx context.Context, path string) (string, error) {
	docs, err := j.documents(ctx, path)
	if err != nil || len(docs) == 0 {
		return "No image that was searched has that path. Search without it, and take paths from the hits.", err
	}
	if unread := unreadOf(docs[0].Card()).Reason; docs[0].Path == path && unread != "" {
		j.disclosePath(docs[0].mount, path)
		return "That document is unread: " + unread + ".", nil
	}
	return "", nil
}

// showHit discloses an excerpt, and after it the other paths of its passage.
func (j *Job) showHit(l *library, e excerpt) SearchHit {
	m := j.Mounts[e.mount]
	o := m.Image.Object(e.object)
	source := j.sourceOf(o)
	if e.withheld { // these are the chunk's own words too
		source.Heading, source.Columns = "", ""
	}
	j.disclose(m, o, e.start, e.end, source.labels())
	hit := SearchHit{
		ImageID: m.ID, ObjectID: o.ID, Kind: o.Kind, Source: source, Match: e.match,
		Date: l.dateOf(source.Path), Table: l.tableNameAt(o, e.start, e.end),
		Excerpt: string(o.Bytes[e.start:e.end]), Start: e.start, End: e.end, AlsoInMore: e.moreCopies,
	}
	for _, c := range e.copies {
		other := OtherPath{Path: text.Clip(c.Path, MaxNameBytes)}
		if c.Source != e.mount {
			other.ImageID = j.Mounts[c.Source].ID
		}
		j.disclosePath(j.Mounts[c.Source], other.Path)
		hit.AlsoIn = append(hit.AlsoIn, other)
	}
	return hit
}
