package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// TestCommands runs testdata's scripts on ferrySite. $ID is its chunk on refunds.
func TestCommands(t *testing.T) {
	bin := filepath.Dir(testenv.Binary(t, "knolo-mcp"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			site, m := siteOf(t, testenv.AllowAll, append(tile("odd\x1b.md", "A bell \a and \x1b[2J."), ferryDocs...)...)
			env.Vars = append(env.Vars, "PATH="+bin+string(os.PathListSeparator)+env.Getenv("PATH"),
				"KNOLO_MCP_CONFIG="+site.Config, "IMAGE="+m.Path, "ID="+idOf(t, ferryDocs[0]).String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": testenv.Exits},
	})
}

func TestVerifyReportsEveryMountAndWarns(t *testing.T) {
	site := testenv.NewSite(t)
	site.Mount("first", testenv.AllowAll).StateRoot[0] ^= 1
	site.Mount("second", testenv.DenyAll)
	site.Mount("third", testenv.AllowAll).Path += ".gone"
	site.Save()
	testenv.WriteFile(t, site.AuditDir, nil)
	exit := testenv.Run(t, "", "verify", "--json", "--config", site.Config)
	results := testenv.Decode[struct {
		Results []struct {
			Valid bool
			Error string
		}
	}](t, exit.Stdout).Results
	if exit.Code != 1 || len(results) != 3 || !strings.HasPrefix(results[0].Error, "IMAGE_INVALID") || !results[1].Valid ||
		!strings.HasPrefix(results[2].Error, "IMAGE_UNAVAILABLE") ||
		!strings.Contains(exit.Stderr, "query or read chunks") || !strings.Contains(exit.Stderr, "auditDir cannot be written") {
		t.Errorf("got %+v", exit)
	}
	site.AuditDir += "2"
	site.Save()
	testenv.Run(t, "", "search", "x", "--image", "second", "--config", site.Config)
	site.Settings["maxJournalBytes"] = 100
	site.Mounts, site.Settings["agentId"] = site.Mounts[1:2], "stranger"
	site.Save()
	if exit := testenv.Run(t, "", "verify", "--config", site.Config); exit.Code != 0 || !strings.Contains(exit.Stderr, `"stranger" is on no mount`) ||
		!strings.Contains(exit.Stderr, "of maxJournalBytes") {
		t.Errorf("got %+v", exit)
	}
}
