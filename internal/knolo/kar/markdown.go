package kar

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
)

// closingSHA256 is that of the three lines that end every dossier. They are
// Knolo's own prose, so only their digest is kept here.
var closingSHA256 = "be4122f22954c9ffb6d13df748cf580d4e955c9bef612906d34202a33a43f063"

var frontierHeadings = [frontierCount]string{
	support: "SUPPORT", opposition: "OPPOSITION", qualification: "QUALIFICATIONS", temporal: "TEMPORAL/APPLICABILITY", authority: "AUTHORITY",
}

// A rendering is a dossier's text. It is matched line by line, since the text
// that it should be can be far longer than the one that was sent.
type rendering struct {
	*reader
	rest, heading string
	lines         int // in this section
}

func (t *rendering) line(text string) {
	rest, found := strings.CutPrefix(t.rest, text+"\n")
	t.check(found)
	t.rest, t.lines = rest, t.lines+1
}

func (t *rendering) check(ok bool) {
	t.require(ok, "the section %s of dossier.evidenceMarkdown must %s", t.heading, beFresh)
}

// section ends the section before, and begins one.
func (t *rendering) section(heading string) {
	if t.heading != "" {
		if t.lines == 0 {
			t.line("(none)")
		}
		t.line("")
	}
	t.heading = heading
	t.line(heading)
	t.lines = 0
}

func (t *rendering) evidence(o image.Object, frontiers []string) {
	if t.flaw == nil {
		t.line(o.ID.String() + "  source " + sourceOf(o) + "  frontiers " + strings.Join(frontiers, ","))
		t.line(textOf(o))
	}
}

func (e *Evaluation) checkMarkdown(r *reader, markdown string) {
	t, img := &rendering{reader: r, rest: markdown}, e.graph.image
	t.section("PROPOSITION")
	t.line(e.proposition)

	t.section("STATUS")
	t.line(string(e.Status))
	switch e.Status {
	case Satisfied:
		t.line("Evidence requirements satisfied")
	case Unsatisfied:
		t.line("Evidence requirements not satisfied")
	default:
		t.line("Evaluation did not decide evidence requirements: " + string(e.Status))
	}

	t.section("SELECTED EVIDENCE")
	for _, c := range e.choice.set {
		t.evidence(img.Object(c.object), e.closure.served(c.object))
	}
	for _, f := range listedOrder {
		t.section(frontierHeadings[f])
		for _, object := range e.closure.members(f) {
			if slices.ContainsFunc(e.choice.set, func(c candidate) bool { return c.object == object }) {
				t.evidence(img.Object(object), e.closure.served(object))
			} else {
				t.evidence(img.Object(object), []string{f.String()})
			}
		}
	}

	t.section("WHY THESE ITEMS WERE SELECTED")
	for f := range frontierCount {
		for _, c := range e.choice.set {
			if e.closure[f][c.object] != nil {
				t.line(img.Object(c.object).ID.String() + " " + f.String() + " " + e.whyChosen(c.object, f))
			}
		}
	}

	t.section("CERTIFICATE ROOTS")
	for _, root := range e.Roots.named() {
		t.line(root.label + " " + root.digest.String())
	}
	t.line("V5StateRoot " + img.StateRoot().String())

	t.section("HOW TO VERIFY")
	t.check(image.Digest(sha256.Sum256([]byte(t.rest))).Hex() == closingSHA256)
}

func (e *Evaluation) whyChosen(object int, f frontier) string {
	others := newTally(e.plan)
	for _, c := range e.choice.set {
		if c.object != object {
			others.add(c)
		}
	}
	if e.plan.passes(others.covered) {
		return "kept by the profile order; the floors still pass without it"
	}
	if offers := e.closure.offers(object, f); len(offers) > 0 {
		return "required for this set; contributes " + strings.Join(offers, ",")
	}
	return "required for this set"
}
