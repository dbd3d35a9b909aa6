package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestTheProofPageWorksAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Binary(t, "knolo-pack")
	output := runPage(t, "docs/proof.md", t.TempDir(), filepath.Dir(testenv.Binary(t, "knolo-mcp")))
	exported := fenced(testenv.ReadFile(t, filepath.Join(testenv.Root(), "docs", "proof.md")), "text")[1]
	if !strings.Contains(output, exported) || !strings.Contains(output, "| Annual leave is 25 days.") {
		t.Errorf("the page's commands print:\n%s", output)
	}
}
