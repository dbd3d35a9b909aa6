package e2e

import (
	"crypto/sha256"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/mcpserver"
	"github.com/knolomcp/knolo-mcp/pin"
)

const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"pipe","version":"0"}}}` + "\n"

func wantRefusal(t *testing.T, config string, parts ...string) {
	t.Helper()
	exit := testenv.Run(t, hello, "--config", config)
	missing := slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(exit.Stderr, part) })
	if exit.Code != 1 || exit.Stdout != "" || !strings.HasPrefix(exit.Stderr, "knolo-mcp: "+parts[0]) || missing {
		t.Errorf("got %+v, want exit 1 and %q", exit, parts)
	}
}

func TestStartIsRefused(t *testing.T) {
	// repin stores other bytes under a pin that matches them.
	repin := func(t *testing.T, m *pin.Mount, data []byte) {
		testenv.WriteFile(t, m.Path, data)
		m.SHA256 = image.Digest(sha256.Sum256(data)).Hex()
	}
	other := image.Digest{1}
	for _, c := range []struct {
		name, code, cause string
		spoil             func(*testing.T, *testenv.Site, *pin.Mount)
	}{
		{"sha256", "IMAGE_INVALID", "pinned " + other.Hex(), func(_ *testing.T, _ *testenv.Site, m *pin.Mount) { m.SHA256 = other.Hex() }},
		{"state root", "IMAGE_INVALID", "state root is sha256-", func(_ *testing.T, _ *testenv.Site, m *pin.Mount) { m.StateRoot = other }},
		{"policy root", "IMAGE_INVALID", "policy root is sha256-", func(_ *testing.T, _ *testenv.Site, m *pin.Mount) { m.PolicyRoot = &other }},
		{"other policy", "IMAGE_INVALID", "the image was built with", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			testenv.WriteFile(t, m.PolicyPath, []byte(testenv.DenyAll))
		}},
		{"broken policy", "IMAGE_INVALID", "line 1, column 2", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			testenv.WriteFile(t, m.PolicyPath, []byte("{x}"))
		}},
		{"huge policy", "IMAGE_INVALID", "too large", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			testenv.WriteFile(t, m.PolicyPath, []byte(testenv.AllowAll+strings.Repeat(" ", 1<<20)))
		}},
		{"damaged", "IMAGE_INVALID", "is damaged", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			data := testenv.ReadFile(t, m.Path)
			data[400] ^= 1
			repin(t, m, data)
		}},
		{"truncated", "IMAGE_INVALID", "truncated", func(t *testing.T, _ *testenv.Site, m *pin.Mount) { repin(t, m, testenv.ReadFile(t, m.Path)[:500]) }},
		{"V4", "IMAGE_INVALID", "must be migrated", func(t *testing.T, _ *testenv.Site, m *pin.Mount) { repin(t, m, []byte("KNLOV4 and more")) }},
		{"oversized", "IMAGE_UNAVAILABLE", "maxImageBytes", func(_ *testing.T, s *testenv.Site, _ *pin.Mount) { s.Settings["maxImageBytes"] = 100 }},
		{"missing", "IMAGE_UNAVAILABLE", ".gone", func(_ *testing.T, _ *testenv.Site, m *pin.Mount) { m.Path += ".gone" }},
		{"folder", "IMAGE_UNAVAILABLE", "is a folder", func(_ *testing.T, s *testenv.Site, m *pin.Mount) { m.Path = s.Dir }},
		{"FIFO", "IMAGE_UNAVAILABLE", "not a regular file", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			m.Path += ".fifo"
			if err := exec.Command("mkfifo", m.Path).Run(); err != nil {
				t.Skip("cannot make a FIFO here: ", err)
			}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := testenv.NewSite(t)
			c.spoil(t, site, site.Mount("docs", testenv.AllowAll, ferryDocs...))
			site.Save()
			wantRefusal(t, site.Config, c.code, `mount "docs"`, c.cause)
		})
	}
}

func TestStartNeedsAConfig(t *testing.T) {
	site, _ := ferrySite(t, testenv.AllowAll)
	t.Setenv("KNOLO_MCP_CONFIG", "")
	wantRefusal(t, "", "QUERY_INVALID", "KNOLO_MCP_CONFIG")
	wantRefusal(t, site.Config+".gone", "IMAGE_UNAVAILABLE", "config")
	wantRefusal(t, site.Dir, "IMAGE_UNAVAILABLE", "is a folder")
	wantRefusal(t, "config.json", "IMAGE_INVALID", "must be absolute")

	t.Setenv("KNOLO_MCP_CONFIG", site.Config)
	if exit := testenv.Run(t, hello); exit.Code != 0 || !strings.Contains(exit.Stdout, `"name":"knolo"`) || exit.Stderr != "" {
		t.Errorf("with the variable: %+v", exit)
	}
	if _, err := os.Stat(site.AuditDir); err == nil {
		t.Error("a session without a search or read wrote something")
	}
	testenv.WriteFile(t, site.Config, []byte(`{"auditDir": 1,}`))
	wantRefusal(t, site.Config, "IMAGE_INVALID", "line 1, column 15")
}

func TestAnyChangedByteStopsTheStart(t *testing.T) {
	t.Parallel()
	site := testenv.NewSite(t)
	m := site.Mount("docs", testenv.AllowAll)
	data := testenv.ReadFile(t, m.Path)
	for i := range data {
		data[i] ^= 0x20
		testenv.WriteFile(t, m.Path, data)
		if _, err := mcpserver.Open(site.Config, mcpserver.Options{}); err == nil {
			t.Fatalf("started with byte %d changed", i)
		}
		// Starting a process takes far longer, so the binary gets a sample.
		if i%50 == 10 {
			wantRefusal(t, site.Config, "IMAGE_INVALID", "sha256 of")
		}
		data[i] ^= 0x20
	}
}
