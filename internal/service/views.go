package service

import (
	"reflect"
	"slices"
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// views follows the config, and carries each unchanged mount's indexes from one
// snapshot to the next. Those of a mount that is gone go with the old view.
type views struct {
	set    *pin.Set
	mu     sync.Mutex
	latest *view
}

// A view is a snapshot of the config with the indexes of its images.
type view struct {
	*pin.Snapshot
	mu      sync.Mutex
	indexes map[imageKey]*tools.Indexes
}

type imageKey struct{ mount, sha256 string }

// current reads the config again. If that fails, it returns the last good view
// with the error, for the limits under which to record the failure.
func (vs *views) current() (*view, error) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	snapshot, err := vs.set.Snapshot()
	if err != nil || vs.latest != nil && vs.latest.Snapshot == snapshot {
		return vs.latest, err
	}
	next := &view{Snapshot: snapshot, indexes: map[imageKey]*tools.Indexes{}}
	if old := vs.latest; old != nil {
		old.mu.Lock()
		defer old.mu.Unlock()
		for _, m := range snapshot.Config.Mounts {
			key := imageKey{m.ID, m.SHA256}
			next.indexes[key] = old.indexes[key]
		}
	}
	vs.latest = next
	return next, nil
}

// moved reports whether the config has since dropped or changed any of the
// mounts that were loaded from v.
func (vs *views) moved(v *view, mounts []*tools.Mount) bool {
	if len(mounts) == 0 {
		return false
	}
	now, err := vs.current()
	return err != nil || now != v && slices.ContainsFunc(mounts, func(m *tools.Mount) bool {
		config, _ := now.Config.Mount(m.ID)
		return !reflect.DeepEqual(config, m.Mount)
	})
}

func (v *view) load(id string, fromDisk bool) (*tools.Mount, error) {
	load := v.Load
	if fromDisk {
		load = v.Verify
	}
	verified, err := load(id)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	key := imageKey{id, verified.SHA256}
	if v.indexes[key] == nil || v.indexes[key].Of != verified.Image {
		v.indexes[key] = tools.NewIndexes(verified.Image)
	}
	return &tools.Mount{Verified: verified, Indexes: v.indexes[key]}, nil
}
