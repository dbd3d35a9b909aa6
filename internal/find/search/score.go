package search

import "math/bits"

// This file is BM25F in integers, because floating point differs between CPUs
// and a receipt must replay on any of them. With k1 = 1.5 and b = 0.6,
//
//	score  = Σ over the query's words of rarity × impact
//	rarity = log₂((chunks + 1) / (count + ½))
//	impact = tf / (tf + k1 × (1 − b + b × length / mean length))

// Fixed-point scales.
const (
	impactBits  = 9
	maxImpact   = 1<<impactBits - 1
	dampingBits = 10
	rarityBits  = 16
)

// damping returns the part of an impact's divisor that comes from the length of
// a chunk, given the total length of its image's chunks.
func damping(length, total uint64, chunks int) uint64 {
	relative := uint64(1) << dampingBits
	if total > 0 {
		relative = length * uint64(chunks) << dampingBits / total
	}
	return (6<<dampingBits + 9*relative) / 10
}

// impact is at least 1, so that every match scores.
func impact(tf, damping uint64) uint32 {
	tf <<= dampingBits
	return uint32(max(1, maxImpact*tf/(tf+damping)))
}

// rarity returns the weight, at least 1, of a word that count of the chunks have.
func rarity(count, chunks int64) int64 {
	return max(1, log2(uint64(2*chunks+2))-log2(uint64(2*count+1)))
}

// log2 returns the binary logarithm of n > 0 with rarityBits of fraction. Each
// squaring of the mantissa shifts one more bit of it above the point.
func log2(n uint64) int64 {
	const point = 31
	log := int64(bits.Len64(n) - 1)
	mantissa := n << bits.LeadingZeros64(n) >> (63 - point)
	for range rarityBits {
		mantissa = mantissa * mantissa >> point
		carry := mantissa >> (point + 1)
		mantissa >>= carry
		log = log<<1 | int64(carry)
	}
	return log
}
