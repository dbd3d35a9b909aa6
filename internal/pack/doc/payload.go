package doc

import (
	"bytes"
	"regexp"
)

const (
	dataScheme = "data:"
	// longestKept lets an example such as data:text/plain,hello stay whole.
	longestKept = 32
	// wrappedLine is the least that base64 puts on a line before it goes on to the next.
	wrappedLine = 60
)

var dataAddress = regexp.MustCompile(`\Adata:(?:[\w.+-]+/[\w.+-]+)?((?:;[\w.+=-]+)*),`)

// withoutDataPayloads puts an ellipsis for the payload of each data: address,
// which is no text for anyone to read. Every line keeps its number.
func withoutDataPayloads(text []byte, leaveOut func(payload []byte)) []byte {
	const maxPrefixBytes = 200
	var out []byte
	copied := 0
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(dataScheme))
		if i < 0 {
			break
		}
		start := at + i
		at = start + len(dataScheme)
		prefix := dataAddress.FindSubmatch(text[start:min(len(text), start+maxPrefixBytes)])
		if prefix == nil || len(prefix[0]) == len("data:,") || start > 0 && isLetter(text[start-1]) {
			continue
		}
		from := start + len(prefix[0])
		if bytes.HasSuffix(prefix[1], []byte(";base64")) {
			at = base64End(text, from)
		} else {
			at = addressEnd(text, start, from)
		}
		if at-from > longestKept {
			leaveOut(text[from:at])
			out = append(append(out, text[copied:from]...), "…"...)
			out = append(out, bytes.Repeat([]byte("\n"), bytes.Count(text[from:at], []byte("\n")))...)
			copied = at
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// addressEnd finds the end of a payload in plain text: the quote mark that
// opened its address, or else what ends a link.
func addressEnd(text []byte, start, from int) int {
	ends := " \t\n)>\"`"
	if start > 0 && (text[start-1] == '"' || text[start-1] == '\'') {
		ends = "\n" + string(text[start-1])
	}
	if i := bytes.IndexAny(text[from:], ends); i >= 0 {
		return from + i
	}
	return len(text)
}

// base64End follows a payload over the lines that it is wrapped on.
func base64End(text []byte, from int) int {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=%_-"
	skip := func(at int, set string) int { return len(text) - len(bytes.TrimLeft(text[at:], set)) }
	end := skip(from, alphabet)
	for end < len(text) && text[end] == '\n' {
		start := skip(end+1, " \t")
		next := skip(start, alphabet)
		closes := next < len(text) && bytes.ContainsAny(text[next:next+1], `)"'`)
		if next == start || next-start < wrappedLine && (!closes || end-from < wrappedLine) {
			break
		}
		end = next
	}
	return end
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
