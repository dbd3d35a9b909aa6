package gitignore

import "strings"

// Git's wildcards are not those of the glob libraries: braces are literal,
// brackets take POSIX classes, and a malformed pattern matches nothing. Both
// matchers go back only to the last star, so no pattern takes exponential time.

// matchPath matches the names of a path. A segment "**" stands for any number
// of names, or for at least one at the end of the pattern.
func matchPath(segments, names []string) bool {
	s, n := 0, 0
	retryS, retryN := -1, 0
	for n < len(names) {
		switch {
		case s < len(segments) && len(segments[s]) > 1 && strings.Trim(segments[s], "*") == "":
			if s++; s == len(segments) {
				return true
			}
			retryS, retryN = s, n
		case s < len(segments) && matchName(segments[s], names[n]):
			s, n = s+1, n+1
		case retryS >= 0:
			retryN++
			s, n = retryS, retryN
		default:
			return false
		}
	}
	return s == len(segments)
}

func matchName(pattern, name string) bool {
	var retryPattern, retryName string
	starred := false
	for name != "" {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			retryPattern, retryName, starred = pattern, name, true
		} else if rest, ok := matchByte(pattern, name[0]); ok {
			pattern, name = rest, name[1:]
		} else if starred {
			retryName = retryName[1:]
			pattern, name = retryPattern, retryName
		} else {
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// matchByte matches c against the first element of pattern, which is no star.
func matchByte(pattern string, c byte) (rest string, ok bool) {
	switch {
	case pattern == "":
		return "", false
	case pattern[0] == '?':
		return pattern[1:], true
	case pattern[0] == '[':
		return matchBracket(pattern[1:], c)
	}
	want, rest, ok := literal(pattern)
	return rest, ok && c == want
}

// literal takes one byte off pattern, with the backslash that may quote it.
func literal(pattern string) (c byte, rest string, ok bool) {
	if pattern = strings.TrimPrefix(pattern, `\`); pattern == "" {
		return 0, "", false
	}
	return pattern[0], pattern[1:], true
}

// matchBracket matches c against a set, given without its opening bracket.
func matchBracket(set string, c byte) (rest string, ok bool) {
	negated := set != "" && (set[0] == '!' || set[0] == '^')
	if negated {
		set = set[1:]
	}
	found := false
	for first := true; first || !strings.HasPrefix(set, "]"); first = false {
		if class, after, closed := strings.Cut(set, "]"); closed && len(class) >= 3 &&
			strings.HasPrefix(class, "[:") && strings.HasSuffix(class, ":") {
			ranges, known := classes[class[2:len(class)-1]]
			if !known {
				return "", false
			}
			for ; ranges != ""; ranges = ranges[2:] {
				found = found || ranges[0] <= c && c <= ranges[1]
			}
			set = after
			continue
		}
		var low, high byte
		if low, set, ok = literal(set); !ok {
			return "", false
		}
		if high = low; len(set) > 1 && set[0] == '-' && set[1] != ']' {
			if high, set, ok = literal(set[1:]); !ok {
				return "", false
			}
		}
		found = found || c == low || low <= c && c <= high
	}
	return set[1:], found != negated
}

// classes gives each POSIX class as pairs of first and last byte.
var classes = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
	"digit": "09", "graph": "!~", "lower": "az", "print": " ~",
	"punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
}
