package pdflayout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var numeral = regexp.MustCompile(`\d+|^[ivxl]+$`)

// splitNumbers returns the letters of a line, folded, and the numbers between them.
func splitNumbers(text string) (letters string, numbers []int) {
	letters = numeral.ReplaceAllStringFunc(text, func(digits string) string {
		n, err := strconv.Atoi(digits[max(0, len(digits)-9):])
		if err != nil {
			n = romanValue(digits)
		}
		numbers = append(numbers, n)
		return ""
	})
	return folded(letters), numbers
}

func romanValue(numeral string) (n int) {
	largest := 0
	for _, c := range slices.Backward([]byte(numeral)) {
		value := [...]int{1, 5, 10, 50}[strings.IndexByte("ivxl", c)]
		if value < largest {
			n -= value
		} else {
			n, largest = n+value, value
		}
	}
	return n
}
