package convert

import "strings"

// grouped returns a term in brackets, unless it holds together without them.
func grouped(term string) string {
	if strings.ContainsAny(term, "+-−*/=× ") {
		return "(" + term + ")"
	}
	return term
}

// formula returns an equation of Word or PowerPoint on one line, as in (a+b)/2 or x^2.
func formula(n *node) string {
	group := func(name string) string { return grouped(formula(n.child(name))) }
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
		if given := n.child(n.name+"Pr", name); given != nil {
			return given.attr("val")
		}
		return usual
	}
	if n == nil {
		return ""
	}
	var parts []string
	switch n.name {
	case "t":
		return n.text()
	case "del", "moveFrom":
		return ""
	case "f":
		return group("num") + "/" + group("den")
	case "sSup", "sSub", "sSubSup":
		return formula(n.child("e")) + scripts()
	case "rad":
		return raisedDigits.Replace(formula(n.child("deg"))) + "√" + group("e")
	case "nary":
		return sign("chr", "∫") + scripts() + " " + formula(n.child("e"))
	case "d":
		for e := range n.each("e") {
			parts = append(parts, formula(e))
		}
		return sign("begChr", "(") + joinWithin(parts, brief(sign("sepChr", "|"))) + sign("endChr", ")")
	}
	for _, c := range n.nodes() {
		parts = append(parts, formula(c))
	}
	if n.name == "mr" || n.name == "m" || n.name == "eqArr" || n.name == "func" {
		return oneLine(strings.Join(parts, " "))
	}
	return strings.Join(parts, "")
}

// mathMLSigns gives the signs that stand between the parts of an element.
var mathMLSigns = map[string][]string{
	"mfrac": {"/"}, "msup": {"^"}, "msub": {"_"}, "msubsup": {"_", "^"}, "munder": {"_"}, "munderover": {"_", "^"},
}

// mathML is [formula] for the equations of OpenDocument and HTML.
func mathML(n *node) string {
	switch n.name {
	case "mi", "mn", "mo", "ms", "mtext":
		return strings.Trim(oneLine(n.text()), "\u2061\u2062\u2063\u2064") // operators that are not drawn
	case "annotation", "annotation-xml", "mphantom":
		return ""
	}
	var parts []string
	for _, c := range n.nodes() {
		if c.name != "" {
			parts = append(parts, mathML(c))
		}
	}
	switch signs := mathMLSigns[n.name]; {
	case signs != nil && len(parts) == len(signs)+1:
		if n.name == "mfrac" {
			parts[0] = grouped(parts[0])
		}
		for i, sign := range signs {
			parts[i+1] = sign + grouped(parts[i+1])
		}
	case n.name == "msqrt":
		return "√" + grouped(strings.Join(parts, ""))
	case n.name == "mroot" && len(parts) == 2:
		return raisedDigits.Replace(parts[1]) + "√" + grouped(parts[0])
	case n.name == "mfenced":
		return "(" + strings.Join(parts, ",") + ")"
	case n.name == "mtable", n.name == "mtr":
		return strings.Join(parts, " ")
	}
	return strings.Join(parts, "")
}
