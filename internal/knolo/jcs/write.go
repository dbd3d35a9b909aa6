// Package jcs reads JSON as JavaScript does, and writes it in the canonical form
// of RFC 8785, so that digests agree with those of a JavaScript program.
//
// JavaScript's strings are UTF-16 and may hold half of a surrogate pair, which
// encoding/json would replace. Here a string is UTF-8 in which such a half takes
// the three bytes that its number would (the encoding known as WTF-8). It is
// written as \udxxx. A number is the nearest double, and an overflow is written
// as null.
package jcs

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
)

// A Value can be written as canonical JSON.
type Value interface{ write(*bufio.Writer) }

// The values that a program builds. One that was read is a [Raw].
type (
	// A String is in WTF-8.
	String string
	// A Number is a double.
	Number float64
	// A Bool is true or false.
	Bool bool
	// Null is null.
	Null struct{}
	// An Object is written with its keys sorted. A nil value or an absent Raw is left out.
	Object map[string]Value
	// A List makes its items as they are written, so a long one takes no memory.
	List iter.Seq[Value]
)

// ListOf returns the list of what value makes of each item.
func ListOf[T any](items []T, value func(T) Value) List {
	return func(yield func(Value) bool) {
		for _, item := range items {
			if !yield(value(item)) {
				return
			}
		}
	}
}

// Strings returns a list of strings.
func Strings(items []string) List { return ListOf(items, func(s string) Value { return String(s) }) }

// Encode returns the canonical JSON of v.
func Encode(v Value) []byte {
	var out bytes.Buffer
	writeTo(&out, v)
	return out.Bytes()
}

// Sum returns the SHA-256 of the canonical JSON of v, without holding that text.
func Sum(v Value) [sha256.Size]byte {
	hash := sha256.New()
	writeTo(hash, v)
	return [sha256.Size]byte(hash.Sum(nil))
}

// Equal reports whether two values have the same canonical JSON.
func Equal(a, b Value) bool { return Sum(a) == Sum(b) }

// writeTo takes only writers that never fail.
func writeTo(out io.Writer, v Value) {
	w := bufio.NewWriterSize(out, 512)
	v.write(w)
	_ = w.Flush()
}

func put(w *bufio.Writer, text string) { _, _ = w.WriteString(text) }

func (Null) write(w *bufio.Writer) { put(w, "null") }

func (b Bool) write(w *bufio.Writer) { put(w, strconv.FormatBool(bool(b))) }

func (n Number) write(w *bufio.Writer) {
	switch f := float64(n); {
	case f == 0:
		put(w, "0")
	case math.IsInf(f, 0) || math.IsNaN(f):
		put(w, "null")
	default:
		text, _ := json.Marshal(f) // spells every other double as JavaScript does
		put(w, string(text))
	}
}

var shortEscapes = [...]string{'\b': `\b`, '\t': `\t`, '\n': `\n`, '\f': `\f`, '\r': `\r`, '"': `\"`, '\\': `\\`}

func (s String) write(w *bufio.Writer) {
	put(w, `"`)
	text, from := string(s), 0
	for i := 0; i < len(text); i++ {
		if c := text[i]; c >= ' ' && c != '"' && c != '\\' && (c != halfLead || !isHalf(text[i:])) {
			continue
		}
		put(w, text[from:i])
		r, size := decodeRune(text[i:])
		if int(r) < len(shortEscapes) && shortEscapes[r] != "" {
			put(w, shortEscapes[r])
		} else {
			fmt.Fprintf(w, `\u%04x`, r)
		}
		from = i + size
	}
	put(w, text[from:])
	put(w, `"`)
}

func (l List) write(w *bufio.Writer) {
	put(w, "[")
	separator := ""
	for item := range l {
		put(w, separator)
		item.write(w)
		separator = ","
	}
	put(w, "]")
}

func (o Object) write(w *bufio.Writer) { writeObject(w, o) }

func writeObject[V Value](w *bufio.Writer, members map[string]V) {
	keys := make([]string, 0, len(members))
	for key, member := range members {
		if v := Value(member); v != nil && v != (Raw{}) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, Compare)
	put(w, "{")
	for i, key := range keys {
		if i > 0 {
			put(w, ",")
		}
		String(key).write(w)
		put(w, ":")
		members[key].write(w)
	}
	put(w, "}")
}
