package word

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

// A docxLevel is how one level of a list is numbered.
type docxLevel struct {
	format, text, style string
	sample, sign        string // of its numbers, and of a bullet that is a box or a tick
	start               int
	isLegal             bool // its label shows every level in digits
	neverRestarts       bool
	paragraph           *xmltree.Node // its indents
}

// A docxList is a numbering that paragraphs name. Those that have the same
// abstract definition count on from one another.
type docxList struct {
	levels   [listnumber.Levels]docxLevel
	restarts [listnumber.Levels]bool // whether its first item at a level starts again
	counter  *listnumber.Counter
}

type docxNumbering map[string]*docxList

func newDocxNumbering(root *xmltree.Node, styles docxStyles) docxNumbering {
	abstracts, linkedStyle, abstractOf := map[string]*docxList{}, map[string]string{}, map[string]string{}
	for n := range root.Each("abstractNum") {
		id, list := n.Attr("abstractNumId"), &docxList{counter: new(listnumber.Counter)}
		for level := range n.Each("lvl") {
			list.levels[min(level.Number("ilvl", 0), listnumber.Levels-1)] = newDocxLevel(level)
		}
		abstracts[id], linkedStyle[id] = list, n.Child("numStyleLink").Attr("val")
		doc.Enforce(len(abstracts), doc.MaxLists, "lists")
	}
	for n := range root.Each("num") {
		abstractOf[n.Attr("numId")] = n.Child("abstractNumId").Attr("val")
		doc.Enforce(len(abstractOf), doc.MaxLists, "lists")
	}
	numbering := docxNumbering{}
	for n := range root.Each("num") {
		id := abstractOf[n.Attr("numId")]
		if linkedStyle[id] != "" {
			id = abstractOf[styles.byID[linkedStyle[id]].list]
		}
		if abstracts[id] == nil {
			continue
		}
		list := *abstracts[id]
		for override := range n.Each("lvlOverride") {
			i := min(override.Number("ilvl", 0), listnumber.Levels-1)
			if level := override.Child("lvl"); level != nil {
				list.levels[i] = newDocxLevel(level)
			}
			if start := override.Child("startOverride"); start != nil {
				list.levels[i].start, list.restarts[i] = start.Number("val", 1), true
			}
		}
		numbering[n.Attr("numId")] = &list
	}
	return numbering
}

func newDocxLevel(n *xmltree.Node) docxLevel {
	format := cmp.Or(n.Child("numFmt"), n.Child("AlternateContent", "Choice", "numFmt"), n.Child("AlternateContent", "Fallback", "numFmt"))
	text := n.Child("lvlText").Attr("val")
	return docxLevel{
		format:        format.Attr("val"),
		text:          doc.Brief(text),
		sample:        sampleOf(format),
		sign:          paint.BulletSign(text, n.Child("rPr", "rFonts").Attr("ascii")),
		style:         n.Child("pStyle").Attr("val"),
		paragraph:     n.Child("pPr"),
		start:         n.Child("start").Number("val", 0),
		isLegal:       ooxml.IsOn(n.Child("isLgl"), false),
		neverRestarts: n.Child("lvlRestart").Attr("val") == "0",
	}
}

var docxSamples = map[string]string{
	"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I",
	"ordinal": "1st", "cardinalText": "One", "ordinalText": "First", "chicago": "*", "russianLower": "а", "russianUpper": "А",
	"chineseCounting": "一", "chineseCountingThousand": "一", "japaneseCounting": "一", "taiwaneseCounting": "一", "taiwaneseCountingThousand": "一",
	"chineseLegalSimplified": "壹", "ideographTraditional": "甲", "ideographZodiac": "子",
	"decimalEnclosedCircle": "①", "decimalEnclosedCircleChinese": "①", "decimalFullWidth": "１", "hindiNumbers": "१", "thaiNumbers": "๑",
	"aiueo": "ア", "aiueoFullWidth": "ア", "iroha": "イ", "irohaFullWidth": "イ", "ganada": "가", "chosung": "ㄱ", "hebrew2": "א",
}

// sampleOf returns the first number of a numFmt. A custom one lists its first few.
func sampleOf(format *xmltree.Node) string {
	first, _, _ := strings.Cut(format.Attr("format"), ",")
	return cmp.Or(docxSamples[format.Attr("val")], first)
}

// next counts a paragraph, and returns the label that Word shows before it,
// which is empty for a plain bullet.
func (numbering docxNumbering) next(s docxStyle) (label string, depth int, isListed bool) {
	list := numbering[s.list]
	if list == nil {
		return "", 0, false
	}
	depth = min(max(s.listLevel, 0), listnumber.Levels-1)
	for i, level := range list.levels {
		if s.listLevel < 0 && s.listStyle != "" && level.style == s.listStyle {
			depth = i
		}
	}
	level, before := list.levels[depth], *list.counter
	if list.restarts[depth] {
		list.restarts[depth], list.counter[depth].Started = false, false
	}
	list.counter.Next(depth, level.start)
	for i := depth + 1; i < listnumber.Levels; i++ {
		if list.levels[i].neverRestarts {
			list.counter[i] = before[i]
		}
	}
	if level.format == "bullet" {
		return level.sign, depth, level.text != "" // a blank bullet only indents more text of the item above
	}
	label = level.text
	for i, outer := range list.levels[:depth+1] {
		number := list.counter.Shown(i, outer.start)
		text := listnumber.Spell(number, outer.sample)
		if outer.format == "none" {
			text = ""
		} else if level.isLegal {
			text = strconv.Itoa(number)
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), text)
	}
	return doc.Brief(label), depth, !doc.IsBlank(label)
}
