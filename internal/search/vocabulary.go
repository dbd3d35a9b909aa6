package search

import (
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/analysis"
)

// A termID names a term during a build. From the low bit up it holds whether
// the term is a stop word, its shard, and its number there.
type termID uint32

func (id termID) isStop() bool   { return id&1 != 0 }
func (id termID) shard() int     { return int(id >> 1 % shardCount) }
func (id termID) number() uint32 { return uint32(id >> 1 / shardCount) }

// A vocabulary numbers the terms of an index as the workers meet them. They
// share it, so that a word is stemmed and stored once however many they are.
type vocabulary struct {
	index     *Index
	termLocks [shardCount]sync.Mutex
	words     [shardCount]struct {
		sync.Mutex
		table // from a word to its termID
	}
}

// idOf returns the id of the term of a token's word.
func (v *vocabulary) idOf(word []byte, stemmer *analysis.Stemmer) termID {
	if analysis.Verbatim(word) {
		return v.intern(word)
	}
	hash := hashOf(word)
	words := &v.words[shardOf(hash)]
	words.Lock() // always before a term's lock
	defer words.Unlock()
	id, known := words.get(word, hash)
	if !known {
		id = uint32(v.intern(stemmer.Term(word)))
		words.add(word, hash, id)
	}
	return termID(id)
}

func (v *vocabulary) intern(term []byte) termID {
	hash := hashOf(term)
	shard := shardOf(hash)
	v.termLocks[shard].Lock()
	defer v.termLocks[shard].Unlock()
	terms := &v.index.shards[shard].terms
	number, known := terms.get(term, hash)
	if !known {
		number = uint32(terms.len)
		terms.add(term, hash, number)
	}
	id := (termID(number)*shardCount + termID(shard)) << 1
	if analysis.IsStop(term) {
		id |= 1
	}
	return id
}
