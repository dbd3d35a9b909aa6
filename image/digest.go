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
	dst = append(dst, digestPrefix...)
	// Opening an image does this twice an object, so it spreads eight digits over a
	// word at once. Adding 6 carries out of those that are letters.
	const ones = 0x0101010101010101
	for i := 0; i < len(d); i += 4 {
		w := uint64(binary.BigEndian.Uint32(d[i:]))
		w = (w<<16 | w) & 0x0000FFFF0000FFFF
		w = (w<<8 | w) & 0x00FF00FF00FF00FF
		w = (w<<4 | w) & (0x0F * ones)
		dst = binary.BigEndian.AppendUint64(dst, w+'0'*ones+(w+6*ones)>>4&ones*('a'-'0'-10))
	}
	return dst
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
