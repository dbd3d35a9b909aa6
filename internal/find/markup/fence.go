package markup

import (
	"bytes"
	"strings"
)

// maxFenceMarks bounds the mark that is carried from one chunk to the next.
const maxFenceMarks = 32

// A Fence is a fenced block of code. Its opening line ends at Code, and its
// closing line, if it has one, goes from CodeEnd to End. The zero Fence is none.
type Fence struct {
	Code, CodeEnd, End int
	unclosed           string // its opening mark, if the text ends first
}

// FenceAt returns the block that the line at i opens.
func FenceAt(text []byte, i int) Fence {
	mark, size, rest := fenceMarks(text, i)
	if size == 0 {
		return Fence{}
	}
	code := lineEnd(text, rest)
	if mark == '`' && bytes.IndexByte(text[rest:code], '`') >= 0 {
		return Fence{}
	}
	return closeFence(text, code, mark, size)
}

// OpenFence returns the rest of the block that a text begins in, if within is a fence.
func OpenFence(text []byte, within string) Fence {
	mark, size, _ := fenceMarks([]byte(within), 0)
	if size == 0 {
		return Fence{}
	}
	return closeFence(text, 0, mark, size)
}

func closeFence(text []byte, code int, mark byte, size int) Fence {
	for line := code; line < len(text); {
		closing, closingSize, rest := fenceMarks(text, line)
		next := lineEnd(text, rest)
		if closing == mark && closingSize >= size && endsLine(text, rest) {
			return Fence{code, line, next, ""}
		}
		line = next
	}
	return Fence{code, len(text), len(text), strings.Repeat(string(mark), min(size, maxFenceMarks))}
}

// fenceMarks reads three or more backticks or tildes, after any marks of a quotation or a list.
func fenceMarks(text []byte, i int) (mark byte, size, end int) {
	for {
		i = skip(text, i, func(b byte) bool { return isBlank(b) || b == '>' || b == '-' || b == '*' || b == '+' })
		digits := skip(text, i, isDigit)
		if digits == i || at(text, digits) != '.' && at(text, digits) != ')' {
			break
		}
		i = digits + 1
	}
	mark = at(text, i)
	if mark != '`' && mark != '~' {
		return 0, 0, i
	}
	end = skip(text, i, func(b byte) bool { return b == mark })
	if end-i < 3 {
		return 0, 0, i
	}
	return mark, end - i, end
}
