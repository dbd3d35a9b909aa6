package imagefile

import (
	"bytes"
	"crypto/sha256"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
)

func TestAStampIsOfOneFile(t *testing.T) {
	// Two files written together usually have the same size and times.
	a, b := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	if os.WriteFile(a, []byte("one"), 0o600) != nil || os.WriteFile(b, []byte("two"), 0o600) != nil {
		t.Fatal("cannot write")
	}
	time.Sleep(2 * clockTick)
	data, sum, stamp, err := Read(a, 3)
	if hashed, _, _ := Hash(a, 3); err != nil || string(data) != "one" || sum != hashed {
		t.Fatalf("got %q, %v", data, err)
	}
	if !stamp.Matches(a) || stamp.Matches(b) || (Stamp{}).Matches(a) {
		t.Error("the stamp must match its own file alone")
	}
}

func TestReadCopiesAndHashesEveryBlock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "image")
	for _, size := range []int{0, blockSize, 5*blockSize + 1} {
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		if err := os.WriteFile(path, want, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, sum, _, err := Read(path, int64(size)); err != nil || !bytes.Equal(got, want) || sum != sha256.Sum256(want) {
			t.Errorf("%d bytes: got %d with the digest %s, %v", size, len(got), sum, err)
		}
		for _, stale := range []int{size + 1, max(size-1, 0)} {
			_, err := withFile(path, image.MaxBytes, func(file *os.File, _ int64) error {
				_, err := fillAndHash(file, make([]byte, stale))
				return err
			})
			if (err != nil) != (stale != size) {
				t.Errorf("%d bytes read as %d: %v", size, stale, err)
			}
		}
	}
}
