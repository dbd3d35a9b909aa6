package hashing_test

import (
	"bytes"
	"crypto/sha256"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

func TestAHasherAgreesWithTheDefinition(t *testing.T) {
	h := hashing.New("object")
	for _, size := range []int{0, 1, 1300, 4080, 4096, 70_000} {
		a, b := bytes.Repeat([]byte("a"), size), bytes.Repeat([]byte("b"), size/2)
		want := sha256.Sum256(bytes.Join([][]byte{[]byte("knolo:object:v1\x00"), b, a, b}, nil))
		for _, part := range [][]byte{b, a, b} {
			h.Add(part)
		}
		if h.Finish() != want || hashing.Sum("object", b, a, b) != want {
			t.Errorf("wrong digest with parts of %d bytes", size)
		}
	}
}
