package recorder

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// Probe reports whether a record could be written in auditDir, and leaves nothing behind.
func Probe(auditDir string) error { return journal.Disk{}.Probe(journal.Dir(auditDir)) }

// FullnessWarning returns what a server would say of a journal near its limit, or "".
func FullnessWarning(auditDir string, maxJournalBytes int64) string {
	size, _ := journal.Size(auditDir) // what cannot be read is for Probe to report
	if percent := percentOf(size, maxJournalBytes); percent >= warnFromPercent {
		return fmt.Sprintf(nearlyFull, percent)
	}
	return ""
}
