package kar

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// This file reads a Cortex trace, and checks it against itself. The order of
// the checks is part of the format, since the first to fail gives the code.

// The codes of a Cortex trace.
const (
	TraceInvalid    Code = "CORTEX_TRACE_INVALID"
	RootMismatch    Code = "CORTEX_ROOT_MISMATCH"
	EvidenceUnbound Code = "CORTEX_EVIDENCE_UNBOUND"
	ReceiptMismatch Code = "CORTEX_RECEIPT_MISMATCH"
	ImageInvalid    Code = "CORTEX_IMAGE_INVALID"
	KARUnbound      Code = "CORTEX_KAR_UNBOUND"
	PolicyInvalid   Code = "CORTEX_POLICY_INVALID"
)

// excerptUnits is the length of an excerpt, in UTF-16 code units.
const excerptUnits = 500

// TraceRoots are the digests that a trace's receipt holds.
type TraceRoots struct {
	Trace    image.Digest `json:"traceRoot,omitzero"`
	Answer   image.Digest `json:"answerRoot,omitzero"`
	Evidence image.Digest `json:"evidenceRoot,omitzero"`
}

type trace struct {
	record
	question      string
	image, policy record
	hitLimit      int
	rounds        []round
	excerpts      []excerpt
	evaluations   []savedEvaluation
	roots         TraceRoots
}

// A round is one search.
type round struct {
	record
	query          string
	hits, selected []string
}

type excerpt struct {
	record
	id, text, sourceDigest, source string
	score                          float64
}

type savedEvaluation struct {
	place, proposition, status, karRoot, evidenceSetRoot, planRoot string
}

func readTrace(r *reader, answer jcs.Raw) *trace {
	r.code = TraceInvalid
	t := &trace{record: r.input(answer, "answer").object()}
	t.get("format").oneOf("knolo-cortex-trace-1")
	t.question = t.get("question").within(4000, t.get("question").name())
	r.code = RootMismatch
	t.get("questionDigest").equal(digestValue(digestOf(jcs.String(t.question))), "be the digest of the question")

	r.code = TraceInvalid
	t.image = t.get("image").object()
	t.image.get("kind").oneOf("v5-image", "v4-pack")
	state := t.image.get("stateRoot")
	state.must(strings.HasPrefix(state.text(), "sha256-"), "start with sha256-")
	optional(t.image.get("commitDigest"), input.text)
	optional(t.image.get("knowledgeRoot"), input.text)

	t.policy = t.get("policy").object()
	maxRounds := t.policy.get("maxRounds").between(1, 8)
	t.hitLimit = int(t.policy.get("maxCandidatesPerRound").between(1, 200))
	maxExcerpts := t.policy.get("maxEvidenceInAnswer").between(1, 32)
	needsCitation := t.policy.get("requireCitations").flag()
	t.policy.get("allowSemanticRerank").flag()
	t.policy.get("allowAbstain").flag()

	rounds := t.get("rounds")
	rounds.must(rounds.holds(1, int(maxRounds)), "be a list of 1 to maxRounds items")
	for in := range rounds.list() {
		t.rounds = append(t.rounds, t.readRound(in))
	}
	t.readExcerpts(t.get("selectedEvidence"), int(maxExcerpts))
	t.readAnswer(t.get("answer"), needsCitation)

	t.evaluations = optional(t.get("karEvaluations"), func(in input) []savedEvaluation { return listOf(in, readSavedEvaluation) })
	receipt := t.get("receipt").members()
	optional(receipt.get("createdAt"), func(in input) string { return in.within(64, in.name()) })

	r.code = RootMismatch
	t.sealTrace()
	receipt.get("evidenceRoot").equal(digestValue(t.roots.Evidence), "be the digest of the selected evidence")
	receipt.get("answerRoot").equal(digestValue(t.roots.Answer), "be the digest of the answer")
	receipt.get("traceRoot").equal(digestValue(t.roots.Trace), "be the digest of the trace")
	return t
}

// holds reports whether the input is a list with least to most items.
func (in input) holds(least, most int) bool {
	n := in.Len()
	return in.IsList() && n >= least && n <= most
}

// among reads a string that must be one of some ids.
func (in input) among(ids []string, what string) string {
	id, ok := in.Text()
	in.must(ok && slices.Contains(ids, id), "be "+what)
	return id
}

func (t *trace) readRound(in input) round {
	r, number := in.reader, int64(len(t.rounds)+1)
	r.code = TraceInvalid
	this := round{record: in.object()}
	this.get("round").between(number, number)
	this.query = this.get("query").text()
	normalized := this.get("normalizedQuery").text()
	this.get("reason").text()
	hits := this.get("lexicalHitIds")
	hits.must(hits.holds(0, t.hitLimit), "be a list of at most maxCandidatesPerRound ids")
	this.hits = listOf(hits, input.text)
	sortDistinct(hits, slices.Clone(this.hits), func(id string) string { return id })
	aHit := func(in input) string { return in.among(this.hits, "one of the round's hits") }

	r.code = EvidenceUnbound
	this.selected = listOf(this.get("selectedIds"), aHit)

	r.code = TraceInvalid
	for in := range this.get("rejected").list() {
		rejected := in.object()
		aHit(rejected.get("id"))
		rejected.get("reason").text()
	}

	r.code = ReceiptMismatch
	receipt := this.get("queryReceipt").object()
	receipt.get("normalizedQuery").equal(jcs.String(normalized), "be the round's normalizedQuery")
	keys := map[string][]string{
		"v5-result": {"planRoot", "resultRoot", "stateRoot"}, "v4-receipt": {"replayHash", "packDigest"}, "host-retriever": {"retrieverRoot"},
	}
	for _, key := range keys[receipt.get("kind").oneOf("v5-result", "v4-receipt", "host-retriever")] {
		receipt.get(key).text()
	}
	return this
}

