package replace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// A Kind is a kind of file that a command writes, and the only kind that it
// replaces: a slip must not cost a key, an image or a segment.
type Kind struct {
	Name   string
	Starts func(head []byte) bool
}

// MayReplace goes by content, since a name proves nothing. It refuses an empty
// file too, which may be a lock.
func (k Kind) MayReplace(path string) error {
	file, _, err := textfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s is not replaced: %w", path, err)
	}
	defer func() { _ = file.Close() }()
	if head, err := io.ReadAll(io.LimitReader(file, 512)); err != nil || !k.Starts(head) {
		return fmt.Errorf("%s exists and is no %s, so it is not replaced; name another file", path, k.Name)
	}
	return nil
}
