package trail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// Probe reports whether a record could be written in auditDir, and leaves nothing behind.
func Probe(auditDir string) error {
	for _, name := range []string{"journal.lock", "journal.state"} {
		file, err := os.OpenFile(filepath.Join(auditDir, name), os.O_RDWR, 0)
		if err == nil {
			err = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := probeFolder(auditDir); err != nil {
		return err
	}
	return probeFolder(filepath.Join(auditDir, "journal"))
}

// FullnessWarning returns what a server would say of a journal near its limit, or "".
func FullnessWarning(auditDir string, maxJournalBytes int64) string {
	size, _ := journal.Size(auditDir) // what cannot be read is for Probe to report
	if percent := percentOf(size, maxJournalBytes); percent >= warnFromPercent {
		return fmt.Sprintf(nearlyFull, percent)
	}
	return ""
}

// probeFolder writes a byte in dir or, if that is yet to be made, in the
// nearest folder above it.
func probeFolder(dir string) error {
	file, err := os.CreateTemp(dir, ".probe-*")
	if _, absent := os.Lstat(dir); errors.Is(absent, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return probeFolder(filepath.Dir(dir))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write in", Path: dir, Err: failure.Err}
	} else if err != nil {
		return err
	}
	_, err = file.Write([]byte{0})
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
