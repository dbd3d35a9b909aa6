package css

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// normalSize is a browser's size of text, in pixels.
const normalSize = 16

var unitPixels = map[string]float64{"": 1, "px": 1, "pt": 96.0 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "vw": 12.8, "vh": 8}

// quantity splits "1.5em".
func quantity(value string) (amount float64, unit string, ok bool) {
	end := 0
	for end < len(value) && strings.IndexByte("0123456789.+-", value[end]) >= 0 {
		end++
	}
	if end == 0 {
		return 0, "", false
	}
	amount, err := strconv.ParseFloat(value[:end], 64)
	return amount, value[end:], err == nil
}

func isNumber(value string) bool {
	_, unit, ok := quantity(value)
	return ok && unit == ""
}

// pixels reads a length, given the sizes of the element's and the root's text.
func pixels(value string, em, rem float64) (float64, bool) {
	amount, unit, ok := quantity(value)
	switch {
	case !ok, amount == 0:
		return 0, ok
	case unit == "em":
		return amount * em, true
	case unit == "rem":
		return amount * rem, true
	case unit == "ex", unit == "ch":
		return amount * em / 2, true
	}
	scale, ok := unitPixels[unit]
	return amount * scale, ok
}

// fraction reads a percentage, or a number of which whole stands for 1.
func fraction(value string, whole float64) (float64, bool) {
	amount, unit, ok := quantity(value)
	if unit == "%" {
		whole = 100
	}
	return min(max(amount/whole, 0), 1), ok && (unit == "" || unit == "%")
}

func isBold(weight string) bool {
	amount, unit, _ := quantity(weight)
	return weight == "bold" || weight == "bolder" || unit == "" && amount >= 600
}

// call splits "rgb(1, 2, 3)" into its name and its arguments.
func call(value string) (name string, arguments []string) {
	name, rest, found := strings.Cut(value, "(")
	if !found {
		return "", nil
	}
	return name, strings.FieldsFunc(rest, func(r rune) bool { return r <= ' ' || strings.ContainsRune(",/)", r) })
}

// A paint is a colour and its opacity. The zero value is a colour that is not known.
type paint struct {
	doc.Colour
	alpha float64
	known bool
}

func solid(c doc.Colour) paint { return paint{c, 1, true} }

// over returns the colour of p on a ground.
func (p paint) over(ground paint) paint {
	if p.alpha == 1 || !p.known {
		return p
	}
	// The conversions keep a CPU from fusing the operations, which would round otherwise.
	mix := func(a, b uint8) uint8 {
		return uint8(float64(float64(a)*p.alpha) + float64(float64(b)*(1-p.alpha)) + 0.5)
	}
	return paint{doc.Colour{R: mix(p.R, ground.R), G: mix(p.G, ground.G), B: mix(p.B, ground.B)}, 1, ground.known}
}

func parseColour(value string) (p paint, ok bool) {
	if digits, isHex := strings.CutPrefix(value, "#"); isHex {
		return hexColour(digits)
	}
	if named, found := colornames.Map[value]; found {
		return solid(doc.Colour{R: named.R, G: named.G, B: named.B}), true
	}
	if value == "transparent" {
		return paint{known: true}, true
	}
	name, arguments := call(value)
	if len(arguments) == 3 {
		arguments = append(arguments, "1")
	}
	if len(arguments) != 4 {
		return paint{}, false
	}
	ok = true
	part := func(i int, whole float64) float64 {
		amount, isAmount := fraction(arguments[i], whole)
		ok = ok && isAmount
		return amount
	}
	var channels [3]float64
	switch name {
	case "rgb", "rgba":
		channels = [3]float64{part(0, 255), part(1, 255), part(2, 255)}
	case "hsl", "hsla":
		arguments[0] = strings.TrimSuffix(arguments[0], "deg")
		channels = fromHSL(part(0, 360), part(1, 100), part(2, 100))
	default:
		return paint{}, false
	}
	level := func(i int) uint8 { return uint8(math.Round(channels[i] * 255)) }
	alpha := part(3, 1)
	return paint{doc.Colour{R: level(0), G: level(1), B: level(2)}, alpha, ok}, ok
}

func hexColour(digits string) (paint, bool) {
	if len(digits) == 3 || len(digits) == 4 {
		var doubled []byte
		for _, digit := range []byte(digits) {
			doubled = append(doubled, digit, digit)
		}
		digits = string(doubled)
	}
	if len(digits) == 6 {
		digits += "ff"
	}
	if len(digits) != 8 {
		return paint{}, false
	}
	c, isColour := doc.ParseColour(digits[:6])
	alpha, err := strconv.ParseUint(digits[6:], 16, 8)
	ok := isColour && err == nil
	return paint{c, float64(alpha) / 255, ok}, ok
}

// fromHSL takes and returns fractions of 1.
func fromHSL(hue, saturation, lightness float64) (channels [3]float64) {
	reach := saturation * min(lightness, 1-lightness)
	for i, offset := range []float64{0, 8, 4} {
		k := math.Mod(offset+float64(hue*12), 12)
		channels[i] = lightness - float64(reach*max(min(k-3, 9-k, 1), -1))
	}
	return channels
}

var escape = regexp.MustCompile(`(?s)\\([0-9a-fA-F]{1,6})\s?|\\(.)`)

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(match string) string {
		if code, err := strconv.ParseUint(strings.TrimSpace(match[1:]), 16, 24); err == nil {
			return string(rune(code))
		}
		return match[1:]
	})
}
