package listnumber

import (
	"strconv"
	"strings"
)

// The signs of other ways to count, by that for one. An alphabet starts again
// with its letters doubled, and a series goes on in digits.
var (
	alphabets = bySign(0, "*†‡§", "абвгдежзиклмнопрстуфхцчшщыэюя", "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
		"αβγδεζηθικλμνξοπρστυφχψω", "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", "אבגדהוזחטיכלמנסעפצקרשת", "가나다라마바사아자차카타파하", "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
		"アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
		"イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス")
	series    = bySign(0, "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥")
	digitSets = bySign(1, "０１２３４５６７８９", "٠١٢٣٤٥٦٧٨٩", "०१२३४५६७८९", "๐๑๒๓๔๕๖๗๘๙")
)

func bySign(one int, all ...string) map[string][]rune {
	found := map[string][]rune{}
	for _, text := range all {
		signs := []rune(text)
		found[string(signs[one])] = signs
	}
	return found
}

var (
	units = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens  = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")

	oddOrdinals = map[string]string{"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
)

func inWords(n int) string {
	var head, joint string
	switch {
	case n < len(units):
		return units[n]
	case n < 100:
		head, joint, n = tens[n/10-2], "-", n%10
	case n < 1000:
		head, joint, n = units[n/100]+" hundred", " ", n%100
	default:
		head, joint, n = units[n/1000]+" thousand", " ", n%1000
	}
	if n == 0 {
		return head
	}
	return head + joint + inWords(n)
}

func ordinalInWords(n int) string {
	words := inWords(n)
	last := strings.LastIndexAny(words, " -") + 1
	if odd := oddOrdinals[words[last:]]; odd != "" {
		return words[:last] + odd
	}
	if stem, found := strings.CutSuffix(words, "y"); found {
		return stem + "ieth"
	}
	return words + "th"
}

func ordinalEnding(n int) string {
	if n%100/10 == 1 || n%10 > 3 {
		return "th"
	}
	return [...]string{"th", "st", "nd", "rd"}[n%10]
}

func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// counted spells a number as Chinese does, with signs for ten, a hundred and a thousand.
func counted(n int, digitSigns, powerSigns string) string {
	digits, powers, decimal := []rune(digitSigns), []rune(powerSigns), strconv.Itoa(n)
	var text []rune
	for i, digit := range decimal {
		if digit == '0' {
			continue
		}
		if i > 0 && decimal[i-1] == '0' {
			text = append(text, digits[0])
		}
		if startsTeen := i == 0 && n/10 == 1; !startsTeen {
			text = append(text, digits[digit-'0'])
		}
		if power := len(decimal) - i - 2; power >= 0 {
			text = append(text, powers[power])
		}
	}
	return string(text)
}
