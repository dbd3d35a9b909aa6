package journal

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/zeebo/blake3"
)

func TestLineIsAsDocumented(t *testing.T) {
	text, head := appendLine(nil, Head{}, []byte(`{"a":1}`))
	body := `{"seq":1,"prev":"` + strings.Repeat("0", 64) + `","entry":{"a":1}`
	sum := blake3.Sum256([]byte(body))
	if want := body + `,"hash":"` + hex.EncodeToString(sum[:]) + "\"}\n"; string(text) != want || head != (Head{1, sum}) {
		t.Fatalf("got %s with head %s, want %s", text, head, want)
	}
}

func TestHeadToken(t *testing.T) {
	_, head := appendLine(nil, Head{Seq: 41}, entry(1))
	if got, err := ParseHead(head.String()); err != nil || got != head {
		t.Fatalf("got %v, %v", got, err)
	}
	for _, bad := range []string{"", "42", "42:", head.String()[3:], head.String() + "0", "-" + head.String(), "x" + head.String()} {
		if _, err := ParseHead(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

// FuzzLine gives each input a right hash too, so that it reaches the frame's parser.
func FuzzLine(f *testing.F) {
	zeros := strings.Repeat("0", 64)
	for _, seed := range []string{
		"", "{}", `{"seq":`, `{"seq":1,"prev":"` + zeros + `","entry":{}`, `{"seq":01,"prev":"` + zeros + `","entry":1`,
		`{"seq":0,"prev":"` + zeros + `","entry":1`, `{"seq":,"prev":"` + zeros + `","entry":`,
		`{"seq":18446744073709551615,"prev":"` + zeros + `","entry":1`, `{"seq":7,"prev":"` + strings.Repeat("A", 64) + `","entry":1`,
		`{"seq":7,"prev":"` + zeros + `","entry":{"x":1,"hash":"` + zeros + `"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, text := range [][]byte{body, appendTrailer(bytes.Clone(body), blake3.Sum256(body))} {
			parsed, err := parseLine(text)
			if err != nil {
				continue
			}
			again, head := appendLine(nil, Head{parsed.Seq - 1, parsed.prev}, parsed.entry)
			if !bytes.Equal(again, text) || head != parsed.Head {
				t.Fatalf("%q was accepted, but is written %q", text, again)
			}
		}
	})
}
