package css

import (
	"bytes"
	"strings"
)

// A property is one of those that bear on what a reader sees.
type property uint8

const (
	display property = iota
	visibility
	contentVisibility
	opacity
	colour
	backgroundColour
	backgroundImage
	effect // such as a shadow, which shows text whatever its colour
	colourScheme
	svgFill
	svgStroke
	motion // an animation or a transition
	fontSize
	fontWeight
	fontFamily
	decoration
	verticalAlign
	whiteSpace
	textIndent
	listStyle
	cursor
	content
	position
	zIndex
	float
	transform
	overflowX
	overflowY
	clip
	clipPath
	width
	height
	maxWidth
	maxHeight
	minWidth
	minHeight
	// Each set of four sides is in the order of its shorthand.
	top
	right
	bottom
	left
	marginTop
	marginRight
	marginBottom
	marginLeft
	paddingTop
	paddingRight
	paddingBottom
	paddingLeft
	properties
)

var longhands = map[string]property{
	"display": display, "visibility": visibility, "content-visibility": contentVisibility, "opacity": opacity,
	"color": colour, "-webkit-text-fill-color": colour, "background-color": backgroundColour, "background-image": backgroundImage,
	"text-shadow": effect, "-webkit-text-stroke": effect, "-webkit-text-stroke-width": effect, "mix-blend-mode": effect, "filter": effect,
	"background-clip": effect, "-webkit-background-clip": effect, "color-scheme": colourScheme, "fill": svgFill, "stroke": svgStroke,
	"animation": motion, "animation-name": motion, "transition": motion, "transition-property": motion,
	"font-size": fontSize, "font-weight": fontWeight, "font-family": fontFamily,
	"text-decoration": decoration, "text-decoration-line": decoration, "vertical-align": verticalAlign,
	"white-space": whiteSpace, "text-indent": textIndent, "list-style": listStyle, "list-style-type": listStyle, "content": content, "cursor": cursor,
	"position": position, "z-index": zIndex, "float": float, "transform": transform, "overflow-x": overflowX, "overflow-y": overflowY, "clip": clip, "clip-path": clipPath,
	"width": width, "height": height, "max-width": maxWidth, "max-height": maxHeight, "min-width": minWidth, "min-height": minHeight,
	"top": top, "right": right, "bottom": bottom, "left": left,
	"margin-top": marginTop, "margin-right": marginRight, "margin-left": marginLeft, "margin-inline-start": marginLeft, "margin-inline-end": marginRight,
	"padding-top": paddingTop, "padding-right": paddingRight, "padding-bottom": paddingBottom, "padding-left": paddingLeft,
	"padding-inline-start": paddingLeft, "padding-inline-end": paddingRight,
}

var shorthands = map[string]func(value string, set func(property, string)){
	"inset": sides(top), "margin": sides(marginTop), "padding": sides(paddingTop),
	"margin-inline": ends(marginLeft, marginRight), "padding-inline": ends(paddingLeft, paddingRight), "overflow": ends(overflowX, overflowY),
	"background": setBackground, "font": setFont,
	"scale": func(value string, set func(property, string)) {
		if value != "none" {
			value = "scale(" + value + ")"
		}
		set(transform, value)
	},
	"zoom": func(value string, set func(property, string)) {
		if share, ok := fraction(value, 1); ok && share > 0 && share < faintest {
			set(transform, "scale(0)")
		}
	},
	"mso-hide": func(value string, set func(property, string)) { // Word's and Outlook's hidden text
		if value == "all" {
			set(display, "none")
		}
	},
}

type declaration struct {
	property  property
	important bool
	value     string // in lower case, unless it is content or has variables
}

// A block holds the declarations between a pair of braces.
type block struct {
	declarations []declaration
	variables    map[string]string
}

func (b *block) declare(statement []byte) {
	name, rest, found := bytes.Cut(statement, []byte(":"))
	if !found {
		return
	}
	if name = bytes.TrimSpace(name); bytes.HasPrefix(name, []byte("--")) {
		if b.variables == nil {
			b.variables = map[string]string{}
		}
		b.variables[string(name)], _ = cutImportant(string(rest))
		return
	}
	for i, c := range name {
		if 'A' <= c && c <= 'Z' {
			name[i] += 'a' - 'A'
		}
	}
	longhand, isLonghand := longhands[string(name)]
	expand := shorthands[string(name)]
	if !isLonghand && expand == nil {
		return
	}
	value, important := cutImportant(string(rest))
	if longhand != content && !strings.Contains(value, "var(") {
		value = strings.ToLower(value)
	}
	set := func(p property, value string) {
		b.declarations = append(b.declarations, declaration{p, important, value})
	}
	switch {
	case value == "":
	case isLonghand:
		set(longhand, value)
	default:
		expand(value, set)
	}
}

func cutImportant(value string) (rest string, important bool) {
	if at := strings.LastIndexByte(value, '!'); at >= 0 && strings.EqualFold(strings.TrimSpace(value[at+1:]), "important") {
		return strings.TrimSpace(value[:at]), true
	}
	return strings.TrimSpace(value), false
}

func sides(first property) func(string, func(property, string)) {
	return func(value string, set func(property, string)) {
		values := split(value, ' ')
		for side := range 4 {
			if side == len(values) { // a missing side is as the one across from it
				values = append(values, values[max(side-2, 0)])
			}
			set(first+property(side), values[side])
		}
	}
}

func ends(first, second property) func(string, func(property, string)) {
	return func(value string, set func(property, string)) {
		values := split(value, ' ')
		set(first, values[0])
		set(second, values[len(values)-1])
	}
}

func setBackground(value string, set func(property, string)) {
	fill, picture := "transparent", "none"
	parts := split(value, ' ')
	for _, part := range parts {
		if _, isColour := parseColour(part); isColour || len(parts) == 1 && !strings.Contains(part, "url(") && part != "none" {
			fill = part
		} else if strings.Contains(part, "(") {
			picture = part
		}
	}
	set(backgroundColour, fill)
	set(backgroundImage, picture)
}

// setFont reads "bold 12px/1.5 Arial, serif".
func setFont(value string, set func(property, string)) {
	size, weight, family := "medium", "normal", "serif"
	parts := split(value, ' ')
	for i, part := range parts {
		part, _, _ = strings.Cut(part, "/")
		if isBold(part) {
			weight = part
		} else if _, isSize := pixels(part, normalSize, normalSize); part == "0" || isSize && !isNumber(part) || strings.HasSuffix(part, "%") {
			size, family = part, strings.Join(parts[i+1:], " ")
			break
		}
	}
	if value == "inherit" {
		size, weight, family = value, value, value
	}
	set(fontSize, size)
	set(fontWeight, weight)
	set(fontFamily, family)
}
