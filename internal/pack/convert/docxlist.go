package convert

import (
	"cmp"
	"strconv"
	"strings"
)

// A docxLevel is how one level of a list is numbered.
type docxLevel struct {
	format, text, style string
	start               int
	isLegal             bool // its label shows every level in digits
	neverRestarts       bool
}

// A docxList is a numbering that paragraphs name. Those that have the same
// abstract definition count on from one another.
type docxList struct {
	levels   [listLevels]docxLevel
	restarts [listLevels]bool // whether its first item at a level starts again
	counter  *listCounter
}

type docxNumbering map[string]*docxList

func newDocxNumbering(root *node, styles docxStyles) docxNumbering {
	abstracts, linkedStyle, abstractOf := map[string]*docxList{}, map[string]string{}, map[string]string{}
	for n := range root.each("abstractNum") {
		id, list := n.attr("abstractNumId"), &docxList{counter: new(listCounter)}
		for level := range n.each("lvl") {
			list.levels[min(level.number("ilvl", 0), listLevels-1)] = newDocxLevel(level)
		}
		abstracts[id], linkedStyle[id] = list, n.child("numStyleLink").attr("val")
		enforce(len(abstracts), maxLists, "lists")
	}
	for n := range root.each("num") {
		abstractOf[n.attr("numId")] = n.child("abstractNumId").attr("val")
		enforce(len(abstractOf), maxLists, "lists")
	}
	numbering := docxNumbering{}
	for n := range root.each("num") {
		id := abstractOf[n.attr("numId")]
		if linkedStyle[id] != "" {
			id = abstractOf[styles.byID[linkedStyle[id]].list]
		}
		if abstracts[id] == nil {
			continue
		}
		list := *abstracts[id]
		for override := range n.each("lvlOverride") {
			i := min(override.number("ilvl", 0), listLevels-1)
			if level := override.child("lvl"); level != nil {
				list.levels[i] = newDocxLevel(level)
			}
			if start := override.child("startOverride"); start != nil {
				list.levels[i].start, list.restarts[i] = start.number("val", 1), true
			}
		}
		numbering[n.attr("numId")] = &list
	}
	return numbering
}

func newDocxLevel(n *node) docxLevel {
	format := cmp.Or(n.child("numFmt"), n.child("AlternateContent", "Fallback", "numFmt"))
	return docxLevel{
		format:        format.attr("val"),
		text:          brief(n.child("lvlText").attr("val")),
		style:         n.child("pStyle").attr("val"),
		start:         n.child("start").number("val", 0),
		isLegal:       isOn(n.child("isLgl"), false),
		neverRestarts: n.child("lvlRestart").attr("val") == "0",
	}
}

var docxSamples = map[string]string{"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}

// next counts a paragraph, and returns the label that Word shows before it,
// which is empty for a bullet.
func (numbering docxNumbering) next(s docxStyle) (label string, depth int, isListed bool) {
	list := numbering[s.list]
	if list == nil {
		return "", 0, false
	}
	depth = min(max(s.listLevel, 0), listLevels-1)
	for i, level := range list.levels {
		if s.listLevel < 0 && s.listStyle != "" && level.style == s.listStyle {
			depth = i
		}
	}
	level, before := list.levels[depth], *list.counter
	if list.restarts[depth] {
		list.restarts[depth], list.counter[depth].started = false, false
	}
	list.counter.next(depth, level.start)
	for i := depth + 1; i < listLevels; i++ {
		if list.levels[i].neverRestarts {
			list.counter[i] = before[i]
		}
	}
	if level.format == "bullet" {
		return "", depth, level.text != "" // a blank bullet only indents more text of the item above
	}
	label = level.text
	for i, outer := range list.levels[:depth+1] {
		number := list.counter.shown(i, outer.start)
		text := listNumber(number, docxSamples[outer.format])
		if outer.format == "none" {
			text = ""
		} else if level.isLegal {
			text = strconv.Itoa(number)
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), text)
	}
	return brief(label), depth, !isBlank(label)
}
