package kar

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

const maxSafeInteger = 1<<53 - 1

// A Flaw is why a saved result or trace does not verify. It is an answer, not an error.
type Flaw struct {
	Code   Code
	Reason string
}

// A Code names a kind of Flaw, or a status that decides nothing.
type Code string

// A reader turns JSON into this package's types. Its first flaw sticks, and
// later reads go on with zero values, so that a format reads as a list of rules.
type reader struct {
	code Code // of a flaw that is found from here on
	flaw *Flaw
}

func (r *reader) require(ok bool, format string, args ...any) {
	if !ok && r.flaw == nil {
		r.flaw = &Flaw{r.code, fmt.Sprintf(format, args...)}
	}
}

// An input is a value, which may be absent, with its place for messages.
type input struct {
	jcs.Raw
	place  string
	reader *reader
}

// A record is an input with its members.
type record struct {
	input
	jcs.Fields
}

func (r *reader) input(value jcs.Raw, place string) input { return input{value, place, r} }

// must notes a flaw unless ok. rule goes on from "must".
func (in input) must(ok bool, rule string) {
	switch {
	case ok:
	case in.Present():
		in.reader.require(false, "%s must %s", in.place, rule)
	default:
		in.reader.require(false, "%s is missing, and must %s", in.place, rule)
	}
}

// members takes anything but an object as one without members.
func (in input) members() record { return record{in, in.Fields()} }

func (in input) object() record {
	in.must(in.IsObject(), "be an object")
	return in.members()
}

// only reads an object that has no keys but these. One that it lacks is noticed when it is read.
func (in input) only(keys ...string) record {
	for key := range in.Pairs() {
		if !slices.Contains(keys, key) {
			in.reader.require(false, "%s has the unknown key %q; its keys are %s", in.place, clip(key), strings.Join(keys, ", "))
			break
		}
	}
	return in.object()
}

func (r record) get(key string) input { return r.reader.input(r.Fields[key], r.place+"."+key) }

// list yields items until there is a flaw.
func (in input) list() iter.Seq[input] {
	in.must(in.IsList(), "be a list")
	return func(yield func(input) bool) {
		i := 0
		for item := range in.Items() {
			if in.reader.flaw != nil || !yield(in.reader.input(item, in.place+"["+strconv.Itoa(i)+"]")) {
				return
			}
			i++
		}
	}
}

func listOf[T any](in input, read func(input) T) (items []T) {
	for item := range in.list() {
		items = append(items, read(item))
	}
	return items
}

// optional gives the zero value for an absent input.
func optional[T any](in input, read func(input) T) (value T) {
	if in.Present() {
		return read(in)
	}
	return value
}

func (in input) text() string {
	s, ok := in.Text()
	in.must(ok, "be a string")
	return s
}

func (in input) name() string {
	s, _ := in.Text()
	in.must(s != "", "be a string that is not empty")
	return s
}

// within checks the length of the input's string.
func (in input) within(units int, s string) string {
	in.must(jcs.Len(s) <= units, "have at most "+strconv.Itoa(units)+" UTF-16 code units")
	return s
}

func (in input) oneOf(choices ...string) string {
	s, ok := in.Text()
	if !ok || !slices.Contains(choices, s) {
		in.must(false, "be \""+strings.Join(choices, "\" or \"")+"\"")
	}
	return s
}

// nameSet reads a list of distinct names, and sorts it.
func (in input) nameSet() []string {
	return sortDistinct(in, listOf(in, input.name), func(s string) string { return s })
}

// sortDistinct sorts the items that were read from in by their keys, which must differ.
func sortDistinct[T any](in input, items []T, key func(T) string) []T {
	slices.SortFunc(items, func(a, b T) int { return jcs.Compare(key(a), key(b)) })
	for i := 1; i < len(items); i++ {
		if key(items[i]) == key(items[i-1]) {
			in.reader.require(false, "%s has %q twice", in.place, clip(key(items[i])))
			break
		}
	}
	return items
}

// date checks only the shape: dates are compared as strings.
func (in input) date() string {
	s, _ := in.Text()
	in.must(len(s) == 10 && s[4] == '-' && s[7] == '-' && isDigits(s[:4]) && isDigits(s[5:7]) && isDigits(s[8:]), "be a date such as 2025-06-30")
	return s
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func (in input) digest() image.Digest {
	s, _ := in.Text()
	d, err := image.ParseDigest(s)
	in.must(err == nil, "be sha256- and 64 lowercase hex digits")
	return d
}

func (in input) flag() bool {
	value, ok := in.Bool()
	in.must(ok, "be true or false")
	return value
}

func (in input) between(least, most int64) int64 {
	n, ok := in.Integer()
	switch {
	case ok && n >= float64(least) && n <= float64(most):
		return int64(n)
	case least == most:
		in.must(false, fmt.Sprintf("be %d", least))
	default:
		in.must(false, fmt.Sprintf("be an integer from %d to %d", least, most))
	}
	return least
}

// count reads a bound. One past what an int holds bounds nothing either.
func (in input) count() int { return int(min(in.between(0, maxSafeInteger), math.MaxInt)) }

func (in input) equal(want jcs.Value, rule string) {
	in.must(in.reader.flaw != nil || jcs.Equal(in.Raw, want), rule)
}

// clip makes a caller's string fit to quote in a message.
func clip(s string) string { return jcs.WellFormed(text.Clip(s, 80)) }
