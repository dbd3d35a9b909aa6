package css

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	// farAway is how many pixels before the page's edge put a box out of reach of scrolling.
	farAway = 999
	// faintest is the least opacity at which black on white is seen.
	faintest = 0.06

	pointsPerPixel = 0.75
)

// Unseen tells why the text that is directly in the element cannot be seen, or is nil.
func (s *Style) Unseen() *doc.Reason {
	hasColours := !s.hasEffect && s.ink.known
	switch {
	case s.invisible:
		return doc.Hidden
	case doc.IsTiny(int(math.Round(min(s.size, normalSize) * pointsPerPixel * doc.Point))):
		return doc.Tiny
	case s.indentedAway:
		return doc.OffPage
	case hasColours && s.ink.alpha == 0, s.isHollow:
		return doc.Unpainted
	case hasColours && s.ground.known && doc.IsUnseen(s.ink.over(s.ground).Colour, s.ground.Colour):
		return doc.NoContrast
	}
	return nil
}

// IsShut reports an element that is hidden in a way that a click could undo.
func (s *Style) IsShut(parent *Style) bool {
	return s.Removed != nil || s.invisible && !parent.invisible
}

// Open shows an element that is shut.
func (s *Style) Open() { s.Removed, s.invisible = nil, false }

func isSet(value string) bool { return value != "" && value != "none" && value != "normal" }

func (s *Style) setColours(d *declared) {
	if strings.Contains(d.values[colourScheme], "dark") {
		s.ink, s.ground = paint{}, paint{}
	}
	if ink := d.values[colour]; d.unsure[colour] || isOwn(ink) && ink != "currentcolor" {
		s.ink, _ = parseColour(d.sure(colour))
	}
	lift, _ := s.length(d.values[marginTop])
	s.Adrift = s.Adrift || s.Positioned || lift < 0 || isSet(d.values[transform])
	if fill := d.values[backgroundColour]; d.unsure[backgroundColour] || isOwn(fill) && fill != "initial" {
		own, _ := parseColour(d.sure(backgroundColour))
		if fill == "currentcolor" {
			own = s.ink
		}
		s.ground, s.Paints = own.over(s.ground), !own.known || own.alpha > 0
		s.Adrift = s.Adrift && own.alpha < 1
	}
	if isSet(d.values[backgroundImage]) || d.unsure[backgroundImage] {
		s.ground, s.Paints = paint{}, true
	}
	isBox := strings.HasSuffix(d.values[effect], "-box") // a background's usual clip
	s.hasEffect = s.hasEffect || isSet(d.values[effect]) && !isBox
	isTall := d.values[top] != "" && d.values[bottom] != "" || strings.HasPrefix(d.values[height], "100") || s.isAtLeast(d.values[height], 150)
	s.Backdrop = s.Positioned && s.Paints && isTall
}

func (s *Style) setSVGPaint(d *declared) {
	isNone := func(p property) bool { return d.sure(p) == "none" || d.sure(p) == "transparent" }
	if d.unsure[svgFill] || isOwn(d.values[svgFill]) {
		s.unfilled = isNone(svgFill)
	}
	if d.unsure[svgStroke] || isOwn(d.values[svgStroke]) {
		s.stroked = !isNone(svgStroke)
	}
	s.unfilled = s.unfilled && !isSet(d.values[motion]) // it may be about to be drawn
}

func (s *Style) isAtLeast(value string, least float64) bool {
	length, ok := s.length(value)
	return ok && length >= least
}

func (s *Style) isAtMost(value string, most float64) bool {
	length, ok := s.length(value)
	return ok && length <= most
}

func (s *Style) setSight(d *declared, n *html.Node, scripted bool) {
	if d.unsure[visibility] || isOwn(d.values[visibility]) {
		s.invisible = d.sure(visibility) == "hidden" || d.sure(visibility) == "collapse"
	}
	s.Collapsed = d.sure(visibility) == "collapse"
	inline := isInline(d, n) && !strings.HasPrefix(s.Display, "inline-") && !isSet(d.values[float]) && !s.Positioned
	if indent := d.values[textIndent]; isOwn(indent) && !inline {
		// Text that makes way for a picture says what the picture shows.
		s.indentedAway = s.isAtMost(d.sure(textIndent), -farAway) && !isSet(d.values[backgroundImage])
	}
	// What is about to fade or slide in is seen.
	isArriving := isSet(d.values[motion]) || scripted && isSet(d.values[transform]) && d.values[opacity] != ""
	alpha, hasAlpha := fraction(d.sure(opacity), 1)
	switch {
	case d.sure(display) == "none", d.sure(contentVisibility) == "hidden":
		s.Removed = doc.Hidden
	case isArriving:
	case hasAlpha && alpha < faintest, s.isFilteredAway(d.sure(effect)):
		s.Removed = doc.Unpainted
	case s.isOffPage(d):
		s.Removed = doc.OffPage
	case s.isCutAway(d), !inline && s.hasNoRoom(d, n):
		s.Removed = doc.Clipped
	case !inline:
		s.Removed = s.transformedAway(d.sure(transform))
	}
}

