package slides

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// paragraphs returns those of a shape. With hasBullets, they are items unless they say otherwise.
func paragraphs(body *xmltree.Node, style ooxml.TextStyle, hasBullets bool) []doc.Block {
	var blocks []doc.Block
	var counter listnumber.Counter
	var schemes [listnumber.Levels]string
	for p := range body.Each("p") {
		b := doc.Block{Text: style.Paragraph(p)}
		if b.Text.IsBlank() {
			continue
		}
		b.Level = min(p.Child("pPr").Number("lvl", 0), listnumber.Levels-1)
		bullet, font := bulletOf(style.Levels(p))
		switch {
		case bullet.Name == "buAutoNum":
			if scheme := bullet.Attr("type") + cmp.Or(bullet.Attr("startAt"), "1"); scheme != schemes[b.Level] { // another list
				schemes[b.Level], counter[b.Level].Started = scheme, false
			}
			counter.Next(b.Level, bullet.Number("startAt", 1))
			b.Kind, b.Label = doc.Item, slideLabel(counter[b.Level].Value, bullet.Attr("type"))
		case bullet.Name == "buChar", bullet.Name == "buBlip", bullet.Name == "" && hasBullets:
			b.Kind, b.Label = doc.Item, paint.BulletSign(bullet.Attr("char"), font)
			fallthrough
		default:
			clear(counter[b.Level:])
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// bulletOf returns the nearest setting of a paragraph's bullet, or an element with no name.
func bulletOf(levels []*xmltree.Node) (bullet *xmltree.Node, font string) {
	for _, level := range levels {
		bullet = cmp.Or(bullet, level.Child("buNone"), level.Child("buAutoNum"), level.Child("buChar"), level.Child("buBlip"))
		font = cmp.Or(font, level.Child("buFont").Attr("typeface"))
	}
	return cmp.Or(bullet, new(xmltree.Node)), font
}

// samples gives the first number of each scheme, by the start of its name.
var samples = [][2]string{
	{"alphaLc", "a"}, {"alphaUc", "A"}, {"romanLc", "i"}, {"romanUc", "I"}, {"circleNum", "①"}, {"ea1", "一"},
	{"arabicDb", "１"}, {"thaiNum", "๑"}, {"hindiNum", "१"}, {"hebrew2", "א"},
}

// slideLabel spells a number in a scheme such as alphaLcParenR.
func slideLabel(n int, scheme string) string {
	number := strconv.Itoa(n)
	for _, sample := range samples {
		if strings.HasPrefix(scheme, sample[0]) {
			number = listnumber.Spell(n, sample[1])
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + number + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return number + ")"
	case strings.HasSuffix(scheme, "Plain"):
		return number
	}
	return number + "."
}
