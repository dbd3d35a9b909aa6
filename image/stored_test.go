package image

import (
	"bytes"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

func TestStoredIDsKeepTheirOrderAndRepeats(t *testing.T) {
	var want []Digest
	records := cbor.AppendArray(nil, 4)
	for _, text := range []string{"c", "a", "b", "a"} {
		content, rest := cbor.AppendBytes([]byte("\x65bytes"), []byte(text)), []byte("\x64kind\x65chunk\x64meta\xa0")
		id := Digest(hashing.Sum("object", []byte{0xa3}, content, rest))
		want = append(want, id)
		records = slices.Concat(records, []byte{0xa4}, content, cbor.AppendText([]byte("\x62id"), id.String()), rest)
	}
	objects := plainSegment(records)
	img, err := Open(craft(objects, noRecords), MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Collect(img.StoredIDs()); !slices.Equal(got, want) || !bytes.Equal(img.Commit(), craftCommit(objects, noRecords)) {
		t.Errorf("got the ids %v and the commit %x", got, img.Commit())
	}
}
