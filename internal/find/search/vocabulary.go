package search

import (
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A termID names a term during a build. From the low bit up it holds whether
// the term is a stop word, whether it is another language's, its shard, and its
// number there.
type termID uint32

func (id termID) shard() int     { return int(id >> 2 % shardCount) }
func (id termID) number() uint32 { return uint32(id >> 2 / shardCount) }

// length is what an atom with this term adds to a chunk's: nothing for a stop word.
func (id termID) length() int { return int(^id & 1) }

// foreign is 1 for a stop word of another language, and otherwise 0.
func (id termID) foreign() uint64 { return uint64(id >> 1 & 1) }

// The value of a term in its shard's table is its number, and two flags.
const (
	wordFlag    = 1 << 31 // it is the term of a word, and not only of an identifier or a gram
	foreignFlag = 1 << 30
	numberMask  = foreignFlag - 1
)

// maxForeignBytes spares most new terms a look-up. Hardly a stop word is longer.
const maxForeignBytes = 8

// A vocabulary numbers the terms of a part as the workers meet them. They
// share it, so that there is nothing to merge.
type vocabulary struct {
	part    *part
	number  uint8                    // among the build's vocabularies
	foreign map[string]bool          // nil unless chunks may move to a second language
	logs    [][shardCount]postingLog // by worker
	locks   [shardCount]struct {
		sync.Mutex
		_ [56]byte // a cache line each
	}
}

func newVocabulary(language *analysis.Language, number uint8, workers int) *vocabulary {
	p := &part{language: language}
	p.lexicon = sync.OnceValue(p.newLexicon)
	return &vocabulary{part: p, number: number, logs: make([][shardCount]postingLog, workers)}
}

func (v *vocabulary) intern(term []byte, isWord bool) termID {
	var value uint32
	if isWord {
		value = wordFlag
	}
	hash := hashOf(term)
	shard := shardOf(hash)
	v.locks[shard].Lock()
	defer v.locks[shard].Unlock()
	terms := &v.part.shards[shard].terms
	if known := terms.find(term, hash); known != nil {
		if value |= known.get(); value != known.get() {
			known.set(value)
		}
	} else {
		if value |= uint32(terms.len); len(term) <= maxForeignBytes && v.foreign[string(term)] {
			value |= foreignFlag
		}
		terms.add(term, hash, value)
	}
	id := (termID(value&numberMask)*shardCount + termID(shard)) << 2
	if value&foreignFlag != 0 {
		id |= 2
	}
	if analysis.IsStop(term) {
		id |= 1
	}
	return id
}
