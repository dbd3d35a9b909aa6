package imagefile

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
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

func TestLoadTellsAChangedFileFromAnInvalidOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "image")
	if err := os.WriteFile(path, []byte("no image"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, wanted := range []bool{true, false} {
		f, err := Load(path, 8, func(image.Digest) bool { return wanted })
		if err != nil || f.SHA256 != sha256.Sum256([]byte("no image")) || f.Image != nil || (f.Invalid != nil) != wanted {
			t.Errorf("wanted is %t: got %+v, %v", wanted, f, err)
		}
	}
	grow := func(image.Digest) bool { return os.WriteFile(path, []byte("a longer file"), 0o600) == nil }
	if _, err := Load(path, 8, grow); err == nil || !strings.Contains(err.Error(), "changed size") {
		t.Errorf("got %v", err)
	}
}
