package imagefile

import (
	"os"
	"path/filepath"
	"testing"
	"time"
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
