package jcs

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func mustParse(t testing.TB, text string) Raw {
	t.Helper()
	r, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var canonical = [][2]string{
	{" {\"b\" : [ 1 , true,null ] ,\n\"a\":{ }, \"B\":[]} ", `{"B":[],"a":{},"b":[1,true,null]}`},
	{`{"a":1,"\u0061":2}`, `{"a":2}`},
	{`{"～":1,"😀":2,"9":3,"10":4,"":5}`, `{"":5,"10":4,"9":3,"😀":2,"～":1}`},
	{`[1.0,1E5,-0,0.10,1e20,1e21,1e-6,2.5e-7,1e999,-1e999,1e-999,9007199254740993]`,
		`[1,100000,0,0.1,100000000000000000000,1e+21,0.000001,2.5e-7,null,null,0,9007199254740992]`},
	{`"\/<\u00e9\u001F\b\t\n\f\r\"\\\u007f\u2028"`, `"/<é\u001f\b\t\n\f\r\"\\` + "\x7f\u2028\""},
	{`["\uD83D\uDE00","\uD83D","\uDE00\uD83D","\uD83D\uD83D\uDE00","\ud7ff\ufffd"]`, `["😀","\ud83d","\ude00\ud83d","\ud83d😀","` + "\ud7ff\ufffd\"]"},
	{`["]","\\",{"}":"\""}]`, `["]","\\",{"}":"\""}]`},
}

func TestCanonicalForm(t *testing.T) {
	for _, c := range canonical {
		if got := string(Encode(mustParse(t, c[0]))); got != c[1] {
			t.Errorf("%s gives %s, want %s", c[0], got, c[1])
		}
	}
	built := Object{"z": Strings([]string{"a"}), "gone": nil, "absent": Raw{}, "n": Null{}, "b": Bool(false)}
	if got := string(Encode(built)); got != `{"b":false,"n":null,"z":["a"]}` {
		t.Errorf("got %s", got)
	}
	if Equal(Raw{}, Null{}) {
		t.Error("an absent value equals null")
	}
}

func TestParseRefuses(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	mustParse(t, nested(MaxDepth))
	for _, text := range []string{"", "{", "1 2", "[1,]", "\"\xff\"", "\"\xed\xa0\x80\"", "\ufeff1", nested(MaxDepth + 1), nested(1 << 20)} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%.20q was accepted", text)
		}
	}
}

// TestStringsBehaveAsCodeUnits tries all strings of up to three units of each kind.
func TestStringsBehaveAsCodeUnits(t *testing.T) {
	all := [][]uint16{nil}
	for i := 0; len(all[i]) < 3; i++ {
		for _, unit := range []uint16{'a', 0xE9, 0xD7FF, 0xD83D, 0xD83E, 0xDE00, 0xFF5E} {
			all = append(all, append(slices.Clone(all[i]), unit))
		}
	}
	escaped := func(units []uint16) (text string) {
		for _, unit := range units {
			text += fmt.Sprintf(`\u%04x`, unit)
		}
		return text
	}
	read := func(units []uint16) string {
		s, _ := mustParse(t, `"`+escaped(units)+`"`).Text()
		return s
	}
	var texts, spellings []string
	for _, units := range all {
		texts, spellings = append(texts, read(units)), append(spellings, escaped(units))
	}
	for i, a := range all {
		n := min(2, len(a))
		if s := texts[i]; Len(s) != len(a) || Prefix(s, 2) != read(a[:n]) || WellFormed(s) != string(utf16.Decode(a)) {
			t.Fatalf("%x: length %d, prefix %q, well formed %q", a, Len(s), Prefix(s, 2), WellFormed(s))
		}
		for k, b := range all {
			if Compare(texts[i], texts[k]) != slices.Compare(a, b) || Contains(texts[i], texts[k]) != strings.Contains(spellings[i], spellings[k]) {
				t.Fatalf("%x and %x are compared wrongly", a, b)
			}
		}
	}
}

// FuzzParse checks that the canonical form is a fixed point, and means to
// encoding/json what the input did.
func FuzzParse(f *testing.F) {
	for _, c := range canonical {
		f.Add([]byte(c[0]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := Parse(data)
		if err != nil {
			return
		}
		once := Encode(value)
		if twice := Encode(mustParse(t, string(once))); string(twice) != string(once) {
			t.Fatalf("%s becomes %s", once, twice)
		}
		var before, after any
		// encoding/json refuses an overflow, and merges keys that differ in a lone surrogate.
		if json.Unmarshal(data, &before) != nil || strings.Contains(string(once), `\ud`) {
			return
		}
		if err := json.Unmarshal(once, &after); err != nil || !reflect.DeepEqual(before, after) {
			t.Fatalf("%s becomes %s (%v)", data, once, err)
		}
	})
}
