package image

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// loadsAsItOpens checks Load against hashing a file and then opening it.
func loadsAsItOpens(t *testing.T, data []byte, maxBytes int64) {
	t.Helper()
	opened, openErr := Open(data, maxBytes)
	var sums []Digest
	loaded, loadErr := Load(bytes.NewReader(data), int64(len(data)), maxBytes, func(sum Digest) error { sums = append(sums, sum); return nil })
	switch {
	case fmt.Sprint(loadErr) != fmt.Sprint(openErr):
		t.Fatalf("Load gives %v, and Open %v", loadErr, openErr)
	case int64(len(data)) <= maxBytes && !slices.Equal(sums, []Digest{sha256.Sum256(data)}):
		t.Fatalf("the digests offered were %v", sums)
	case openErr == nil && (loaded.StateRoot() != opened.StateRoot() || loaded.Size() != opened.Size() || !bytes.Equal(loaded.objects.payload, opened.objects.payload)):
		t.Fatal("Load and Open give different images")
	}
}

func TestLoadMakesEveryCheck(t *testing.T) {
	for _, data := range [][]byte{craft(someObjects, someEvents), craft(plainSegment(someObjects.logical), plainSegment(someEvents.logical))} {
		for i := range data {
			damaged := slices.Clone(data)
			damaged[i] ^= 0x10
			loadsAsItOpens(t, damaged, MaxBytes)
			loadsAsItOpens(t, data[:i], MaxBytes)
		}
		loadsAsItOpens(t, data, int64(len(data)-1))
	}
	optional := binary.LittleEndian.AppendUint64([]byte("KSEG\x80\x01\x00\x00"), 3*blockBytes)
	digest := hashing.Sum("segment", make([]byte, 3*blockBytes))
	large := slices.Concat(craft(noRecords, noRecords), optional, digest[:], make([]byte, 3*blockBytes))
	if _, err := Open(large, MaxBytes); err != nil {
		t.Fatal(err)
	}
	loadsAsItOpens(t, large, MaxBytes)
	large[2*blockBytes]++
	loadsAsItOpens(t, large, MaxBytes)
}

func TestLoadPutsThePinFirst(t *testing.T) {
	data, refusal := craft(plainSegment([]byte{0xff}), noRecords), errors.New("not pinned")
	for _, size := range []int{len(data), 300, 0} {
		if _, err := Load(bytes.NewReader(data), int64(size), MaxBytes, func(Digest) error { return refusal }); !errors.Is(err, refusal) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
	if _, err := Load(bytes.NewReader(data[:len(data)-1]), int64(len(data)), MaxBytes, func(Digest) error { return refusal }); !errors.Is(err, io.EOF) {
		t.Errorf("a file that shrank: got %v", err)
	}
}
