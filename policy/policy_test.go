package policy_test

import (
	"encoding/json"
	"fmt"
	"log"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/policy"
)

func Example() {
	p, err := policy.Parse([]byte(`{"version": 1, "default": "deny", "rules": [
		{"effect": "allow", "action": "read", "principal": "support"},
		{"effect": "deny", "action": "read", "kind": "source"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Allows("support", policy.Read, "chunk"))
	fmt.Println(p.Allows("support", policy.Read, "source"))
	fmt.Println(p.Allows("support", policy.Query, "chunk"))
	// Output:
	// true
	// false
	// false
}

func TestDecisions(t *testing.T) {
	p, err := policy.Parse([]byte(`{"version": 1.0, "default": "allow", "Rules": 5, "rules": [
		{"effect": "allow", "action": "read", "principal": "guest"},
		{"effect": "deny", "action": "read", "principal": "guest", "kind": "SOURCE", "Kind": "chunk"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		principal string
		action    policy.Action
		kind      string
		want      bool
	}{
		{"guest", policy.Read, "chunk", true},
		{"guest", policy.Read, "source", false},
		{"guest", policy.Read, "Source", false},
		{"guest", policy.Query, "source", true},
		{"Guest", policy.Read, "source", true},
		{"", policy.Read, "chunk", false},
		{"guest", "write", "chunk", false},
	} {
		if got := p.Allows(c.principal, c.action, c.kind); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestKnolosRoots(t *testing.T) {
	vectors := testenv.SharedJSON[struct {
		Roots []struct {
			Policy json.RawMessage
			Root   string
		}
	}](t, "vectors/v5/policy.json")
	for _, c := range vectors.Roots {
		p, err := policy.Parse(c.Policy)
		if (err != nil) != (c.Root == "") {
			t.Errorf("%s: got %v", c.Policy, err)
		}
		if err != nil {
			continue
		}
		canonical, _ := p.MarshalJSON()
		if again, err := policy.Parse(canonical); err != nil || p.Root().String() != c.Root || again.Root() != p.Root() {
			t.Errorf("%s: root %s, want %s; its canonical form %s gives %v", c.Policy, p.Root(), c.Root, canonical, err)
		}
	}
}

func TestAVersionInQuotesIsToldFromTheNumber(t *testing.T) {
	if _, err := policy.Parse([]byte(`{"version": "1", "default": "deny"}`)); err == nil || err.Error() != `version: must be 1, not "1"` {
		t.Errorf("got %v", err)
	}
}
