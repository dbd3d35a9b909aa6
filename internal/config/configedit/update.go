package configedit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

const (
	// lockWait outlasts another run that is writing the largest image.
	lockWait  = 2 * time.Minute
	lockRetry = 10 * time.Millisecond

	lockName = ".knolo.lock"
)

// A Sidecar is a file that a mount needs, to be written beside the config.
type Sidecar struct {
	Path string
	Data []byte
}

// Update edits the config at path, or makes it, and reports whether any file
// changed. Updates of one config take turns, each seeing the one before.
//
// Nothing is written unless the edited config is valid. The sidecars are then
// put in place and read back, and the config is replaced last, by a rename: a
// server sees the old mount or the new one, whole, however the run ends. After
// [ErrNeedsGraph] the sidecars are there to build a graph for, and the config is as it was.
func Update(ctx context.Context, path string, sidecars []Sidecar, edit func(*Draft) error) (changed bool, err error) {
	target, err := filepath.EvalSymlinks(path) // a linked config stays linked
	if errors.Is(err, fs.ErrNotExist) {
		// A plain file may be there by now, if another run has just made it.
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return false, fmt.Errorf("%s is a link that leads nowhere", path)
		}
		target, err = path, os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return false, fmt.Errorf("cannot write %s: %w", path, err)
	}
	lock, err := lockFolder(ctx, filepath.Dir(target))
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	draft, err := Read(path)
	if err != nil {
		return false, err
	}
	if err := edit(draft); err != nil {
		return false, err
	}
	replace.Sweep(filepath.Dir(target)) // also if nothing is to be written, but not in a dry run
	data, err := draft.Bytes()
	if err != nil {
		return false, about(path+" is left as it was", err)
	}
	if draft.held == nil {
		sidecars = append(slices.Clip(sidecars), Sidecar{target, data})
	}
	for _, file := range sidecars {
		if err := ctx.Err(); err != nil {
			return changed, err
		}
		if replace.Holds(file.Path, file.Data) {
			continue
		}
		if err := replace.Bytes(file.Path, replace.Shared, file.Data); err != nil {
			return changed, err
		}
		changed = true
	}
	return changed, draft.held
}

// lockFolder locks the folder itself, which leaves no file in what may be a
// repository. Windows and NFS cannot, and get a lock file.
func lockFolder(ctx context.Context, dir string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if runtime.GOOS != "windows" {
		lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
		if _, err := lock.TryLockContext(ctx, lockRetry); err == nil {
			return lock, nil
		}
	}
	lock := flock.New(filepath.Join(dir, lockName))
	_, err := lock.TryLockContext(ctx, lockRetry)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another run has been writing to %s for %v; try again when it ends", dir, lockWait)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return lock, nil
}
