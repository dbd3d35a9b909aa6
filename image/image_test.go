package image

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

var (
	someObjects = compressedSegment(kindObjects, objectBody([]byte("some text"), 2))
	someEvents  = compressedSegment(kindEvents, eventBody())
)

func TestCompressionKeepsTheStateRoot(t *testing.T) {
	plain, err := Open(craft(plainSegment(someObjects.logical), plainSegment(someEvents.logical)), MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	compressed, err := Open(craft(someObjects, someEvents), MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	if plain.StateRoot() != compressed.StateRoot() || compressed.Len() != 1 || string(compressed.Object(0).Bytes) != "some text" {
		t.Errorf("got %d objects, the first %+v", compressed.Len(), compressed.Object(0))
	}
	if _, err := Open(craft(someObjects, someEvents), compressed.Size()-1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("one byte under its size: %v", err)
	}
}

// Only the header's flags and the unused superblock lie outside every digest.
// For those, the pin on the whole file is the guard.
func TestEveryByteIsChecked(t *testing.T) {
	for _, data := range [][]byte{craft(someObjects, someEvents), craft(plainSegment(someObjects.logical), plainSegment(someEvents.logical))} {
		for i := range data {
			damaged := slices.Clone(data)
			damaged[i] ^= 0x10
			unchecked := i == 10 || i == 11 || i >= headerSize+superblockSize && i < firstSegment
			if _, err := Open(damaged, MaxBytes); (err == nil) != unchecked {
				t.Errorf("byte %d changed: %v", i, err)
			}
			if _, err := Open(data[:i], MaxBytes); err == nil {
				t.Errorf("accepted when cut at byte %d", i)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	good := craft(noRecords, noRecords)
	forged := bytes.Replace(someObjects.logical, []byte("some"), []byte("fake"), 1)
	for want, data := range map[string][]byte{
		"is empty":              nil,
		"V4 pack":               []byte("KNLOV4\x00\x00"),
		"Git LFS":               []byte("version https://git-lfs.github.com/spec/v1\n"),
		"not a Knolo V5":        []byte("# A handbook"),
		"truncated":             good[:len(good)-1],
		"its content gives":     craft(plainSegment(forged), noRecords),
		"bytes is missing":      craft(plainSegment([]byte{0x81, 0xa0}), noRecords),
		"other segment digests": craftWith(someObjects, noRecords, craftCommit(noRecords, noRecords)),
	} {
		if _, err := Open(data, MaxBytes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestExpansionIsRefusedWithoutAllocating(t *testing.T) {
	for name, records := range map[string]int{"past the limit": 3000, "past the format's limit": 9000} {
		data := craft(compressedSegment(kindObjects, objectBody(make([]byte, 100_000), records)), noRecords)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Open(data, 250<<20)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrTooLarge) || allocated > 1<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, allocated)
		}
	}
}

func TestDigestText(t *testing.T) {
	want := Digest{0xab, 31: 1}
	if got, err := ParseDigest(want.String()); err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
	for at := len(digestPrefix); at < digestTextSize; at++ {
		for c := range 256 {
			text := []byte(want.String())
			if text[at] = byte(c); isDigestText(text) != (c >= '0' && c <= '9' || c >= 'a' && c <= 'f') {
				t.Fatalf("wrong verdict on %q", text)
			}
		}
	}
	for _, text := range []string{"", want.Hex(), strings.ToUpper(want.String()), "sha256-AB" + want.Hex()[2:], want.String() + "0"} {
		if _, err := ParseDigest(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

// checkAccepted fails if an image opens with an object that its id does not cover.
func checkAccepted(t *testing.T, data []byte) {
	loadsAsItOpens(t, data, 1<<20)
	img, err := Open(data, 1<<20)
	if err != nil {
		if strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		return
	}
	for i := range img.Len() {
		o := img.Object(i)
		content := cbor.AppendText(append(cbor.AppendBytes([]byte("\xa3\x65bytes"), o.Bytes), "\x64kind"...), o.Kind)
		if at, found := img.Find(o.ID); !found || at != i || o.ID != hashing.Sum("object", content, []byte("\x64meta"), o.Meta.CBOR()) {
			t.Fatalf("object %d does not match its id: %+v", i, o)
		}
	}
}

func FuzzContainer(f *testing.F) {
	f.Add(craft(someObjects, someEvents), someObjects.logical, someEvents.logical, craftCommit(noRecords, noRecords))
	f.Fuzz(func(t *testing.T, file, objects, events, commit []byte) {
		checkAccepted(t, file)
		checkAccepted(t, craft(plainSegment(objects), noRecords))
		checkAccepted(t, craft(noRecords, plainSegment(events)))
		checkAccepted(t, craftWith(noRecords, noRecords, commit))
	})
}

func FuzzVQF(f *testing.F) {
	f.Add(objectBody([]byte("some text"), 2), eventBody())
	f.Fuzz(func(t *testing.T, objectBody, eventBody []byte) {
		objects, events := compressedSegment(kindObjects, objectBody), compressedSegment(kindEvents, eventBody)
		for _, s := range []crafted{objects, events} {
			// A map at the depth limit is two levels deeper once it is inside its record.
			if _, err := cbor.Parse(s.logical); s.logical != nil && err != nil && !strings.Contains(err.Error(), "deeper") {
				t.Fatalf("a body was decoded to %x: %v", s.logical, err)
			}
		}
		checkAccepted(t, craft(objects, noRecords))
		checkAccepted(t, craft(noRecords, events))
	})
}
