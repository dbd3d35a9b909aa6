package tools

import (
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/entry"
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

// itemError returns the text for an item's own error field, or an error that
// must end the whole call.
func itemError(failure error) (string, error) {
	if fault.CodeOf(failure) == "" || errors.Is(failure, errBadCursor) {
		return "", failure
	}
	return fault.From(failure).ForAgent(), nil
}

// answered notes how an item in the reply fared. If it makes every item of the
// batch a denial, that is the whole call's error.
func (j *Job) answered(item, items int, failure error) error {
	if failure == nil {
		return nil
	}
	j.noteFailure(item, string(fault.CodeOf(failure)))
	if len(j.DeniedItems()) < items {
		return nil
	}
	return failure
}

// noteFailure keeps the first failure of a read that goes on after it.
func (j *Job) noteFailure(item int, outcome string) {
	if n := len(j.FailedItems); n == 0 || j.FailedItems[n-1].Item != item {
		j.FailedItems = append(j.FailedItems, entry.FailedItem{Item: item, Outcome: outcome})
	}
}

// DeniedItems returns the positions of the items that the policy denied.
func (j *Job) DeniedItems() (items []int) {
	for _, f := range j.FailedItems {
		if f.Outcome == string(fault.AccessDenied) {
			items = append(items, f.Item)
		}
	}
	return items
}
