package tools

import (
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/fault"
)

// maxBatch is how many reads or citations one call may hold.
const maxBatch = 20

func checkBatch(name string, size int) error {
	if size < 1 || size > maxBatch {
		return invalid("%s must hold 1 to %d items, not %d", name, maxBatch, size)
	}
	return nil
}

// distinctImages returns the Images of a batch, in order of first use.
func distinctImages[T any](batch []T, imageID func(T) string) (ids []string) {
	for _, item := range batch {
		if id := imageID(item); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// batchFailures collects the failures of a batch's items.
type batchFailures struct{ denials []error }

// add returns the text for an item's own error field, or an error that must end
// the whole call.
func (b *batchFailures) add(err error) (string, error) {
	if fault.CodeOf(err) == "" || errors.Is(err, errBadCursor) {
		return "", err
	}
	if fault.CodeOf(err) == fault.AccessDenied {
		b.denials = append(b.denials, err)
	}
	return fault.From(err).ForAgent(), nil
}

// allDenied makes a denial of a call in which every item was denied.
func (b *batchFailures) allDenied(items int) error {
	if len(b.denials) < items {
		return nil
	}
	return b.denials[0]
}
