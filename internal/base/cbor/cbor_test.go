package cbor_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

func unhex(t testing.TB, s string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var refused = map[string]string{
	"":                       "ends early",
	"18":                     "ends early",
	"18 17":                  "longer than it needs",
	"39 00ff":                "longer than it needs",
	"1b 00000000ffffffff":    "longer than it needs",
	"f9 3c00":                "floats",
	"f7":                     "floats",
	"c1 00":                  "floats",
	"9f ff":                  "indefinite",
	"69 6161616161616161 ff": "not UTF-8",
	"61 ff":                  "not UTF-8",
	"5b ffffffffffffffff":    "past the end",
	"9a 7fffffff":            "past the end",
	"a1 01 01":               "not text",
	"a2 6161 01 6161 02":     "repeat",
	"a2 60 01 60 02":         "repeat",
	// RFC 8949 puts the shorter key first.
	"a2 626964 01 656279746573 02":   "out of order",
	"01 01":                          "follow",
	strings.Repeat("81", 129) + "00": "deeper",
}

func TestParseRefuses(t *testing.T) {
	for input, want := range refused {
		if _, err := cbor.Parse(unhex(t, input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error about %q", input, err, want)
		}
	}
}

var transcoded = map[string]string{
	`null`:                                              "f6",
	`[ true , false ]`:                                  "82 f5 f4",
	`[0,-0,23,24,-1,-25,65536]`:                         "87 00 00 17 1818 20 3818 1a00010000",
	`18446744073709551615`:                              "1b ffffffffffffffff",
	`"é\n\u00e9\ud83d\ude00"`:                           "69 c3a9 0a c3a9 f09f9880",
	`{"id":1,"bytes":{"b":[],"":{}}}`:                   "a2 656279746573 a2 60 a0 6162 80 626964 01",
	"[" + strings.Repeat("1,", 23) + "[2]]":             "9818" + strings.Repeat("01", 23) + "8102",
	strings.Repeat("[", 128) + strings.Repeat("]", 128): strings.Repeat("81", 127) + "80",
}

func TestFromJSON(t *testing.T) {
	for input, want := range transcoded {
		got, err := cbor.FromJSON([]byte{0xEE}, []byte(input))
		if err != nil || !bytes.Equal(got, unhex(t, "ee"+want)) {
			t.Errorf("%.40s: got %x, %v; want ee%s", input, got, err, want)
		}
	}
	for _, input := range []string{
		``, `1.5`, `1e3`, `01`, `-`, `18446744073709551616`, `[1,]`, `[1 2]`, `{"a":1,"a":2}`, `{"a"}`, `{a:1}`,
		`"open`, `"\`, "\"\n\"", "\"\xff\"", `tru`, `1 1`, "1\x00", strings.Repeat("[", 129) + strings.Repeat("]", 129),
	} {
		if got, err := cbor.FromJSON(nil, []byte(input)); err == nil {
			t.Errorf("%.40q gave %x", input, got)
		}
	}
}

func TestIntegers(t *testing.T) {
	ascending := []cbor.Value{unhex(t, "3b ffffffffffffffff")}
	for _, n := range []int64{math.MinInt64, -257, -25, -24, -1, 0, 23, 24, 256, math.MaxInt64} {
		v := cbor.Value(cbor.AppendInt(nil, n))
		if got, ok := v.Int(); !ok || got != n {
			t.Errorf("%d came back as %d, %v", n, got, ok)
		}
		ascending = append(ascending, v)
	}
	ascending = append(ascending, cbor.AppendUint(nil, math.MaxUint64))
	for i, a := range ascending {
		if _, fits := a.Int(); fits != (i > 0 && i < len(ascending)-1) {
			t.Errorf("%x: fits is %v", a, fits)
		}
		for j, b := range ascending {
			if got := cbor.CompareInts(a, b); got != max(-1, min(i-j, 1)) {
				t.Errorf("CompareInts(%x, %x) = %d", a, b, got)
			}
		}
	}
}

// rewrite encodes a value again from its decoded parts.
func rewrite(dst []byte, v cbor.Value) []byte {
	if text, ok := v.Text(); ok {
		return cbor.AppendText(dst, text)
	}
	if data, ok := v.Bytes(); ok {
		return cbor.AppendBytes(dst, data)
	}
	if n, ok := v.Int(); ok {
		return cbor.AppendInt(dst, n)
	}
	if n, ok := v.Uint(); ok {
		return cbor.AppendUint(dst, n)
	}
	switch {
	case v.IsArray():
		dst = cbor.AppendArray(dst, v.Len())
		for item := range v.Items() {
			dst = rewrite(dst, item)
		}
	case v.IsMap():
		dst = cbor.AppendMap(dst, v.Len())
		for key := range v.Pairs() {
			dst = rewrite(cbor.AppendText(dst, key), v.Get(string(key)))
		}
	default:
		dst = append(dst, v...)
	}
	return dst
}

// FuzzParse checks that what is accepted has no other encoding.
func FuzzParse(f *testing.F) {
	for input := range refused {
		f.Add(unhex(f, input))
	}
	for _, input := range transcoded {
		f.Add(unhex(f, input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := cbor.Parse(data); err == nil && !bytes.Equal(rewrite(nil, v), data) {
			t.Errorf("%x was accepted, but encodes as %x", data, rewrite(nil, v))
		}
	})
}

// FuzzFromJSON checks that only JSON is accepted, and that its spelling does not matter.
func FuzzFromJSON(f *testing.F) {
	for input := range transcoded {
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := cbor.FromJSON(nil, text)
		if err != nil {
			return
		}
		if _, err := cbor.Parse(got); err != nil || !json.Valid(text) {
			t.Fatalf("%q gave %x: %v", text, got, err)
		}
		var value any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		respelt, _ := json.MarshalIndent(value, "", " ")
		if again, err := cbor.FromJSON(nil, respelt); err != nil || !bytes.Equal(again, got) {
			t.Errorf("%q gave %x, but %q gave %x, %v", text, got, respelt, again, err)
		}
	})
}
