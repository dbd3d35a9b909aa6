// Package hashing computes Knolo's domain-separated digests: SHA-256 over
// "knolo:", the domain, ":v1", a zero byte, and then the payload.
package hashing

import (
	"crypto/sha256"
	"hash"
)

// Sum returns the digest, in the given domain, of the parts joined together.
func Sum(domain string, parts ...[]byte) [32]byte {
	h := sha256.New()
	var prefix [64]byte
	h.Write(appendPrefix(prefix[:0], domain))
	for _, part := range parts {
		h.Write(part)
	}
	var sum [32]byte
	h.Sum(sum[:0])
	return sum
}

// A Hasher computes one digest after another in a single domain, without
// allocating. It gathers small parts, since SHA-256 is fastest on long runs.
type Hasher struct {
	state    hash.Hash
	prefix   []byte
	gathered []byte
	sum      [32]byte
}

const (
	gatherBytes   = 4 << 10
	longPartBytes = 512 // from here on, a copy costs more than it saves
)

// New returns a Hasher that is ready for its first payload.
func New(domain string) *Hasher {
	prefix := appendPrefix(nil, domain)
	return &Hasher{state: sha256.New(), prefix: prefix, gathered: append(make([]byte, 0, gatherBytes), prefix...)}
}

// Add appends part to the payload.
func (h *Hasher) Add(part []byte) {
	if len(part) < longPartBytes && len(h.gathered)+len(part) <= gatherBytes {
		h.gathered = append(h.gathered, part...)
		return
	}
	h.state.Write(h.gathered)
	h.state.Write(part)
	h.gathered = h.gathered[:0]
}

// Finish returns the payload's digest and starts the next payload.
func (h *Hasher) Finish() [32]byte {
	h.state.Write(h.gathered)
	h.state.Sum(h.sum[:0])
	h.state.Reset()
	h.gathered = append(h.gathered[:0], h.prefix...)
	return h.sum
}

func appendPrefix(dst []byte, domain string) []byte {
	return append(append(append(dst, "knolo:"...), domain...), ":v1\x00"...)
}
