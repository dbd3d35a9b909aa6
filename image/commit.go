package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// A superblock is its magic, a u64 generation, the u64 offset and length of the
// commit segment, the commit digest, the state root, and a checksum of all that.
const superblockSize = 128

type commit struct {
	payload                           []byte // a copy, so that it does not keep a compressed file in memory
	digest, stateRoot                 Digest
	objectRoot, eventRoot, policyRoot Digest
}

var commitFields = []field{
	{"actor", nonEmptyText}, {"eventRoot", aDigest}, {"eventSegmentDigest", aDigest},
	{"objectRoot", aDigest}, {"objectSegmentDigest", aDigest}, {"parents", digestList},
	{"policyRoot", aDigest}, {"runtimeContract", aDigest}, {"schemaRoot", aDigest},
	{"sequence", aCounter}, {"transactionRoot", aDigest}, {"version", versionOne}, {"views", digestMap},
}

// activeCommit checks the commit, and that it is tied to a superblock and to
// the other two segments' headers.
func (c *container) activeCommit() (commit, error) {
	if err := c.commit.checkDigest(); err != nil {
		return commit{}, err
	}
	digest := hashing.Sum("commit", c.commit.payload)
	found := commit{payload: bytes.Clone(c.commit.payload), digest: digest, stateRoot: hashing.Sum("state", digest[:])}
	// An image has one commit, so whichever superblock is active says the same.
	a, b := c.head[headerSize:][:superblockSize], c.head[headerSize+superblockSize:][:superblockSize]
	if !c.superblockNames(a, found) && !c.superblockNames(b, found) {
		return commit{}, errors.New("neither superblock is intact and points to the commit")
	}

	r := newRecordReader(c.commit.payload, commitFields)
	err := r.next()
	if err == nil {
		err = r.End()
	}
	if err == nil && repeats(r.get("parents")) {
		err = errors.New("a parent is repeated")
	}
	if err != nil {
		return commit{}, fmt.Errorf("the commit: %w", err)
	}
	if r.digest("objectSegmentDigest") != c.objects.digest || r.digest("eventSegmentDigest") != c.events.digest {
		return commit{}, errors.New("the commit names other segment digests than the segments' headers do")
	}
	found.objectRoot, found.eventRoot, found.policyRoot = r.digest("objectRoot"), r.digest("eventRoot"), r.digest("policyRoot")
	return found, nil
}

func (c *container) superblockNames(block []byte, want commit) bool {
	return bytes.HasPrefix(block, []byte("KNLOSB1\x00")) &&
		hashing.Sum("superblock", block[:96]) == [32]byte(block[96:]) &&
		binary.LittleEndian.Uint64(block[16:]) == uint64(c.commit.offset) &&
		binary.LittleEndian.Uint64(block[24:]) == uint64(segmentHeaderSize+len(c.commit.payload)) &&
		Digest(block[32:64]) == want.digest && Digest(block[64:96]) == want.stateRoot
}

func repeats(list cbor.Value) bool {
	seen := map[string]bool{}
	for item := range list.Items() {
		seen[string(item)] = true
	}
	return len(seen) != list.Len()
}
