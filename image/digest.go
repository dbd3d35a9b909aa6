package image

import (
	"encoding/binary"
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

// isDigestText runs six times an object when an image opens, so it checks eight
// digits at once: adding 0x80-c to an ASCII byte sets its high bit if it is c or more.
func isDigestText(text []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	if len(text) != digestTextSize || string(text[:len(digestPrefix)]) != digestPrefix {
		return false
	}
	good := uint64(highBits)
	for digits := text[len(digestPrefix):]; len(digits) >= 8; digits = digits[8:] {
		w := binary.LittleEndian.Uint64(digits)
		numerals := (w + (0x80-'0')*ones) &^ (w + (0x7F-'9')*ones)
		letters := (w + (0x80-'a')*ones) &^ (w + (0x7F-'f')*ones)
		good &= (numerals | letters) &^ w
	}
	return good == highBits
}
