// Package search ranks the chunks of Knolo images with BM25F.
//
// An [Index] lives in memory only. Its chunks are numbered in the order of their
// object ids. It has one part for each language of its chunks, and a part's terms
// are spread by hash over shards, each laid out as
//
//	terms     hash table from a term to its number in the shard
//	starts    for each number, where its postings begin
//	peaks     for each number, the highest impact among its postings
//	postings  four bytes each: 23 bits of chunk number, 9 bits of impact
//
// An impact is all of BM25F but the term's rarity, so a score is a sum of
// products. Postings have one size so that a search can leap over those that
// cannot win. There are no positions: phrases and excerpts read the text again.
//
// Hashes and term numbers differ from one build to the next. Results do not:
// they are integers that follow from the images and the request alone, and a
// [Plan] holds what is needed to compute one image's share of them again.
package search

import (
	"hash/maphash"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// An Index makes one image's chunks searchable. It never changes, and is safe
// for concurrent use.
type Index struct {
	img     *image.Image
	objects []int32           // by chunk number: the object's position in the image
	paths   []string          // by chunk number
	pairs   []stopPairs       // by chunk number
	parts   []*part           // the image's main language first
	partOf  []uint8           // by chunk number, or nil if there is one part
	copies  map[int32][]int32 // for each chunk that is not unique, all with its passage, by path
	copied  []uint64          // a bit for each chunk in copies, which a ranking asks too often for a map
}

// A part indexes the chunks of one language.
type part struct {
	language *analysis.Language
	shards   [shardCount]shard
	lexicon  func() *lexicon // made when a word is first found absent
}

// With 64 shards, builders seldom wait for one another, and a shard's postings
// fit a core's cache while they are put in order.
const (
	shardBits  = 6
	shardCount = 1 << shardBits
)

type shard struct {
	terms    table
	starts   []uint32
	peaks    []uint16
	postings []posting
}

var hashSeed = maphash.MakeSeed()

func hashOf(key []byte) uint64 { return maphash.Bytes(hashSeed, key) }

// shardOf uses the top of a hash, and leaves the bottom to the shard's table.
func shardOf(hash uint64) int { return int(hash >> (64 - shardBits)) }

// lookup returns a term's postings and their highest impact.
func (p *part) lookup(term []byte) (list postings, peak int64) {
	hash := hashOf(term)
	s := &p.shards[shardOf(hash)]
	value := s.terms.find(term, hash)
	if value == nil {
		return nil, 0
	}
	n := value.get() & numberMask
	return s.postings[s.starts[n]:s.starts[n+1]], int64(s.peaks[n])
}

func (x *Index) object(chunk int) image.Object { return x.img.Object(int(x.objects[chunk])) }

// A posting says that a chunk has a term, and with what impact.
type posting uint32

// maxChunks is more than fits in the largest image.
const maxChunks = 1 << (32 - impactBits)

func newPosting(chunk int, impact uint32) posting {
	return posting(chunk)<<impactBits | posting(impact)
}

func (p posting) chunk() int    { return int(p >> impactBits) }
func (p posting) impact() int64 { return int64(p & maxImpact) }

// postings ascend by chunk.
type postings []posting

// from returns the postings of chunk and later ones. It gallops, so its cost
// grows with the logarithm of the distance covered.
func (list postings) from(chunk int) postings {
	target := newPosting(chunk, 0)
	step := 1
	for step <= len(list) && list[step-1] < target {
		list = list[step:]
		step *= 2
	}
	i, _ := slices.BinarySearch(list[:min(step-1, len(list))], target)
	return list[i:]
}

func (list postings) startsAt(chunk int) bool { return len(list) > 0 && list[0].chunk() == chunk }
