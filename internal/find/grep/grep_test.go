package grep_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/grep"
)

func scan(t *testing.T, pattern string, isRegex, caseSensitive bool, text string) (found []grep.Match) {
	t.Helper()
	p, err := grep.Compile(pattern, isRegex, caseSensitive)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Scanner().Scan(t.Context(), []byte(text), func(m grep.Match) bool { found = append(found, m); return true }); err != nil {
		t.Fatal(err)
	}
	return found
}

// plainScan runs a regexp on each line.
func plainScan(re *regexp.Regexp, text string) (found []grep.Match) {
	at := 0
	for whole := range strings.Lines(text) {
		line := strings.TrimSuffix(strings.TrimSuffix(whole, "\n"), "\r")
		if span := re.FindStringIndex(line); span != nil {
			found = append(found, grep.Match{LineStart: at, LineEnd: at + len(line), Start: at + span[0], End: at + span[1]})
		}
		at += len(whole)
	}
	return found
}

func TestScanAgreesWithAPlainRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(most int, parts ...string) string {
		var s strings.Builder
		for range 1 + random.IntN(most) {
			s.WriteString(parts[random.IntN(len(parts))])
		}
		return s.String()
	}
	letters := []string{"a", "A", "Z", "z", "@", "`", "{", " ", "é", "É", "Σ", "σ", "ς", "休", "𐐀", "𐐨"}
	for range 3000 {
		text := draw(80, append(letters, "aaaaAAAA", "\n", "\r\n", "\xff", "k", "\u212a", "ſ")...)
		pattern, isRegex, flags := draw(3, append(letters, "aaaa")...), random.IntN(2) == 0, []string{"", "(?i)"}[random.IntN(2)]
		source := regexp.QuoteMeta(pattern)
		if isRegex {
			pattern = draw(4, "a", "É", "σ", "k", "s", "(az)+", "a?", "(z|é)", "|", "(az|éσ|休k)", "(aa|)", "(Za|s+z)+", ".", "^", "$", `\b`, "[^a]*", "(?i:Z)", `\x{fffd}`, `\n`)
			source = pattern
		}
		if got, want := scan(t, pattern, isRegex, flags == "", text), plainScan(regexp.MustCompile(flags+source), text); !slices.Equal(got, want) {
			t.Fatalf("%s%s in %q: got %v, want %v", flags, source, text, got, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{"(", "(?=a)", `(a)\1`, "a\nb", "a{2000}", strings.Repeat("a{1000}", 51)} {
		if _, err := grep.Compile(pattern, true, false); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}

// fuse is a context that is cancelled once it has been asked often enough.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsWithinALine(t *testing.T) {
	p, _ := grep.Compile("[ab]*c$", true, true)
	err := p.Scanner().Scan(&fuse{t.Context(), 100}, []byte(strings.Repeat("a", 1<<20)+"c"), func(grep.Match) bool {
		t.Error("the line was matched to its end")
		return true
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
