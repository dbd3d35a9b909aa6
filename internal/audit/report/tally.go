package report

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// maxKeys bounds a tally's memory. Beyond it, the rarer half is forgotten.
const maxKeys = 20_000

// A Ref names a call.
type Ref struct {
	Trail  string
	Seq    uint64
	At     time.Time
	Number int // from 1. It tells the call from every other, whatever its trail.
}

// A Group is the calls that have something in common.
type Group[K comparable, V any] struct {
	Key    K
	Detail V
	Calls  int
	Latest Ref
	// Who is everyone who made one, in order.
	Who   []string
	order int
	added int // the Number of the last call that was added
}

// A Table is the largest groups, largest first.
type Table[K comparable, V any] struct {
	Rows []*Group[K, V]
	// Groups counts those that are not listed too.
	Groups int
	// Inexact says that groups were forgotten, so that every count is a least one.
	Inexact bool
}

type tally[K comparable, V any] struct {
	groups  map[K]*Group[K, V]
	made    int
	inexact bool
}

// add counts a call under a key, once however often it is added in a row.
func (t *tally[K, V]) add(key K, call Ref, who string) *Group[K, V] {
	g := t.groups[key]
	if g == nil {
		g = t.newGroup(key)
	} else if g.added == call.Number {
		return g
	}
	g.Calls++
	g.added = call.Number
	if !call.At.Before(g.Latest.At) {
		g.Latest = call
	}
	if i, known := slices.BinarySearch(g.Who, who); !known {
		g.Who = slices.Insert(g.Who, i, who)
	}
	return g
}

func (t *tally[K, V]) newGroup(key K) *Group[K, V] {
	if t.groups == nil {
		t.groups = map[K]*Group[K, V]{}
	}
	if len(t.groups) == maxKeys {
		t.inexact = true
		for _, rare := range t.sorted()[maxKeys/2:] {
			delete(t.groups, rare.Key)
		}
	}
	t.made++
	t.groups[key] = &Group[K, V]{Key: key, order: t.made}
	return t.groups[key]
}

func (t *tally[K, V]) sorted() []*Group[K, V] {
	return slices.SortedFunc(maps.Values(t.groups), func(a, b *Group[K, V]) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), b.Latest.At.Compare(a.Latest.At), cmp.Compare(a.order, b.order))
	})
}

func (t *tally[K, V]) table(rows int) Table[K, V] {
	all := t.sorted()
	return Table[K, V]{all[:min(len(all), rows)], len(all), t.inexact}
}
