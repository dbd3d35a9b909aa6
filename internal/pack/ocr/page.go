package ocr

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tesseract's confidence runs from 0 to 100. A legible page has a mean of 76
// to 96, and one that is upside down about 30 to 55.
const (
	sureConfidence  = 75 // no other way up is tried
	leastConfidence = 65 // below it, a page stays unread

	// A photograph gives a few stray marks, which are seldom confident words.
	leastWordLetters = 3
	leastRealLetters = 6
	// With this many letters of any confidence, a page has writing that we could not read.
	leastUnclearLetters = 40
)

// A Verdict says what a bitmap holds.
type Verdict uint8

// The verdicts.
const (
	NoText  Verdict = iota // a photograph, a drawing or a blank page
	Unclear                // writing that could not be read with confidence
	Legible
)

// A Page is the text of one bitmap, turned upright. Lengths are in pixels.
type Page struct {
	Verdict Verdict
	Size    image.Point
	Lines   []Line // in reading order; none unless the page is Legible
}

// A Line is a line of print.
type Line struct {
	Box   image.Rectangle
	Words []Word // at least one
	// Block is shared by the lines of one column of text, or of a table.
	Block int
}

// A Word is what stands between spaces.
type Word struct {
	Text       string
	Box        image.Rectangle
	confidence int
}

// parseTSV reads Tesseract's table, which has a row for each page, block,
// paragraph, line and word.
func parseTSV(table string) (lines []Line, ok bool) {
	const blockLevel, lineLevel, wordLevel = 2, 4, 5
	header, rows, _ := strings.Cut(table, "\n")
	if !strings.HasPrefix(header, "level\t") {
		return nil, false
	}
	var line Line
	block := 0
	endLine := func() {
		if len(line.Words) > 0 {
			lines = append(lines, line)
		}
	}
	for row := range strings.Lines(rows) {
		level, word, ok := parseRow(row)
		switch {
		case !ok:
			return nil, false
		case level == blockLevel:
			block++
		case level == lineLevel:
			endLine()
			line = Line{Box: word.Box, Block: block}
		case level == wordLevel && word.Text != "":
			line.Words = append(line.Words, word)
		}
	}
	endLine()
	return lines, true
}

func parseRow(row string) (level int, word Word, ok bool) {
	const left, top, width, height, confidence, text = 6, 7, 8, 9, 10, 11
	fields := strings.SplitN(row, "\t", text+1)
	if len(fields) <= text {
		return 0, Word{}, false
	}
	var n [text]int
	for i := range n {
		whole, _, _ := strings.Cut(fields[i], ".")
		value, err := strconv.ParseInt(whole, 10, 20)
		if err != nil {
			return 0, Word{}, false
		}
		n[i] = int(value)
	}
	box := image.Rect(n[left], n[top], n[left]+n[width], n[top]+n[height])
	return n[0], Word{strings.TrimSpace(strings.ToValidUTF8(fields[text], "")), box, n[confidence]}, true
}

// confidence is the mean over the page's characters.
func (p Page) confidence() int {
	sum, count := 0, 0
	for _, line := range p.Lines {
		for _, word := range line.Words {
			n := utf8.RuneCountInString(word.Text)
			sum, count = sum+n*word.confidence, count+n
		}
	}
	return sum / max(count, 1)
}

// sideways reports whether most words are in lines that run up or down.
func (p Page) sideways() bool {
	balance := 0
	for _, line := range p.Lines {
		if line.Box.Dy() > line.Box.Dx() {
			balance += len(line.Words)
		} else {
			balance -= len(line.Words)
		}
	}
	return balance > 0
}

// sample returns the lines around the longest one, and the area that holds them.
func (p Page) sample() (Page, image.Rectangle) {
	const linesAround = 2
	longest := slices.MaxFunc(p.Lines, func(a, b Line) int { return len(a.Words) - len(b.Words) }).Box
	area := longest.Inset(-2 * linesAround * max(1, min(longest.Dx(), longest.Dy())))
	lines := slices.DeleteFunc(slices.Clone(p.Lines), func(line Line) bool { return !line.Box.In(area) })
	return Page{Lines: lines}, area
}

// upright turns a page whose lines run downwards a quarter anticlockwise.
func (p Page) upright() Page {
	if !p.sideways() {
		return p
	}
	turn := func(r image.Rectangle) image.Rectangle {
		return image.Rect(r.Min.Y, p.Size.X-r.Max.X, r.Max.Y, p.Size.X-r.Min.X)
	}
	turned := Page{Size: image.Pt(p.Size.Y, p.Size.X)}
	for _, line := range p.Lines {
		words := make([]Word, len(line.Words))
		for i, word := range line.Words {
			words[i] = Word{word.Text, turn(word.Box), word.confidence}
		}
		turned.Lines = append(turned.Lines, Line{turn(line.Box), words, line.Block})
	}
	return turned
}

// judged sets the verdict, and drops text that is not to be trusted.
func (p Page) judged() Page {
	letters, inRealWords := 0, 0
	for _, line := range p.Lines {
		for _, word := range line.Words {
			n := countLetters(word.Text)
			letters += n
			if n >= leastWordLetters && word.confidence >= sureConfidence {
				inRealWords += n
			}
		}
	}
	switch {
	case inRealWords >= leastRealLetters && p.confidence() >= leastConfidence:
		p.Verdict = Legible
	case letters >= leastUnclearLetters:
		p.Verdict, p.Lines = Unclear, nil
	default:
		p.Verdict, p.Lines = NoText, nil
	}
	return p
}

// countLetters counts digits too, and an ideograph or a syllable as a short word.
func countLetters(text string) (n int) {
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hangul):
			n += leastWordLetters
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			n++
		}
	}
	return n
}
