// Package proof signs a trail, and proves chosen entries to someone who has
// only a public key. docs/storage.md specifies the files.
//
// The journal's lines are the leaves of an RFC 6962 tree, and a checkpoint is a
// signed note of its size and root. A bundle ties text to that signature:
//
//	checkpoint → entry → state root → commit → object ids → object
//
// Nothing here writes to a trail, and a server never runs any of it.
package proof

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/text/encoding"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

const (
	maxNameBytes = 256
	// maxNoteBytes bounds a key, a checkpoint with its witnesses' signatures, and a proof.
	// Signed-note asks for room for 16 signatures of 5 kB, which base64 makes a third larger.
	maxNoteBytes = 128 << 10
	signerPrefix = "PRIVATE+KEY+"
)

// ErrKeyName reports a name that a signed note cannot carry.
var ErrKeyName = fmt.Errorf("a key's name has 1 to %d bytes, and no space, control character or +, as in example.com/handbook", maxNameBytes)

var errSecretKey = errors.New("that is a signing key, which must stay secret; give the verifier key that audit keygen printed")

// GenerateKey writes a new signing key to a file that must not exist, and
// returns its verifier key.
func GenerateKey(name, path string) (verifier string, err error) {
	signer, verifier, err := note.GenerateKey(rand.Reader, name)
	if err != nil {
		return "", err
	}
	if _, err := note.NewVerifier(verifier); err != nil || len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
		return "", ErrKeyName
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists, and a key is never written over a file", path)
	}
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(signer + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return verifier, nil
}

// A Signer is a whole key.
type Signer struct {
	note.Signer
	Verifier *Verifier
}

// newSigner works out the public half, which package note keeps to itself.
func newSigner(text string) (*Signer, error) {
	signer, err := note.NewSigner(text)
	if err != nil {
		return nil, err
	}
	// The text is sound, so it ends in a byte for the algorithm and the seed.
	secret, _ := base64.StdEncoding.DecodeString(strings.SplitN(text, "+", 5)[4])
	public, err := note.NewEd25519VerifierKey(signer.Name(), ed25519.NewKeyFromSeed(secret[1:]).Public().(ed25519.PublicKey))
	if err != nil {
		return nil, err
	}
	verifier, err := note.NewVerifier(public)
	return &Signer{signer, &Verifier{verifier, public}}, err
}

// ReadSigner reads the file that [GenerateKey] wrote.
func ReadSigner(path string) (*Signer, error) {
	if strings.Contains(path, signerPrefix) {
		return nil, errors.New("give the signing key's file, not its text, which others can see on a command line")
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the signing key: %w", err)
	}
	signer, err := newSigner(text)
	if err != nil {
		return nil, fmt.Errorf("%s holds no signing key; give the file that audit keygen wrote", path)
	}
	return signer, nil
}

// A Verifier is the public half of a key.
type Verifier struct {
	note.Verifier
	Text string
}

// ReadVerifier takes a verifier key's text, or the path of a file that holds it.
// No error repeats a signing key that was given by mistake.
func ReadVerifier(textOrPath string) (*Verifier, error) {
	text := strings.Trim(textOrPath, "\ufeff \t\r\n")
	if strings.Contains(text, signerPrefix) {
		return nil, errSecretKey
	}
	if verifier, err := note.NewVerifier(text); err == nil {
		return &Verifier{verifier, text}, nil
	}
	text, err := readText(textOrPath)
	if err != nil {
		return nil, fmt.Errorf("the key is neither a whole verifier key (NAME+ID+KEY) nor a file that can be read: %w", err)
	}
	if strings.Contains(text, signerPrefix) {
		return nil, fmt.Errorf("%s: %w", textOrPath, errSecretKey)
	}
	verifier, err := note.NewVerifier(text)
	if err != nil {
		return nil, fmt.Errorf("%s holds no verifier key (NAME+ID+KEY), as audit keygen prints it", textOrPath)
	}
	return &Verifier{verifier, text}, nil
}

// readText undoes what an editor, a shell or a mail program may do to a small file.
func readText(path string) (string, error) {
	data, err := textfile.Read(path, maxNoteBytes)
	if err != nil {
		return "", err
	}
	if data, err = textfile.Decode(data, encoding.Nop); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, "\n"), nil
}