// isFilteredAway reports a filter that leaves nothing of the letters, or blurs them past reading.
func (s *Style) isFilteredAway(filters string) bool {
	return slices.ContainsFunc(split(filters, ' '), func(filter string) bool {
		name, arguments := call(filter)
		if len(arguments) != 1 {
			return false
		}
		alpha, isShare := fraction(arguments[0], 1)
		return name == "opacity" && isShare && alpha < faintest || name == "blur" && s.isAtLeast(arguments[0], s.size/4)
	})
}

// isLid reports a box that fills what it is placed in with a solid colour, and that nothing moves or fades.
func (s *Style) isLid(d *declared) bool {
	if d.sure(position) != "absolute" || s.Removed != nil || s.invisible || slices.Contains(d.unsure[:], true) {
		return false
	}
	spans := func(start, end, size property) bool {
		isAtStart := s.isAtMost(d.values[start], 0)
		return isAtStart && (d.values[size] == "100%" || d.values[size] == "" && s.isAtMost(d.values[end], 0))
	}
	isAltered := slices.ContainsFunc([]property{opacity, transform, motion, effect, clip, clipPath, maxWidth, maxHeight}, func(p property) bool { return isSet(d.values[p]) })
	fill, _ := parseColour(d.values[backgroundColour])
	isOnTop := !strings.HasPrefix(d.values[zIndex], "-")
	return fill.alpha == 1 && isOnTop && !isAltered && spans(top, bottom, height) && spans(left, right, width)
}

func (s *Style) isOffPage(d *declared) bool {
	if s.Positioned || d.values[position] == "relative" {
		isBefore := s.isAtMost(d.sure(left), -farAway) || s.isAtMost(d.sure(top), -farAway)
		// Nothing scrolls to a fixed box, on any side.
		isBeyond := d.values[position] == "fixed" && (s.isAtLeast(d.sure(left), 4*farAway) || s.isAtLeast(d.sure(top), 4*farAway))
		if isBefore || isBeyond || s.isAtLeast(d.sure(right), 4*farAway) {
			return true
		}
	}
	// A padding as wide as the margin only stretches the background.
	isPulled := s.isAtMost(d.sure(marginLeft), -2*farAway) && !s.isAtLeast(d.values[paddingLeft], farAway)
	return isPulled || s.isAtMost(d.sure(marginTop), -4*farAway) && !s.isAtLeast(d.values[paddingTop], farAway)
}

func (s *Style) isCutAway(d *declared) bool {
	if name, edges := call(d.sure(clip)); name == "rect" && len(edges) == 4 && s.Positioned {
		return s.isAtMost(edges[1], 1) || s.isAtMost(edges[2], 1)
	}
	switch name, arguments := call(d.sure(clipPath)); {
	case name == "inset" && len(arguments) > 0:
		var percent [4]float64
		sides(top)(strings.Join(arguments, " "), func(side property, value string) {
			if amount, unit, _ := quantity(value); unit == "%" {
				percent[side-top] = amount
			}
		})
		return percent[0]+percent[2] >= 100 || percent[1]+percent[3] >= 100
	case name == "polygon" && len(arguments) > 0:
		return !slices.ContainsFunc(arguments, func(at string) bool { return strings.Trim(at, "0px% ") != "" })
	case name == "circle" && len(arguments) > 0:
		return s.isAtMost(arguments[0], 0)
	}
	return false
}

// hasNoRoom reports a box of no height or width that cuts off what sticks out of it.
func (s *Style) hasNoRoom(d *declared, n *html.Node) bool {
	if n.Data == "td" || n.Data == "th" || n.Data == "tr" || n.Data == "table" || strings.HasPrefix(s.Display, "table") {
		return false // these grow with their content
	}
	isFlat := func(overflow, size, most property, room ...property) bool {
		cuts := d.sure(overflow) == "hidden" || d.sure(overflow) == "clip"
		hasRoom := func(p property) bool { return d.values[p] != "" && !s.isAtMost(d.sure(p), 1) }
		return cuts && (s.isAtMost(d.sure(size), 1) || s.isAtMost(d.sure(most), 1)) && !slices.ContainsFunc(room, hasRoom)
	}
	mayGrow := s.isItem && d.values[maxWidth] == "" && d.values[maxHeight] == "" && !s.Positioned
	return !mayGrow && (isFlat(overflowY, height, maxHeight, minHeight, paddingTop, paddingBottom) ||
		isFlat(overflowX, width, maxWidth, minWidth, paddingLeft, paddingRight))
}

func (s *Style) transformedAway(transforms string) *doc.Reason {
	for _, one := range split(transforms, ' ') {
		name, arguments := call(one)
		for _, argument := range arguments {
			if scale, unit, ok := quantity(argument); strings.HasPrefix(name, "scale") && ok && unit == "" && max(scale, -scale) < faintest {
				return doc.Tiny
			}
			if strings.HasPrefix(name, "translate") && s.isAtMost(argument, -4*farAway) {
				return doc.OffPage
			}
		}
	}
	return nil
}
