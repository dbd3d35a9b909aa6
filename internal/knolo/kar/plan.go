package kar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// A frontier is a role that evidence can have. They are numbered in the order of their names.
type frontier int

const (
	authority frontier = iota
	opposition
	qualification
	support
	temporal
	frontierCount
)

var (
	frontierNames = []string{"F_A", "F_O", "F_Q", "F_S", "F_T"}
	// listedOrder is that of signatures and dossiers.
	listedOrder = []frontier{support, opposition, qualification, temporal, authority}
)

func (f frontier) String() string { return frontierNames[f] }

func (in input) frontier() frontier {
	return frontier(max(slices.Index(frontierNames, in.oneOf(frontierNames...)), 0))
}

// byFrontier returns an object with a member for each frontier.
func byFrontier(value func(frontier) jcs.Value) jcs.Object {
	all := jcs.Object{}
	for f := range frontierCount {
		all[f.String()] = value(f)
	}
	return all
}

// A profile is a way to choose among the sets that pass.
type profile string

const (
	minimumCover   profile = "minimum-cover"
	leastRedundant profile = "minimum-cover-redundancy-v1"
	mostCovered    profile = "exp1-lexicographic"
)

const recomputeProcedure = "member-id-v1"

// A plan says where to start, how far to walk and what must be found. One that
// is invalid has only its first three fields.
type plan struct {
	given   jcs.Raw
	root    image.Digest
	problem string // why it is invalid

	recompute bool // the anchors come from the proposition
	witness   []anchorWitness

	frontierMap  map[string]frontier
	depth        int
	lexical      lexical
	asOf         string
	minAuthority *float64

	nonempty     bool                    // a frontier needs any one object, not its requirements
	requirements [frontierCount][]string // sorted
	required     coverage
	needed       coverage // the least that meets the floors
	cardinality  int
	profile      profile

	bounds bounds
}

// A coverage is a count for each frontier.
type coverage [frontierCount]int

type anchorWitness struct {
	nodeID, queryTerm string
	given             jcs.Raw
}

// lexical names objects that join a frontier without a walk.
type lexical struct {
	frontier frontier
	ids      []string
}

type bounds struct{ anchors, nodes, edges, members, requirements, bindings, visits int }

func readPlan(given jcs.Raw) *plan {
	r := new(reader)
	p := &plan{given: given, root: digestOf(given)}
	in := r.input(given, "plan").only("version", "anchor", "frontierMap", "depth", "cardinalityBound", "coverageMode",
		"requirements", "floors", "profile", "asOf", "minAuthority", "bounds", "lexical")
	in.get("version").between(1, 1)
	p.readAnchor(in.get("anchor"))
	p.frontierMap = readFrontierMap(in.get("frontierMap").object())
	p.depth, p.cardinality = in.get("depth").count(), in.get("cardinalityBound").count()
	p.nonempty = in.get("coverageMode").oneOf("requirements", "nonempty") == "nonempty"
	p.bounds = readBounds(in.get("bounds"))
	p.readChecklist(in.get("requirements").only(frontierNames...), in.get("floors").only(frontierNames...))
	p.profile = profile(in.get("profile").oneOf(string(minimumCover), string(leastRedundant), string(mostCovered)))
	p.asOf = in.get("asOf").date()
	least, extra := in.get("minAuthority"), in.get("lexical")
	least.must(least.Present(), "be null or an integer")
	if !least.IsNull() {
		p.minAuthority = new(float64(least.between(-maxSafeInteger, maxSafeInteger)))
	}
	extra.must(extra.IsNull() || extra.IsObject(), "be null or an object")
	if !extra.IsNull() {
		fields := extra.only("frontier", "evidenceIds")
		p.lexical = lexical{fields.get("frontier").frontier(), listOf(fields.get("evidenceIds"), input.name)}
	}
	if r.flaw != nil {
		return &plan{given: given, root: p.root, problem: r.flaw.Reason}
	}
	return p
}

func (p *plan) readAnchor(in input) {
	if p.recompute = in.object().get("mode").oneOf("supplied", "recompute") == "recompute"; p.recompute {
		in.only("mode", "procedure").get("procedure").oneOf(recomputeProcedure)
		return
	}
	p.witness = listOf(in.only("mode", "witness").get("witness"), func(in input) anchorWitness {
		item := in.only("nodeId", "queryTerm")
		return anchorWitness{item.get("nodeId").name(), optional(item.get("queryTerm"), input.text), in.Raw}
	})
	slices.SortStableFunc(p.witness, func(a, b anchorWitness) int {
		return cmp.Or(jcs.Compare(a.nodeID, b.nodeID), jcs.Compare(a.queryTerm, b.queryTerm))
	})
}

func readFrontierMap(in record) map[string]frontier {
	frontiers := map[string]frontier{}
	for name := range in.Pairs() { // in a fixed order, so that the flaw named is always the same
		in.must(name != "", "have no empty key")
		if _, repeated := frontiers[name]; !repeated {
			frontiers[name] = in.reader.input(in.Fields[name], in.place+"."+clip(name)).frontier()
		}
	}
	return frontiers
}

func readBounds(in input) bounds {
	b := in.only("maxAnchorNodes", "maxClosureNodes", "maxClosureEdges", "maxFrontierEvidence", "maxRequirementsPerFrontier", "maxEvidenceBindings", "maxCoverVisits")
	return bounds{
		anchors: b.get("maxAnchorNodes").count(), nodes: b.get("maxClosureNodes").count(), edges: b.get("maxClosureEdges").count(),
		members: b.get("maxFrontierEvidence").count(), requirements: b.get("maxRequirementsPerFrontier").count(),
		bindings: b.get("maxEvidenceBindings").count(), visits: b.get("maxCoverVisits").count(),
	}
}

func (p *plan) readChecklist(requirements, floors record) {
	for _, f := range listedOrder {
		names := requirements.get(f.String())
		p.requirements[f] = names.nameSet()
		names.must(len(p.requirements[f]) <= p.bounds.requirements, "be no longer than bounds.maxRequirementsPerFrontier")
		if p.required[f] = len(p.requirements[f]); p.nonempty {
			p.required[f] = 1
		}
		p.needed[f] = int((floors.get(f.String()).millionths()*int64(p.required[f]) + million - 1) / million)
	}
}

const million = 1_000_000

// millionths reads a floor. Nothing covers more than is required, so all floors
// above 1 are alike, and a great one is cut down to keep products small.
func (in input) millionths() int64 {
	s, _ := in.Text()
	digits, decimals, pointed := strings.Cut(s, ".")
	whole, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !isDigits(digits) || whole > maxSafeInteger || pointed && (!isDigits(decimals) || len(decimals) > 6) {
		in.must(false, "be a decimal in a string, such as \"1\" or \"0.5\", with at most 6 digits after the point")
		return 0
	}
	fraction, _ := strconv.ParseInt((decimals + "000000")[:6], 10, 64)
	return min(whole, 2)*million + fraction
}

// applies reports whether a binding counts under the plan.
func (p *plan) applies(b *binding) bool {
	return !b.unauthorized && (p.minAuthority == nil || b.authority != nil && *b.authority >= *p.minAuthority) &&
		p.asOf >= b.validFrom && (b.validUntil == "" || p.asOf < b.validUntil)
}

func (p *plan) passes(covered coverage) bool {
	for f, needed := range p.needed {
		if covered[f] < needed {
			return false
		}
	}
	return true
}