func (t *trace) readExcerpts(in input, most int) {
	in.reader.code = TraceInvalid
	in.must(in.holds(0, most), "be a list of at most maxEvidenceInAnswer items")
	t.excerpts = listOf(in, func(in input) excerpt {
		item := in.object()
		score, isNumber := item.get("score").Number()
		item.get("score").must(isNumber, "be a number")
		return excerpt{
			record: item, id: item.get("id").text(), text: item.get("excerpt").within(excerptUnits, item.get("excerpt").text()),
			sourceDigest: item.get("sourceDigest").text(), source: optional(item.get("source"), input.text), score: score,
		}
	})
	sortDistinct(in, slices.Clone(t.excerpts), func(x excerpt) string { return x.id })

	in.reader.code = EvidenceUnbound
	for _, x := range t.excerpts {
		x.get("id").must(t.firstToSelect(x.id) >= 0, "be in some round's selectedIds")
	}
}

func (t *trace) firstToSelect(id string) int {
	return slices.IndexFunc(t.rounds, func(r round) bool { return slices.Contains(r.selected, id) })
}

func (t *trace) excerptIDs() (ids []string) {
	for _, x := range t.excerpts {
		ids = append(ids, x.id)
	}
	return ids
}

func (t *trace) readAnswer(in input, needsCitation bool) {
	r, ids := in.reader, t.excerptIDs()
	r.code = TraceInvalid
	answer := in.object()
	answer.get("status").oneOf("ANSWERED", "PARTIAL", "INSUFFICIENT_EVIDENCE")
	prose := answer.get("text").within(8000, answer.get("text").text())
	claims, citations, gaps := answer.get("claims").list(), answer.get("citations").list(), answer.get("gaps").list()

	r.code = EvidenceUnbound
	selected := func(in input) string { return in.among(ids, "an id from selectedEvidence") }
	for in := range claims {
		claim := in.object()
		claim.get("text").text()
		listOf(claim.get("evidenceIds"), selected)
	}
	for in := range citations {
		citation := in.object()
		if i := slices.Index(ids, selected(citation.get("evidenceId"))); i >= 0 {
			citation.get("excerpt").equal(jcs.String(t.excerpts[i].text), "be the whole excerpt of its evidence")
		}
	}

	r.code = TraceInvalid
	for in := range gaps {
		gap := in.object()
		gap.get("subquestion").text()
		gap.get("reason").text()
	}
	if needsCitation && (prose != "" || answer.get("claims").Len() > 0) {
		answer.get("citations").must(answer.get("citations").Len() > 0, "not be empty under requireCitations")
	}
}

func readSavedEvaluation(in input) savedEvaluation {
	item := in.object()
	return savedEvaluation{
		place: in.place, proposition: item.get("proposition").text(), status: item.get("status").text(),
		karRoot: item.get("karRoot").text(), evidenceSetRoot: item.get("evidenceSetRoot").text(), planRoot: item.get("planDigest").text(),
	}
}

// sealTrace computes the roots. They cover only the keys named here.
func (t *trace) sealTrace() {
	t.roots.Evidence = digestOf(jcs.ListOf(t.excerpts, func(x excerpt) jcs.Value {
		item := x.Pick("id", "excerpt", "sourceDigest", "score")
		item["source"] = jcs.String(x.source)
		return item
	}))

	saved := t.get("answer").members()
	answer := saved.Pick("status", "text")
	answer["claims"] = pickEach(saved.get("claims"), "text", "evidenceIds")
	answer["citations"] = pickEach(saved.get("citations"), "evidenceId", "excerpt")
	answer["gaps"] = pickEach(saved.get("gaps"), "subquestion", "reason")
	t.roots.Answer = digestOf(answer)

	whole := t.Pick("format", "questionDigest", "rounds", "karEvaluations", "karPlan")
	if len(t.evaluations) == 0 {
		whole["karEvaluations"] = jcs.Strings(nil)
	}
	whole["image"] = t.image.Pick("kind", "stateRoot", "commitDigest", "knowledgeRoot")
	whole["policy"] = t.policy.Pick("maxRounds", "maxCandidatesPerRound", "maxEvidenceInAnswer", "requireCitations", "allowSemanticRerank", "allowAbstain")
	whole["selectedIds"] = jcs.Strings(t.excerptIDs())
	whole["answerRoot"], whole["evidenceRoot"] = digestValue(t.roots.Answer), digestValue(t.roots.Evidence)
	t.roots.Trace = digestOf(whole)
}

func pickEach(in input, keys ...string) jcs.List {
	return func(yield func(jcs.Value) bool) {
		in.list()(func(item input) bool { return yield(item.Fields().Pick(keys...)) })
	}
}
