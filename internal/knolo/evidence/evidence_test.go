package evidence

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/receipt"
)

func sealed(t *testing.T) *Receipt {
	t.Helper()
	r := &Receipt{
		ImageID: "ferry", ByteSHA256: strings.Repeat("a", 64), StateRoot: [32]byte{1}, Caller: receipt.Caller{AgentID: "mcp", SessionID: "<é>"},
		Tool: "knolo_kar_verify", GraphSHA256: new(strings.Repeat("b", 64)), Outcome: []byte(`{"ok":true}`),
	}
	if err := r.Seal(); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestASealedReceiptReadsBack(t *testing.T) {
	want := sealed(t)
	got, err := Parse(append(want.JSON(), '\n'))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestAnyKeysAreAcceptedUnderTheDigest(t *testing.T) {
	const id = `"receiptId":"er_0123456789abcdef01234567"`
	sum := sha256.Sum256([]byte(`{"later":[1.5,"\ud800"],` + id + `,"stateRoot":7,"version":"` + formatVersion + `"}`))
	r, err := Parse(fmt.Appendf(nil, "{\"version\": %q,\r\n%s, \"stateRoot\": 7, \"later\": [1.50, \"\\uD800\"], \"recordDigest\": \"%x\"}", formatVersion, id, sum))
	if err != nil || r.GraphSHA256 != nil || strings.ContainsAny(string(r.JSON()), "\r\n") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestParseRefusesAChangedReceipt(t *testing.T) {
	text := string(sealed(t).JSON())
	for _, c := range []struct{ old, new, want string }{
		{`"ok":true`, `"ok":false`, "recordDigest"},
		{`"tool"`, `"extra":1,"tool"`, "recordDigest"},
		{`"ok":true`, `"ok":false,"ok":true`, "repeats a key"},
		{`-v1`, `-v2`, "no evidence receipt"},
		{`"er_`, `"qr_`, "receiptId"},
		{`{`, ``, "malformed"},
	} {
		if _, err := Parse([]byte(strings.Replace(text, c.old, c.new, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %q", c.new, err, c.want)
		}
	}
}
