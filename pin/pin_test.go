package pin_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/pin"
)

func open(t testing.TB, site *testenv.Site) func(id string) (*pin.Verified, error) {
	t.Helper()
	set, err := pin.Open(site.Config)
	if err != nil {
		t.Fatal(err)
	}
	return func(id string) (*pin.Verified, error) {
		snapshot, err := set.Snapshot()
		if err != nil {
			return nil, err
		}
		return snapshot.Load(id)
	}
}

func TestEveryByteIsPinned(t *testing.T) {
	site := testenv.NewSite(t)
	m := site.Mount("docs", testenv.AllowAll, testenv.Chunk("text"))
	data := testenv.ReadFile(t, m.Path)
	file, err := os.OpenFile(m.Path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // scratch
	set := func(i int, value byte) {
		if _, err := file.WriteAt([]byte{value}, int64(i)); err != nil {
			t.Fatal(err)
		}
	}
	running := open(t, site)
	for i, original := range data {
		if _, err := running("docs"); err != nil {
			t.Fatal(err)
		}
		set(i, original^1)
		for _, load := range []func(string) (*pin.Verified, error){running, open(t, site)} {
			if _, err := load("docs"); err == nil || !strings.Contains(err.Error(), "sha256 of") {
				t.Fatalf("byte %d changed: %v", i, err)
			}
		}
		set(i, original)
	}
}

func TestAnUnchangedImageIsKept(t *testing.T) {
	site := testenv.NewSite(t)
	m := site.Mount("kept", testenv.AllowAll, testenv.Chunk("text"))
	load := open(t, site)
	before, _ := load("kept")

	site.Mount("other", testenv.AllowAll)
	if err := os.Rename(m.Path, m.Path+".moved"); err != nil {
		t.Fatal(err)
	}
	m.Path, m.Principal = m.Path+".moved", "auditor"
	site.Save()
	after, err := load("kept")
	if err != nil || after.Image != before.Image || after.Principal != "auditor" {
		t.Errorf("got %+v, %v", after, err)
	}

	site.Settings["maxImageBytes"] = 1000
	site.Save()
	if _, err := load("kept"); err == nil || !strings.HasPrefix(err.Error(), "IMAGE_UNAVAILABLE") {
		t.Errorf("under a lower limit: %v", err)
	}
}

// BenchmarkChecksBeforeACall measures a call that touches all of 50 mounts.
func BenchmarkChecksBeforeACall(b *testing.B) {
	site := testenv.NewSite(b)
	for n := range 50 {
		site.Mount(fmt.Sprint("mount", n), testenv.AllowAll, testenv.Chunk(fmt.Sprint(n)))
	}
	set, err := pin.Open(site.Config)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		snapshot, err := set.Snapshot()
		for i := 0; err == nil && i < len(site.Mounts); i++ {
			_, err = snapshot.Load(site.Mounts[i].ID)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
