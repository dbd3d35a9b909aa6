package receipt_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample has an allowed and a denied hit.
func sample() *receipt.Receipt {
	p := must(policy.Parse([]byte(`{"version":1,"default":"allow","rules":[{"effect":"deny","action":"query","kind":"source"}]}`)))
	hits := []receipt.Hit{{ObjectID: image.Digest{1}, Kind: "chunk"}, {ObjectID: image.Digest{2}, Kind: "source"}}
	result := must(receipt.NewQueryResult(image.Digest{9}, []byte("{\n \"limit\": 8\n}"), hits))
	return &receipt.Receipt{
		ImageID: "docs", ByteSHA256: image.Digest{8}.Hex(), StateRoot: image.Digest{9},
		Caller: receipt.Caller{AgentID: "mcp"}, Query: "a \"b\" <é>\x1b\n", QueryResult: result,
		Authorization: receipt.Authorize(result, p, "crew", policy.Query),
		Returned:      []receipt.Range{{ObjectID: image.Digest{1}, End: 5}},
	}
}

func seal(t testing.TB, r *receipt.Receipt) []byte {
	t.Helper()
	if err := r.Seal(); err != nil {
		t.Fatal(err)
	}
	return r.JSON()
}

func TestKnolosReceiptsAreRebuiltByteForByte(t *testing.T) {
	files := must(filepath.Glob(filepath.Join(testenv.Shared(t, "vectors/v5/receipts"), "qr_*.json")))
	if len(files) == 0 {
		t.Fatal("no receipts")
	}
	for _, file := range files {
		theirs := must(receipt.ReadFile(file))
		p := must(policy.Parse(testenv.ReadShared(t, "vectors/v5/images/"+theirs.ImageID+".policy.json")))
		result := must(receipt.NewQueryResult(theirs.StateRoot, theirs.QueryResult.Plan, theirs.QueryResult.Hits))
		ours := &receipt.Receipt{
			ReceiptID: theirs.ReceiptID, CreatedAt: theirs.CreatedAt, ImageID: theirs.ImageID, ByteSHA256: theirs.ByteSHA256,
			StateRoot: theirs.StateRoot, Caller: theirs.Caller, Query: theirs.Query, QueryResult: result,
			Authorization: receipt.Authorize(result, p, theirs.Authorization.Principal, policy.Query), Returned: theirs.Returned,
		}
		if got, want := string(seal(t, ours))+"\n", string(testenv.ReadFile(t, file)); got != want {
			t.Errorf("\n got %swant %s", got, want)
		}
	}
}

func TestKnolosResultRoots(t *testing.T) {
	for _, c := range testenv.SharedJSON[[]struct {
		Expression string
		Result     *receipt.QueryResult
	}](t, "vectors/v5/eql.json") {
		if c.Result == nil {
			continue
		}
		got := must(receipt.NewQueryResult(c.Result.StateRoot, c.Result.Plan, c.Result.Hits))
		if got.PlanRoot != c.Result.PlanRoot || got.ResultRoot != c.Result.ResultRoot {
			t.Errorf("%s: got roots %s and %s", c.Expression, got.PlanRoot, got.ResultRoot)
		}
	}
}

func TestKnolosAuthorizations(t *testing.T) {
	vectors := testenv.SharedJSON[struct {
		Authorizations []struct {
			Image, Expression, Principal string
			Action                       policy.Action
			Authorization                json.RawMessage
		}
	}](t, "vectors/v5/policy.json")
	for _, c := range vectors.Authorizations {
		if c.Authorization == nil {
			continue
		}
		var theirs receipt.Authorization
		var want bytes.Buffer
		if json.Unmarshal(c.Authorization, &theirs) != nil || json.Compact(&want, c.Authorization) != nil {
			t.Fatalf("%s: bad vector", c.Expression)
		}
		// Denied hits first, so that the order is not what gives the answer.
		hits := append(theirs.DeniedHits, theirs.AllowedHits...) //nolint:gocritic // theirs is not used again.
		result := receipt.QueryResult{StateRoot: theirs.StateRoot, PlanRoot: theirs.PlanRoot, Hits: hits}
		p := must(policy.Parse(testenv.ReadShared(t, "vectors/v5/images/"+c.Image+".policy.json")))
		if got := must(json.Marshal(receipt.Authorize(result, p, c.Principal, c.Action))); string(got) != want.String() {
			t.Errorf("%s as %s:\n got %s\nwant %s", c.Expression, c.Principal, got, &want)
		}
	}
}

