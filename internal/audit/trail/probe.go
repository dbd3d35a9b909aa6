package trail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// Probe reports whether a record could be written in auditDir, and leaves nothing behind.
func Probe(auditDir string) error { return journal.Disk{}.Probe(journal.Dir(auditDir)) }

// Exists requires a folder at auditDir: an audit of nothing must not pass.
func Exists(auditDir string) error {
	info, err := os.Stat(auditDir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist: nothing has been recorded there, or it was deleted", auditDir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file; name the audit folder", auditDir)
	}
	return err
}

// FullnessWarning returns what a server would say of a journal near its limit, or "".
func FullnessWarning(auditDir string, maxJournalBytes int64) string {
	size, _ := journal.Size(auditDir) // what cannot be read is for Probe to report
	if percent := percentOf(size, maxJournalBytes); percent >= warnFromPercent {
		return fmt.Sprintf(nearlyFull, percent)
	}
	return ""
}
