package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// runEQL runs a query on one of Knolo's images as knolo_query does. Some of the
// images deny every query, so it goes round the policy, and so round the binary.
func runEQL(t *testing.T, file, query string) (*receipt.Receipt, error) {
	data := testenv.ReadShared(t, "vectors/"+file)
	img, err := image.Open(data, image.MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	denyAll, _ := policy.Parse([]byte(testenv.DenyAll))
	config := pin.Mount{ID: "image", SHA256: image.Digest(sha256.Sum256(data)).Hex(), Principal: "anonymous"}
	call := &tools.Job{Mounts: []*tools.Mount{{Verified: &pin.Verified{Mount: config, Image: img, Policy: denyAll}, Indexes: tools.NewIndexes(img)}}}
	call.MaxQueryBytes, call.MaxReplyBytes = 4096, 20_000
	request := &tools.Query{ImageID: "image", EQL: query}
	if err := request.Check(call.Settings); err != nil {
		return nil, err
	}
	if _, err := request.Run(t.Context(), call); err != nil {
		return nil, err
	}
	return call.Receipts[0], nil
}

func TestKnolosEQL(t *testing.T) {
	for _, c := range testenv.SharedJSON[[]struct {
		Image, Expression, Error string
		Result                   json.RawMessage
	}](t, "vectors/v5/eql.json") {
		r, err := runEQL(t, "v5/images/"+c.Image+".knolo", c.Expression)
		if (err != nil) != (c.Error != "") {
			t.Errorf("%s: got %v, want %q", c.Expression, err, c.Error)
		} else if err == nil && !slices.Equal(tokens(t, tools.Encode(r.QueryResult)), tokens(t, c.Result)) {
			t.Errorf("%s: got %s", c.Expression, tools.Encode(r.QueryResult))
		}
	}
}

// tokens lets two JSON texts be compared with their key order, but not their spelling.
func tokens(t *testing.T, text []byte) (all []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		all = append(all, token)
	}
	if len(all) == 0 {
		t.Fatalf("no JSON in %q", text)
	}
	return all
}

func TestKnolosPublicQueryFixtures(t *testing.T) {
	type fixture struct {
		Expression                              string
		PlanRoot, ResultRoot, AuthorizationRoot image.Digest
	}
	query := testenv.SharedJSON[fixture](t, "vectors/public/query-v1.fixture.json")
	if r, err := runEQL(t, "public/knowledge-image-v5.knolo", query.Expression); err != nil ||
		r.QueryResult.PlanRoot != query.PlanRoot || r.QueryResult.ResultRoot != query.ResultRoot {
		t.Errorf("got %+v, %v", r, err)
	}
	denial := testenv.SharedJSON[fixture](t, "vectors/public/authorization-v1.fixture.json")
	if r, err := runEQL(t, "public/knowledge-image-v5.knolo", denial.Expression); err != nil || r.Authorization.AuthorizationRoot != denial.AuthorizationRoot {
		t.Errorf("got %+v, %v", r, err)
	}
}

// holds reports whether got has all that want has. Receipt ids are random.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for key, value := range want {
			if key != "receiptId" && !holds(members[key], value) {
				return false
			}
		}
		return members != nil
	case []any:
		items, isList := got.([]any)
		return isList && slices.EqualFunc(items, want, holds)
	}
	return reflect.DeepEqual(got, want)
}

func TestKnolosRecordedCalls(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "images"), os.DirFS(testenv.Shared(t, "vectors/v5/images"))); err != nil {
		t.Fatal(err)
	}
	clients := map[string]*testenv.Client{}
	for _, c := range testenv.SharedJSON[struct {
		Calls []struct {
			Config, Tool string
			Arguments    args
			Expect       struct {
				Result   any
				Error    string
				RPCError int
			}
		}
	}](t, "vectors/v5/serve.json").Calls {
		if c.Expect.RPCError != 0 {
			continue // not a tool's result; TestFraming covers it
		}
		if clients[c.Config] == nil {
			text := strings.ReplaceAll(string(testenv.ReadShared(t, "vectors/v5/configs/"+c.Config+".json")), "${DIR}", "${configDir}")
			path := filepath.Join(dir, c.Config+".json")
			testenv.WriteFile(t, path, []byte(strings.Replace(text, "{", `{"search": "eql",`, 1)))
			clients[c.Config] = testenv.Connect(t, path)
		}
		reply := clients[c.Config].Call(c.Tool, c.Arguments)
		if reply.Code != c.Expect.Error || reply.Code == "" && !holds(testenv.Decode[any](t, reply.Text), c.Expect.Result) {
			t.Errorf("%s %.100v: got %.300s", c.Tool, c.Arguments, reply.Text)
		}
	}
}
