package recorder

import (
	"path/filepath"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
)

// looseWriter is for the loose files of a folder on disk.
type looseWriter struct {
	loose.Files
	dir  string
	disk journal.Disk
}

func (l looseWriter) path(id string) string { return filepath.Join(l.dir, loose.Name(id)) }

func (l looseWriter) blank() *journal.Blank {
	return l.disk.NewBlank(filepath.Join(l.dir, "receipt.tmp"))
}

func (l looseWriter) write(blank *journal.Blank, r loose.Receipt) error {
	return blank.Publish(l.path(r.ID), slices.Concat(r.Text, []byte("\n")))
}
