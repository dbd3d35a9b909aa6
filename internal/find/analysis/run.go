package analysis

import "unicode/utf8"

// What a byte means to a Cutter. A byte beyond ASCII may belong to any
// character, so it is given the benefit of every doubt.
const (
	inRun   = 1 << iota
	numeric // may stand beside the dot of a number
)

var byteRoles = func() (roles [256]uint8) {
	for b := range roles {
		switch {
		case b >= utf8.RuneSelf, '0' <= b && b <= '9':
			roles[b] = inRun | numeric
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', b == '_', b == '-', b == '\'', b == '+', b == '#':
			roles[b] = inRun
		}
	}
	return roles
}()

// A Run is a range of text whose tokens do not depend on what surrounds it.
type Run struct{ Start, End int }

// A Cutter cuts text into runs. Its zero value is ready.
type Cutter struct {
	edges [blockSize]uint8
	runs  [MaxRuns]Run
}

const blockSize = 256

// MaxRuns is the most runs that Next returns at once.
const MaxRuns = blockSize / 2

// Next returns the runs that start in the next block of text, valid until the
// next call, and where to go on. Start from zero, and stop at len(text).
func (c *Cutter) Next(text []byte, from int) (runs []Run, next int) {
	// The ends of words defeat branch prediction, so this loop has no branch: it
	// notes every offset, and keeps those where a run starts or ends.
	block := text[from:min(from+blockSize, len(text))]
	count := 0
	for i, b := range block {
		c.edges[uint8(count)] = uint8(i)
		count += (int(byteRoles[b]) ^ count) & inRun
	}

	runs, next = c.runs[:0], from
	for i := 0; i < count; i += 2 {
		start, end := from+int(c.edges[i]), from+len(block)
		if start < next {
			continue // part of the last run, beyond a dot
		}
		if i+1 < count {
			end = from + int(c.edges[i+1])
		}
		next = runEnd(text, end)
		for next < len(text) && isDigit(text[next-1]) && text[next] == ',' && groupEnd(text, next) > 0 {
			next = runEnd(text, next+1)
		}
		if end := exponentEnd(text, next); end > 0 {
			next = runEnd(text, end)
		}
		runs = append(runs, Run{start, next})
	}
	return runs, max(next, from+len(block))
}

// runEnd follows a run from at, past the end of its block and the dots of numbers.
func runEnd(text []byte, at int) int {
	for at < len(text) && (byteRoles[text[at]] != 0 ||
		at+1 < len(text) && byteRoles[text[at-1]]&byteRoles[text[at+1]]&numeric != 0 && text[at] == '.') {
		at++
	}
	return at
}
