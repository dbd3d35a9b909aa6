package image

import (
	"encoding/hex"
	"fmt"
)

// A Digest is a SHA-256 value. As text it is "sha256-" and 64 lowercase hex digits.
type Digest [32]byte

const (
	digestPrefix   = "sha256-"
	digestTextSize = len(digestPrefix) + 2*len(Digest{})
)

// ParseDigest reads a digest in its one text form.
func ParseDigest(s string) (Digest, error) {
	var d Digest
	err := d.UnmarshalText([]byte(s))
	return d, err
}

// String returns the digest's text form.
func (d Digest) String() string { return string(d.appendText(make([]byte, 0, digestTextSize))) }

// Hex returns the bare hex digits, as sha256sum prints them.
func (d Digest) Hex() string { return hex.EncodeToString(d[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (d Digest) MarshalText() ([]byte, error) {
	return d.appendText(make([]byte, 0, digestTextSize)), nil
}

// AppendText implements [encoding.TextAppender].
func (d Digest) AppendText(dst []byte) ([]byte, error) { return d.appendText(dst), nil }

func (d Digest) appendText(dst []byte) []byte {
	return hex.AppendEncode(append(dst, digestPrefix...), d[:])
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Digest) UnmarshalText(text []byte) error {
	if !isDigestText(text) {
		return fmt.Errorf("%.80q is not a digest: expected sha256- and 64 lowercase hex digits", string(text))
	}
	_, err := hex.Decode(d[:], text[len(digestPrefix):])
	return err
}

// notHex is 1 for each byte that is no lowercase hex digit.
var notHex = func() (table [256]byte) {
	for c := range table {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			table[c] = 1
		}
	}
	return table
}()

func isDigestText(text []byte) bool {
	if len(text) != digestTextSize || string(text[:len(digestPrefix)]) != digestPrefix {
		return false
	}
	var bad byte
	for _, c := range text[len(digestPrefix):] {
		bad |= notHex[c]
	}
	return bad == 0
}
