package main

import (
	"errors"
	"io"
	"io/fs"

	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// An outputKind is a kind of file that an audit command writes, and the only
// kind that it replaces: a slip must not cost a key, an image or a segment.
// Sign keeps the same rule by reading the checkpoint that it extends.
type outputKind struct {
	name   string
	starts func(head []byte) bool
}

var (
	pageOutput   = outputKind{"page that an audit command wrote", report.StartsAsPage}
	bundleOutput = outputKind{"bundle", proof.StartsAsBundle}
)

// mayReplace goes by content, since a name proves nothing. It refuses an empty
// file too, which may be the journal's lock.
func (k outputKind) mayReplace(path string) error {
	file, _, err := textfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return cli.Usagef("%s is not replaced: %w", path, err)
	}
	defer func() { _ = file.Close() }()
	if head, err := io.ReadAll(io.LimitReader(file, 512)); err != nil || !k.starts(head) {
		return cli.Usagef("%s exists and is no %s, so it is not replaced; name another file", path, k.name)
	}
	return nil
}
