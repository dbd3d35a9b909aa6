// Package listnumber counts and spells the numbers of lists.
package listnumber

import (
	"fmt"
	"strconv"
	"strings"
)

// Levels is how many levels Word, PowerPoint and OpenDocument number.
const Levels = 10

// Spell spells n in the style of a sample, which is the first number of a
// list: "1", "01", "a", "A", "i" or "I", or one such as "1st", "One", "*", "α" or "一". Any other style gives digits.
func Spell(n int, sample string) string {
	const largestSpelled = 3999
	if n < 1 || n > largestSpelled {
		return strconv.Itoa(n)
	}
	switch sample {
	case "01":
		return fmt.Sprintf("%02d", n)
	case "a", "A": // after z come aa and bb
		return strings.Repeat(string(rune(sample[0])+rune((n-1)%26)), (n-1)/26+1)
	case "i":
		return strings.ToLower(roman(n))
	case "I":
		return roman(n)
	case "001", "0001", "00001":
		return fmt.Sprintf("%0*d", len(sample), n)
	case "1st":
		return strconv.Itoa(n) + ordinalEnding(n)
	case "One":
		return capital(inWords(n))
	case "First":
		return capital(ordinalInWords(n))
	case "一":
		return counted(n, "零一二三四五六七八九", "十百千")
	case "壹":
		return counted(n, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
	}
	if letters := alphabets[sample]; letters != nil {
		return strings.Repeat(string(letters[(n-1)%len(letters)]), (n-1)/len(letters)+1)
	}
	if signs := series[sample]; n <= len(signs) {
		return string(signs[n-1])
	}
	if digits := digitSets[sample]; digits != nil {
		return strings.Map(func(digit rune) rune { return digits[digit-'0'] }, strconv.Itoa(n))
	}
	return strconv.Itoa(n)
}

func roman(n int) string {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	text := ""
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		text += strings.Repeat(letters, n/values[i])
		n %= values[i]
	}
	return text
}

// A Counter holds the last number given at each level of a list.
type Counter [Levels]struct {
	Value   int
	Started bool
}

// Next counts an item, and makes the levels below it start again.
func (c *Counter) Next(level, start int) {
	if c[level].Started {
		start = c[level].Value + 1
	}
	c[level].Value, c[level].Started = start, true
	clear(c[level+1:])
}

// Shown returns the number of a level within a label. A level that was passed
// over counts as having had its first item.
func (c *Counter) Shown(level, start int) int {
	if !c[level].Started {
		c[level].Value, c[level].Started = start, true
	}
	return c[level].Value
}