func TestEveryChangedByteIsRefused(t *testing.T) {
	text := seal(t, sample())
	if r, err := receipt.Parse(text); err != nil || r.Query != sample().Query || bytes.ContainsAny(text, "\n\x1b") {
		t.Fatalf("%s: %v", text, err)
	}
	for at := range text {
		changed := bytes.Clone(text)
		changed[at] ^= 1
		if _, err := receipt.Parse(changed); err == nil {
			t.Errorf("byte %d: accepted %s", at, changed)
		}
	}
}

func TestPartsMustAgree(t *testing.T) {
	allowAll := must(policy.Parse([]byte(testenv.AllowAll)))
	for want, change := range map[string]func(*receipt.Receipt){
		"planRoot is":           func(r *receipt.Receipt) { r.QueryResult.Plan = []byte(`{"limit":9}`) },
		"resultRoot is":         func(r *receipt.Receipt) { r.QueryResult.Hits = r.QueryResult.Hits[:1] },
		"authorizationRoot is":  func(r *receipt.Receipt) { r.Authorization.Principal = "admin" },
		"different state roots": func(r *receipt.Receipt) { r.StateRoot = image.Digest{7} },
		"no allowed hit":        func(r *receipt.Receipt) { r.Returned[0].ObjectID = image.Digest{2} },
		"no range":              func(r *receipt.Receipt) { r.Returned[0].Start = 6 },
		"its receiptId":         func(r *receipt.Receipt) { r.ReceiptID = "qr_../../../../../../../../" },
		"no plan":               func(r *receipt.Receipt) { r.QueryResult.Plan = []byte("1") },
		"not the result's hits": func(r *receipt.Receipt) { r.Authorization.DeniedHits[0].Kind = "chunk" },
		"another plan": func(r *receipt.Receipt) {
			other := must(receipt.NewQueryResult(r.StateRoot, []byte("{}"), r.QueryResult.Hits))
			r.Authorization = receipt.Authorize(other, allowAll, "crew", policy.Query)
		},
	} {
		r := sample()
		change(r)
		if _, err := receipt.Parse(seal(t, r)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnknownKeysAreKeptAndCovered(t *testing.T) {
	body, _, _ := bytes.Cut(seal(t, sample()), []byte(`,"recordDigest"`))
	later := string(body) + `,"hitCount":2,"Query":"another"`
	digest := image.Digest(hashing.Sum("openclaw-query-receipt", must(cbor.FromJSON(nil, []byte(later+"}")))))
	later += `,"recordDigest":"` + digest.String() + `"}`
	if r, err := receipt.Parse([]byte(later)); err != nil || string(r.JSON()) != later || r.Query != sample().Query {
		t.Fatalf("got %v, %v", r, err)
	}
	if _, err := receipt.Parse([]byte(strings.Replace(later, `"hitCount":2`, `"hitCount":3`, 1))); err == nil {
		t.Error("a change to an unknown key was accepted")
	}
}

func TestReadFileAsAnEditorSavesIt(t *testing.T) {
	text := seal(t, sample())
	var indented bytes.Buffer
	if err := json.Indent(&indented, text, "", "  "); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "receipt.json")
	testenv.WriteFile(t, path, []byte("\ufeff"+strings.ReplaceAll(indented.String(), "\n", "\r\n")))
	if r, err := receipt.ReadFile(path); err != nil || !bytes.Equal(r.JSON(), text) {
		t.Errorf("got %v, %v", r, err)
	}
	if _, err := receipt.ReadFile(os.TempDir()); err == nil {
		t.Error("a folder was accepted")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(seal(f, sample()))
	f.Add([]byte(`{"version":"openclaw-knolo-query-v1","receiptId":"qr_000000000000000000000000","queryResult":{"plan":{"joins":[1]},"hits":[null]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := receipt.Parse(data); err == nil {
			if again, err := receipt.Parse(r.JSON()); err != nil || again.RecordDigest != r.RecordDigest {
				t.Fatalf("%q does not read back: %v", r.JSON(), err)
			}
		}
	})
}
