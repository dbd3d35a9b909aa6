package e2e

import (
	"os"
	"syscall"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// Writes through a mapping move a file's times only when a page is first
// dirtied. So this is a change that no stat shows.
func TestAHiddenChangeIsNotServedAndVerifyFindsIt(t *testing.T) {
	site, m := ferrySite(t, testenv.AllowAll)
	file, err := os.OpenFile(m.Path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // scratch
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 1000, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Munmap(mapped) //nolint:errcheck // scratch
	copy(mapped, "KNLO")
	client := testenv.Connect(t, site.Config)
	settle(t, client)

	clear(mapped)
	// Had the page been written back in between, the times would have moved after all.
	if reply := client.Call("knolo_search", args{"query": "refund"}); reply.Code != "IMAGE_INVALID" {
		if got := read(client, args{"path": "sales/tickets.md"}).Content; got != refunds+passes+dogs {
			t.Errorf("served %q", got)
		}
	}
	wantCode(t, client.Call("knolo_verify", nil), "IMAGE_INVALID")
	wantCode(t, client.Call("knolo_search", args{"query": "refund"}), "IMAGE_INVALID")
}
