package kar

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A TraceCheck is how the replay of a Cortex trace came out.
type TraceCheck struct {
	// Flaw is nil if the trace holds, and only then are the Roots set.
	Flaw  *Flaw
	Roots TraceRoots
	// UsedGraph says that there is a graph, and that the trace has evaluations for it.
	UsedGraph bool
}

// VerifyTrace replays a trace on an image. g is the image's graph, or nil.
// question, unless empty, is what the trace must have been asked. It fails with
// ErrTooManyVisits, or when ctx ends.
func VerifyTrace(ctx context.Context, img *image.Image, g *Graph, answer jcs.Raw, question string) (TraceCheck, error) {
	r := new(reader)
	t := readTrace(r, answer)
	if t.get("karEvaluations").Len() == 0 {
		g = nil
	}
	r.code = RootMismatch
	t.get("question").must(text.Squeeze(cmp.Or(question, t.question)) == t.question, "be the question that was asked, with its white space squeezed")
	t.checkImage(img, g)
	for _, round := range t.rounds {
		if err := round.replay(ctx, img, t.hitLimit); err != nil {
			return TraceCheck{}, err
		}
	}
	t.checkExcerpts(img)
	if err := t.checkEvaluations(ctx, g); err != nil {
		return TraceCheck{}, err
	}
	check := TraceCheck{Flaw: r.flaw, UsedGraph: g != nil}
	if r.flaw == nil {
		check.Roots = t.roots
	}
	return check, nil
}

// checkImage takes the graph only if it is in use.
func (t *trace) checkImage(img *image.Image, g *Graph) {
	t.reader.code = ImageInvalid
	t.image.get("kind").oneOf("v5-image")
	t.image.get("stateRoot").equal(digestValue(img.StateRoot()), "be the mounted image's")
	t.image.get("commitDigest").equal(digestValue(img.CommitDigest()), "be the mounted image's")
	if root := t.image.get("knowledgeRoot"); g != nil {
		root.equal(digestValue(g.knowledgeRoot), "be the mounted image's")
	} else {
		root.must(!root.Present(), "be absent, unless the trace has karEvaluations and the mount has a graph")
	}
	t.reader.code = KARUnbound
	t.get("karEvaluations").must(len(t.evaluations) == 0 || g != nil, "be empty, since the mount has no graph")
}

func (r round) replay(ctx context.Context, img *image.Image, limit int) error {
	if r.reader.flaw != nil {
		return nil
	}
	r.reader.code = PolicyInvalid
	normalized := normalize(r.query)
	if r.get("query").must(normalized != "", "hold a letter, a number or a hyphen"); normalized == "" {
		return nil
	}
	result, err := runSearch(ctx, img, r.query, limit)
	if err != nil {
		return err
	}
	r.reader.code = ReceiptMismatch
	r.get("lexicalHitIds").must(slices.EqualFunc(r.hits, result.Hits, func(id string, hit receipt.Hit) bool { return id == hit.ObjectID.String() }),
		"be what the query finds in the image, in order")
	saved := r.get("queryReceipt")
	saved.sameObject(jcs.Object{
		"kind": jcs.String("v5-result"), "planRoot": digestValue(result.PlanRoot), "resultRoot": digestValue(result.ResultRoot),
		"stateRoot": digestValue(result.StateRoot), "normalizedQuery": jcs.String(normalized),
	})
	// Knolo compares the two as text, in which a repeated key keeps its first place.
	order, seen := []string{"kind", "planRoot", "resultRoot", "stateRoot", "normalizedQuery"}, 0
	for key := range saved.Pairs() {
		place := slices.Index(order, key)
		saved.must(place <= seen, "have its keys in the order kind, planRoot, resultRoot, stateRoot, normalizedQuery")
		seen = max(seen, place+1)
	}
	return nil
}

func normalize(query string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(jcs.WellFormed(query)))
	return text.Squeeze(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '-' {
			return r
		}
		return ' '
	}, text.Lower(bare)))
}

// runSearch runs Knolo's search. Its CBOR has U+FFFD for a lone surrogate.
func runSearch(ctx context.Context, img *image.Image, query string, limit int) (receipt.QueryResult, error) {
	plan := eql.SearchPlan(jcs.WellFormed(query), limit)
	var found []eql.Hit
	var err error
	if utf8.ValidString(query) {
		found, err = eql.Run(ctx, img, plan)
	} else {
		found, err = searchByUnits(ctx, img, query, limit)
	}
	if err != nil {
		return receipt.QueryResult{}, err
	}
	var hits []receipt.Hit
	for _, hit := range found {
		o := img.Object(hit.Object)
		hits = append(hits, receipt.Hit{ObjectID: o.ID, Kind: o.Kind})
	}
	encoded, err := json.Marshal(plan)
	if err != nil {
		return receipt.QueryResult{}, err
	}
	return receipt.NewQueryResult(img.StateRoot(), encoded, hits)
}

// searchByUnits is for a query with a lone surrogate, which to JavaScript
// matches half of a pair. EQL, which works in UTF-8, cannot say that.
func searchByUnits(ctx context.Context, img *image.Image, query string, limit int) (hits []eql.Hit, _ error) {
	terms := sortedSet(strings.Split(text.Fold(query), " "))
	for i := 0; i < img.Len() && len(hits) < limit && ctx.Err() == nil; i++ {
		o := img.Object(i)
		if o.Kind != document.ChunkKind {
			continue
		}
		lowered := string(text.AppendLower(nil, o.Bytes))
		if !slices.ContainsFunc(terms, func(term string) bool { return !jcs.Contains(lowered, term) }) {
			hits = append(hits, eql.Hit{Object: i})
		}
	}
	return hits, ctx.Err()
}

func (t *trace) checkExcerpts(img *image.Image) {
	t.reader.code = EvidenceUnbound
	for _, x := range t.excerpts {
		if t.reader.flaw != nil {
			return
		}
		// Without a flaw so far, the id is a true hit of a round that selected it.
		position, _ := find(img, x.id)
		o, hits := img.Object(position), t.rounds[t.firstToSelect(x.id)].hits
		source, _ := o.Meta.Text("source")
		x.get("excerpt").must(x.text == jcs.Prefix(textOf(o), excerptUnits), "be the start of the object's text")
		x.get("sourceDigest").must(x.sourceDigest == image.Digest(sha256.Sum256(o.Bytes)).String(), "be the SHA-256 of the object's bytes")
		x.get("source").must(x.source == source, "be the object's meta.source")
		x.get("score").must(x.score == float64(len(hits)-slices.Index(hits, x.id)), "follow from its place in the first round that selected it")
	}
}

func (t *trace) checkEvaluations(ctx context.Context, g *Graph) error {
	if t.reader.flaw != nil || len(t.evaluations) == 0 {
		return nil
	}
	t.reader.code = KARUnbound
	given := t.get("karPlan")
	given.must(given.Present(), "come with karEvaluations")
	p, visitsLeft := readPlan(given.Raw), MaxVisits
	for _, saved := range t.evaluations {
		if t.reader.flaw != nil {
			break
		}
		e, err := g.evaluate(ctx, saved.proposition, p, &visitsLeft)
		if err != nil {
			return err
		}
		t.reader.require(saved.status == string(e.Status) && saved.karRoot == e.Roots.KAR.String() &&
			saved.evidenceSetRoot == e.Roots.EvidenceSet.String() && saved.planRoot == e.Roots.Plan.String(),
			"%s must %s", saved.place, beFresh)
	}
	return nil
}
