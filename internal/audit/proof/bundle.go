package proof

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/image"
)

// The limits of a bundle. Export keeps to them too, so it makes none that Check refuses.
const (
	maxMembers = 200_000
	// maxDirectoryBytes holds the zip's list of that many members, with the longest names.
	maxDirectoryBytes = 48 << 20
	maxExpandedBytes  = 4 << 30
	maxLineBytes      = 16 << 20
	maxCommitBytes    = 1 << 20
	maxIDsBytes       = image.MaxBytes / 2 // they are streamed
	maxObjectBytes    = 64 << 20
	maxAllObjectBytes = 256 << 20 // a check keeps them in memory
)

// Caveats says what a bundle that passes its check does not prove.
var Caveats = []string{
	"It does not prove that no other call was made: the exporter chose these entries.",
	"It does not prove that an entry was true when it was written. The signer vouches that the trail held it, " +
		"and had only grown since the signer's last checkpoint. The time, user and host are the writer's word.",
	"It holds whole pieces of documents, even where only a part was shown, and fingerprints from which a guessed text can be confirmed. " +
		"What a call asked, and the words that a search tried in its place, can be from other documents.",
}

func lineName(seq uint64) string  { return fmt.Sprintf("entries/%d.json", seq) }
func proofName(seq uint64) string { return fmt.Sprintf("entries/%d.tlog-proof", seq) }

func commitName(state image.Digest) string { return "images/" + state.Hex() + "/commit.cbor" }
func idsName(state image.Digest) string    { return "images/" + state.Hex() + "/ids" }

func objectName(state, id image.Digest) string {
	return "images/" + state.Hex() + "/" + id.Hex() + ".cbor"
}

var memberName = regexp.MustCompile(`^(?:entries/([1-9][0-9]{0,17})\.(?:json|tlog-proof)|images/([0-9a-f]{64})/(?:commit\.cbor|ids|([0-9a-f]{64})\.cbor))$`)

// A budget holds a bundle's members to its limits.
type budget struct{ members, expanded, objects uint64 }

// spend counts a member whose name is one of a bundle's.
func (b *budget) spend(name string, size uint64) error {
	var limit uint64
	switch {
	case strings.HasSuffix(name, ".json"):
		limit = maxLineBytes
	case strings.HasSuffix(name, ".tlog-proof"):
		limit = maxNoteBytes
	case strings.HasSuffix(name, "/commit.cbor"):
		limit = maxCommitBytes
	case strings.HasSuffix(name, "/ids"):
		limit = maxIDsBytes
	default:
		limit = maxObjectBytes
		b.objects += size
	}
	b.members++
	b.expanded += size
	switch {
	case size > limit:
		return fmt.Errorf("%s has %d bytes, and the limit is %d", name, size, limit)
	case b.members > maxMembers:
		return errTooManyMembers
	case b.objects > maxAllObjectBytes:
		return fmt.Errorf("a bundle holds at most %d MiB of objects", maxAllObjectBytes>>20)
	case b.expanded > maxExpandedBytes:
		return fmt.Errorf("a bundle expands to at most %d GiB", maxExpandedBytes>>30)
	}
	return nil
}

var errTooManyMembers = fmt.Errorf("a bundle holds at most %d files, two for each entry and one for each object", maxMembers)

// An inclusion is a file in C2SP's tlog-proof format.
type inclusion struct {
	index int64
	path  tlog.RecordProof
	note  []byte
}

func (p inclusion) encode() []byte {
	out := fmt.Appendf(nil, "c2sp.org/tlog-proof@v1\nindex %d\n", p.index)
	for _, hash := range p.path {
		out = fmt.Appendln(out, hash)
	}
	return append(append(out, '\n'), p.note...)
}

// parseInclusion accepts exactly what encode writes, so that no byte is free to change.
func parseInclusion(data []byte) (p inclusion, err error) {
	head, note, _ := bytes.Cut(data, []byte("\n\n"))
	p.note = note
	if lines := strings.Split(string(head), "\n"); len(lines) >= 2 {
		p.index, _ = strconv.ParseInt(strings.TrimPrefix(lines[1], "index "), 10, 64)
		for _, line := range lines[2:] {
			hash, _ := tlog.ParseHash(line)
			p.path = append(p.path, hash)
		}
	}
	if !bytes.Equal(p.encode(), data) {
		return inclusion{}, errors.New("it is not a proof in the format c2sp.org/tlog-proof@v1")
	}
	return p, nil
}
