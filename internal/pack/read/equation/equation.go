// Package equation writes an equation on one line.
package equation

import (
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// grouped returns a term in brackets, unless it holds together without them.
func grouped(term string) string {
	if strings.ContainsAny(term, "+-−*/=× ") {
		return "(" + term + ")"
	}
	return term
}

// Office returns an equation of Word or PowerPoint on one line, as in (a+b)/2 or x^2.
// It asks isShown of each run, and of each tracked deletion.
func Office(n *xmltree.Node, isShown func(*xmltree.Node) bool) string {
	line := func(n *xmltree.Node) string { return Office(n, isShown) }
	group := func(name string) string { return grouped(line(n.Child(name))) }
	scripts := func() (text string) {
		if below := group("sub"); below != "" {
			text = "_" + below
		}
		if above := group("sup"); above != "" {
			text += "^" + above
		}
		return text
	}
	sign := func(name, usual string) string {
		if given := n.Child(n.Name+"Pr", name); given != nil {
			return given.Attr("val")
		}
		return usual
	}
	if n == nil {
		return ""
	}
	var parts []string
	switch n.Name {
	case "t":
		return n.Text()
	case "r", "del", "moveFrom":
		if !isShown(n) {
			return ""
		}
	case "f":
		return group("num") + "/" + group("den")
	case "sSup", "sSub", "sSubSup":
		return line(n.Child("e")) + scripts()
	case "sPre":
		return scripts() + " " + line(n.Child("e"))
	case "limLow":
		return line(n.Child("e")) + "_" + group("lim") + " "
	case "limUpp":
		return line(n.Child("e")) + "^" + group("lim") + " "
	case "rad":
		return doc.Superscript(line(n.Child("deg"))) + "√" + group("e")
	case "nary":
		return sign("chr", "∫") + scripts() + " " + line(n.Child("e"))
	case "d":
		for e := range n.Each("e") {
			parts = append(parts, line(e))
		}
		return sign("begChr", "(") + doc.JoinWithin(parts, doc.Brief(sign("sepChr", "|"))) + sign("endChr", ")")
	}
	for _, c := range n.Nodes() {
		parts = append(parts, line(c))
	}
	if n.Name == "mr" || n.Name == "m" || n.Name == "eqArr" || n.Name == "func" {
		return doc.OneLine(strings.Join(parts, " "))
	}
	return strings.Join(parts, "")
}

// mathMLSigns gives the signs that stand between the parts of an element.
var mathMLSigns = map[string][]string{
	"mfrac": {"/"}, "msup": {"^"}, "msub": {"_"}, "msubsup": {"_", "^"}, "munder": {"_"}, "munderover": {"_", "^"},
}

// MathML is [Office] for the equations of OpenDocument and HTML.
func MathML(n *xmltree.Node) string {
	switch n.Name {
	case "mi", "mn", "mo", "ms", "mtext":
		return strings.Trim(doc.OneLine(n.Text()), "\u2061\u2062\u2063\u2064") // operators that are not drawn
	case "annotation", "annotation-xml", "mphantom":
		return ""
	}
	var parts []string
	for _, c := range n.Nodes() {
		if c.Name != "" {
			parts = append(parts, MathML(c))
		}
	}
	switch signs := mathMLSigns[n.Name]; {
	case signs != nil && len(parts) == len(signs)+1:
		if n.Name == "mfrac" {
			parts[0] = grouped(parts[0])
		}
		for i, sign := range signs {
			parts[i+1] = sign + grouped(parts[i+1])
		}
	case n.Name == "msqrt":
		return "√" + grouped(strings.Join(parts, ""))
	case n.Name == "mroot" && len(parts) == 2:
		return doc.Superscript(parts[1]) + "√" + grouped(parts[0])
	case n.Name == "mfenced":
		return "(" + strings.Join(parts, ",") + ")"
	case n.Name == "mtable", n.Name == "mtr":
		return strings.Join(parts, " ")
	}
	return strings.Join(parts, "")
}
