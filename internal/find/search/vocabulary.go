package search

import (
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A termID names a term during a build. From the low bit up it holds whether
// the term is a stop word, its shard, and its number there.
type termID uint32

func (id termID) shard() int     { return int(id >> 1 % shardCount) }
func (id termID) number() uint32 { return uint32(id >> 1 / shardCount) }

// length is what an atom with this term adds to a chunk's: nothing for a stop word.
func (id termID) length() int { return int(^id & 1) }

// A vocabulary numbers the terms of an index as the workers meet them. They
// share it, so that there is nothing to merge.
type vocabulary struct {
	index *Index
	locks [shardCount]struct {
		sync.Mutex
		_ [56]byte // a cache line each
	}
}

func (v *vocabulary) intern(term []byte) termID {
	hash := hashOf(term)
	shard := shardOf(hash)
	v.locks[shard].Lock()
	defer v.locks[shard].Unlock()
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
