// Package journal keeps a hash-chained log of opaque JSON entries in a folder
// that several processes share.
//
//	DIR/journal.lock                             held while anything below changes
//	DIR/journal.state                            a hint that one writer leaves the next
//	DIR/journal/00000000000000000001.jsonl.zst   a sealed segment, named for its first entry
//	DIR/journal/00000000000000004097.jsonl       the active segment
//	DIR/journal/00000000000000004100-<hex>.torn  the bytes of an interrupted write
//
// Every line of a segment is
//
//	{"seq":N,"prev":"<64 hex>","entry":ENTRY,"hash":"<64 hex>"}
//
// where hash is the BLAKE3 of the bytes before `,"hash":`, and prev is the
// hash of line N-1, or zeros for line 1.
//
// Three invariants give the order of writes. A line is acknowledged only once
// it, and the name of its file, are synced. A full segment is never written
// again, so sealing can start over at any point. Bytes are removed only when a
// synced copy exists, when they were never acknowledged, or by [Tx.Remove].
package journal

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/blake3"
)

// MaxEntryBytes bounds one entry, and with it the memory that a reader needs.
const MaxEntryBytes = 64 << 20

const (
	seqKey   = `{"seq":`
	prevKey  = `,"prev":"`
	entryKey = `","entry":`
	hashKey  = `,"hash":"`
	lineEnd  = "\"}\n"

	hashDigits   = 2 * len(Hash{})
	maxSeqDigits = 20
	trailerBytes = len(hashKey) + hashDigits + len(lineEnd)
	frameBytes   = len(seqKey) + maxSeqDigits + len(prevKey) + hashDigits + len(entryKey) + trailerBytes
	maxLineBytes = MaxEntryBytes + frameBytes
)

var (
	errFrame = errors.New("the line is not a journal entry")
	errHash  = errors.New("the line does not match its hash")
)

// Hash is the BLAKE3 hash of a line.
type Hash [32]byte

// Head names an entry and, through the chain, all before it.
// The zero Head is that of an empty journal.
type Head struct {
	Seq  uint64
	Hash Hash
}

// String gives the head as one token, SEQ:HASH, which is what a checkpoint is.
func (h Head) String() string { return fmt.Sprintf("%d:%x", h.Seq, h.Hash[:]) }

// ParseHead reads the token that [Head.String] gives.
func ParseHead(token string) (Head, error) {
	digits, sum, _ := strings.Cut(token, ":")
	seq, err := strconv.ParseUint(digits, 10, 64)
	hash, ok := parseHash([]byte(sum))
	if err != nil || !ok {
		return Head{}, errors.New("expected an entry number, a colon and 64 lowercase hex digits")
	}
	return Head{seq, hash}, nil
}

// MarshalText implements [encoding.TextMarshaler].
func (h Head) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Head) UnmarshalText(token []byte) (err error) {
	*h, err = ParseHead(string(token))
	return err
}

// Mark is the place just after an entry.
type Mark struct {
	Head
	Segment uint64 // the number of the segment's first entry
	Offset  int64  // within the segment's uncompressed bytes
}

// line is a parsed line whose hash holds.
type line struct {
	Head
	prev        Hash
	text, entry []byte
}

// appendLine appends the line that puts entry after prev.
func appendLine(dst []byte, prev Head, entry []byte) ([]byte, Head) {
	start := len(dst)
	dst = strconv.AppendUint(append(dst, seqKey...), prev.Seq+1, 10)
	dst = hex.AppendEncode(append(dst, prevKey...), prev.Hash[:])
	dst = append(append(dst, entryKey...), entry...)
	head := Head{prev.Seq + 1, blake3.Sum256(dst[start:])}
	return appendTrailer(dst, head.Hash), head
}

func appendTrailer(dst []byte, hash Hash) []byte {
	return append(hex.AppendEncode(append(dst, hashKey...), hash[:]), lineEnd...)
}

// parseLine accepts exactly what appendLine writes.
func parseLine(text []byte) (line, error) {
	if len(text) < trailerBytes {
		return line{}, errFrame
	}
	body, trailer := text[:len(text)-trailerBytes], text[len(text)-trailerBytes:]
	rest, hasSeq := bytes.CutPrefix(body, []byte(seqKey))
	digits, rest, hasPrev := bytes.Cut(rest, []byte(prevKey))
	sum, entry, hasEntry := bytes.Cut(rest, []byte(entryKey))
	seq, err := strconv.ParseUint(string(digits), 10, 63)
	prev, isHash := parseHash(sum)
	if !hasSeq || !hasPrev || !hasEntry || !isHash || err != nil || digits[0] == '0' {
		return line{}, errFrame
	}
	hash := Hash(blake3.Sum256(body))
	if !bytes.Equal(trailer, appendTrailer(make([]byte, 0, trailerBytes), hash)) {
		return line{}, errHash
	}
	return line{Head{seq, hash}, prev, text[:len(text)-1], entry}, nil
}

func parseHash(digits []byte) (hash Hash, ok bool) {
	if len(digits) != hashDigits || bytes.ContainsAny(digits, "ABCDEF") {
		return Hash{}, false
	}
	_, err := hex.Decode(hash[:], digits)
	return hash, err == nil
}
