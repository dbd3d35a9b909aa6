package search

import (
	"encoding/binary"
	"math"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A sieve tells quickly that a text lacks a phrase. A phrase of common words
// leaves most of an image to be read, and a finder is far too slow for that.
//
// It is the shift-and search over words: bit n of the state says that the last
// n words were the phrase's first n, so bit 0 is always set. What a whole run
// does to the state is worked out once, and remembered. It serves one goroutine.
type sieve struct {
	viewer        viewer
	cutter        analysis.Cutter
	finder        *finder
	atoms, wholes []int // the start of the phrase, by the matcher's numbers
	slots         [1 << sieveBits]sieveSlot
	used          int
}

const (
	sieveBits = 14
	// maxSieveWords is how much of a phrase fits in a state.
	maxSieveWords = 15
)

type sieveSlot struct {
	key           runKey // zero if free
	atoms, wholes move
}

// A runKey holds the bytes of a run that is short enough.
type runKey struct{ low, high uint64 }

// A move takes a state to state<<shift&keep | set. The phrase ends within the
// run if the state before has a bit of ends.
type move struct{ shift, keep, set, ends uint16 }

func newSieve(r *reading, phrase int) *sieve {
	f := newFinder(r)
	atoms, wholes := f.phrases[phrase].atoms.numbers, f.phrases[phrase].wholes.numbers
	return &sieve{
		viewer: viewer{rules: r.rules}, cutter: analysis.Cutter{Extended: r.rules.extendedTokens}, finder: f,
		atoms: atoms[:min(len(atoms), maxSieveWords)], wholes: wholes[:min(len(wholes), maxSieveWords)],
	}
}

// passes reports whether a text has the start of the phrase, in either spelling.
func (s *sieve) passes(text []byte) bool {
	var atoms, wholes, ended uint16 = 1, 1, 0
	var spare sieveSlot
	for at := 0; at < len(text) && ended == 0; {
		var runs []analysis.Run
		runs, at = s.cutter.Next(text, at)
		for _, run := range runs {
			slot := &spare
			key, short := keyOfRun(text, run)
			if short {
				slot = s.slot(key)
			}
			if slot.key != key || !short {
				if s.used >= len(s.slots)*3/4 {
					slot = &spare
				}
				s.learn(slot, key, text, run)
			}
			ended |= atoms&slot.atoms.ends | wholes&slot.wholes.ends
			atoms = atoms<<(slot.atoms.shift&15)&slot.atoms.keep | slot.atoms.set
			wholes = wholes<<(slot.wholes.shift&15)&slot.wholes.keep | slot.wholes.set
		}
	}
	return ended != 0
}

// keyOfRun relies on no run having the byte 0.
func keyOfRun(text []byte, r analysis.Run) (key runKey, ok bool) {
	size := uint(r.End - r.Start)
	if size > 16 || r.Start+16 > len(text) {
		return runKey{}, false
	}
	low, high := binary.LittleEndian.Uint64(text[r.Start:]), binary.LittleEndian.Uint64(text[r.Start+8:])
	return runKey{low & keyMasks[size].low, high & keyMasks[size].high}, true
}

var keyMasks = func() (masks [17]runKey) {
	for size := range masks {
		masks[size] = runKey{math.MaxUint64 >> (64 - 8*min(size, 8)), math.MaxUint64 >> (64 - 8*max(size-8, 0))}
	}
	return masks
}()

// slot returns the slot that has a key, or the free one where it belongs.
func (s *sieve) slot(key runKey) *sieveSlot {
	i := (key.low*goldenRatio>>32 ^ key.low ^ key.high) * goldenRatio >> (64 - sieveBits)
	for s.slots[i].key != key && s.slots[i].key.low != 0 {
		i = (i + 1) % (1 << sieveBits)
	}
	return &s.slots[i]
}

func (s *sieve) learn(slot *sieveSlot, key runKey, text []byte, run analysis.Run) {
	s.finder.reset()
	s.finder.lexer.RunTokens(text, run, s.finder.take)
	*slot = sieveSlot{key, newMove(s.atoms, s.finder.spelled.atoms), newMove(s.wholes, s.finder.spelled.wholes)}
	if key.low != 0 {
		s.used++
	}
}

func newMove(phrase []int, words []span) move {
	m, last := move{keep: math.MaxUint16, set: 1}, uint16(1)<<len(phrase)
	for _, word := range words {
		var places uint16
		for n, number := range phrase {
			if number == word.number {
				places |= 2 << n
			}
		}
		m.shift, m.keep, m.set = m.shift+1, m.keep<<1&places, m.set<<1&places|1
		m.ends |= m.keep&last>>m.shift | m.set&last>>len(phrase)
	}
	return m
}
