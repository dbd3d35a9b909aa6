package proof

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// A Checkpoint is the size and root of a tree, as a note in C2SP's
// tlog-checkpoint format. Reading one does not check its signature.
type Checkpoint struct {
	Origin string    `json:"origin"` // the key's name
	Size   int64     `json:"size"`
	Root   tlog.Hash `json:"root"`
	// signatures have the origin's name, which another key may have too. Those that witnesses add are passed over.
	signatures []note.Signature
}

func (c *Checkpoint) text() string { return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, c.Root) }

// Note returns the signed note, as a bundle holds it.
func (c *Checkpoint) Note() []byte {
	out := []byte(c.text() + "\n")
	for _, s := range c.signatures {
		out = fmt.Appendf(out, "— %s %s\n", s.Name, s.Base64)
	}
	return out
}

func newCheckpoint(signer note.Signer, size int64, root tlog.Hash) (*Checkpoint, error) {
	unsigned := Checkpoint{Origin: signer.Name(), Size: size, Root: root}
	signed, err := note.Sign(&note.Note{Text: unsigned.text()}, signer)
	if err != nil {
		return nil, err
	}
	return parseCheckpoint(signed)
}

// ReadCheckpoint reads the file that audit sign wrote.
func ReadCheckpoint(path string) (*Checkpoint, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the signed checkpoint: %w", err)
	}
	c, err := parseCheckpoint([]byte(text + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s is no signed checkpoint, as audit sign writes it: %w", path, err)
	}
	return c, nil
}

func parseCheckpoint(data []byte) (*Checkpoint, error) {
	// Without a key, note.Open gives the parsed note in its error.
	_, err := note.Open(data, nil)
	parsed, ok := errors.AsType[*note.UnverifiedNoteError](err)
	if !ok {
		return nil, errors.New("expected three lines, an empty one and a signature")
	}
	lines := strings.Split(parsed.Note.Text, "\n")
	if len(lines) != 4 {
		return nil, fmt.Errorf("expected three lines before the signature, found %d", len(lines)-1)
	}
	c := &Checkpoint{Origin: lines[0]}
	c.Size, _ = strconv.ParseInt(lines[1], 10, 64)
	c.Root, _ = tlog.ParseHash(lines[2])
	if c.text() != parsed.Note.Text || c.Size < 1 || c.Size >= trail.MaxTreeSize {
		return nil, errors.New("expected a name, a number of entries and a hash in base64")
	}
	c.signatures = slices.DeleteFunc(parsed.Note.UnverifiedSigs, func(s note.Signature) bool { return s.Name != c.Origin })
	if len(c.signatures) == 0 {
		return nil, fmt.Errorf("expected a signature by %.100q", c.Origin)
	}
	return c, nil
}

// CheckSignature requires that key has signed the checkpoint. It ignores what other keys have signed, whatever their names.
func (c *Checkpoint) CheckSignature(key *Verifier) error {
	own := slices.IndexFunc(c.signatures, func(s note.Signature) bool { return s.Name == key.Name() && s.Hash == key.KeyHash() })
	if own < 0 {
		return fmt.Errorf("the checkpoint is signed by the key %.100s+%08x, not by %s+%08x", c.Origin, c.signatures[0].Hash, key.Name(), key.KeyHash())
	}
	// Base64 has spare bits, which note.Open lets anyone change.
	_, malformed := base64.StdEncoding.Strict().DecodeString(c.signatures[own].Base64)
	if _, err := note.Open(c.Note(), note.VerifierList(key)); err != nil || malformed != nil {
		return errors.New("the checkpoint's signature is wrong: it was changed after it was signed")
	}
	return nil
}
