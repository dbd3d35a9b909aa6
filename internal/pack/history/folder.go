// Package history keeps a mount's old images in little space, and takes a
// document out of all of them.
//
// Each change to the folder is one rename or one removal, made under the lock
// that packs take. An image's file is removed only once a history that holds it
// is on the disk. So a run may be killed at any point, and running it again
// finishes the work.
package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// Progress is told of each step of a long run.
type Progress func(format string, args ...any)

// A Kept is a file that stays in the folder, and why.
type Kept struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// A folder is an output folder, as it was listed at one moment.
type folder struct {
	dir    string
	config *configedit.Draft
	files  []fs.FileInfo // all but folders, by name; a link is not followed
}

func listFolder(dir string, config *configedit.Draft) (*folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, config: config}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			f.files = append(f.files, info)
		}
	}
	return f, nil
}

// errConfigUnchanged ends an update of the config that only wanted its lock.
var errConfigUnchanged = errors.New("the config is unchanged")

// editFolder runs edit while no pack can publish to dir, and then stores the
// config, unless edit returns errConfigUnchanged.
func editFolder(ctx context.Context, dir string, edit func(*folder) error) error {
	if _, err := os.ReadDir(dir); err != nil {
		return fmt.Errorf("--out must be the folder that a pack wrote to: %w", err)
	}
	_, err := configedit.Update(ctx, filepath.Join(dir, configedit.FileName), nil, func(config *configedit.Draft) error {
		f, err := listFolder(dir, config)
		if err != nil {
			return err
		}
		return edit(f)
	})
	if errors.Is(err, errConfigUnchanged) {
		return nil
	}
	return err
}

// lockFolder is editFolder for work that leaves the config alone.
func lockFolder(ctx context.Context, dir string, work func(*folder) error) error {
	return editFolder(ctx, dir, func(f *folder) error { return cmp.Or(work(f), errConfigUnchanged) })
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

// nameOf undoes path for what lies in the folder.
func (f *folder) nameOf(path string) string {
	if name, err := filepath.Rel(f.dir, path); err == nil && filepath.IsLocal(name) {
		return name
	}
	return path
}

func (f *folder) errNoMounts() error {
	return fmt.Errorf("%s has no %s with a mount; --out must be the folder that a pack wrote to", f.dir, configedit.FileName)
}

var imageNamePattern = regexp.MustCompile(`^(.+)-[0-9a-f]{12}\.knolo$`)

func imageName(id string, sha256 image.Digest) string {
	return id + "-" + sha256.Hex()[:12] + ".knolo"
}

// mountOf returns the id in the name of an image or a history, or "".
func mountOf(name string) string {
	if match := imageNamePattern.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	if id, isHistory := strings.CutSuffix(name, historyfile.Suffix); isHistory {
		return id
	}
	return ""
}

// imagesOf returns the files that are named as a mount's images, oldest first.
func (f *folder) imagesOf(id string) (images []fs.FileInfo) {
	for _, file := range f.files {
		if imageNamePattern.MatchString(file.Name()) && mountOf(file.Name()) == id {
			images = append(images, file)
		}
	}
	slices.SortStableFunc(images, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return images
}

// is reports whether path leads to the folder's file of that name.
func (f *folder) is(name, path string) bool {
	ours, err := os.Stat(f.path(name))
	if err != nil {
		return false
	}
	other, err := os.Stat(path)
	return err == nil && os.SameFile(ours, other)
}

// openHistory returns an empty history if a mount has none.
func (f *folder) openHistory(id string) (*historyfile.History, error) {
	path := f.path(id + historyfile.Suffix)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return new(historyfile.History), nil
	}
	return historyfile.Open(path)
}

// policyBeside returns the policy file of an image, or nil.
func (f *folder) policyBeside(name string) []byte {
	data, _ := textfile.Read(f.path(configedit.PolicyPathFor(name)), textfile.MaxSettingsBytes) // then it is not removed either
	return data
}

// saveHistory stores h once check has passed on what was read back from its
// bytes. The file is no more open than the images that are folded into it.
func (f *folder) saveHistory(ctx context.Context, id string, h *historyfile.History, folded []fs.FileInfo, check func(*historyfile.History) error) error {
	path := f.path(id + historyfile.Suffix)
	data, err := h.Encode()
	if errors.Is(err, historyfile.ErrTooLarge) {
		return fmt.Errorf("%w; move %s to an archive folder, where --images finds it, and a new one is begun", err, path)
	} else if err != nil {
		return err
	}
	readBack, err := historyfile.Read(bytes.NewReader(data))
	if err == nil {
		err = check(readBack)
	}
	if err != nil {
		return fmt.Errorf("%s is left as it was: %w", path, err)
	}
	mode := replace.Shared
	for _, file := range folded {
		mode &= file.Mode() | replace.Private
	}
	if old, err := os.Stat(path); err == nil && old.Mode().Perm()&^mode != 0 {
		_ = os.Chmod(path, old.Mode()&mode) // some file systems have no modes
	}
	return write(ctx, path, mode, data)
}

// removeImage removes a file that the history holds. Its policy goes first,
// since nothing would come back for a policy without its image.
func (f *folder) removeImage(ctx context.Context, name string, r *historyfile.Record, pins pins) error {
	policy := configedit.PolicyPathFor(name)
	if replace.Holds(f.path(policy), r.Policy) && !pins.usePolicy(policy) {
		if err := remove(ctx, f.path(policy)); err != nil {
			return err
		}
	}
	return remove(ctx, f.path(name))
}

func write(ctx context.Context, path string, mode fs.FileMode, data []byte) error {
	if err := ctx.Err(); err != nil || replace.Holds(path, data) {
		return err
	}
	return replace.Bytes(path, mode, data)
}

func remove(ctx context.Context, path string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	replace.SyncFolder(filepath.Dir(path))
	return nil
}
