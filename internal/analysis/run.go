package analysis

import "unicode/utf8"

// What a byte means to NextRun. A byte beyond ASCII may belong to any
// character, so it is given the benefit of every doubt.
const (
	inWord  = 1 << iota // starts or continues a run
	joins               // continues a run
	numeric             // may stand beside the dot of a number
)

var byteRoles = func() (roles [256]uint8) {
	for b := range roles {
		switch {
		case b >= utf8.RuneSelf, '0' <= b && b <= '9':
			roles[b] = inWord | joins | numeric
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z':
			roles[b] = inWord | joins
		case b == '_', b == '-', b == '\'', b == '+', b == '#':
			roles[b] = joins
		}
	}
	return roles
}()

// NextRun returns the first run at or after from: a stretch of text whose
// tokens do not depend on what surrounds it. With none left, start == end.
func NextRun(text []byte, from int) (start, end int) {
	start = from
	for start < len(text) && byteRoles[text[start]]&inWord == 0 {
		start++
	}
	for end = start; ; end++ {
		for end < len(text) && byteRoles[text[end]]&joins != 0 {
			end++
		}
		if end+1 >= len(text) || text[end] != '.' || byteRoles[text[end-1]]&byteRoles[text[end+1]]&numeric == 0 {
			return start, end
		}
	}
}

func isASCII(text []byte) bool {
	for _, b := range text {
		if b >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
