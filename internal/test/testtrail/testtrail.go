// Package testtrail reads audit folders for tests.
package testtrail

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// Entries returns those of an audit folder, which may lack some but must not be damaged.
func Entries(t testing.TB, auditDir string) (all []*trail.Entry) {
	t.Helper()
	verdict := trail.Read(t.Context(), journal.Dir(auditDir), func(e *trail.Entry) error {
		all = append(all, e)
		return nil
	})
	if verdict.Status == trail.Damaged {
		t.Fatal(verdict.Err())
	}
	return all
}
