package recipe

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
)

// Dir returns the folder of documents for a recipe that is kept in out, or ""
// if it names none.
func (r Recipe) Dir(out string) (string, error) {
	if r.Folder == "" {
		return "", nil
	}
	dir := filepath.FromSlash(r.Folder)
	if filepath.IsAbs(dir) || strings.HasPrefix(r.Folder, "~/") {
		return configpath.Absolute(dir)
	}
	return filepath.Join(resolved(out), dir), nil
}

// Packs reports whether dir is the folder of a recipe that is kept in out. It
// goes by identity, as links and letter case give a folder many names.
func (r Recipe) Packs(out, dir string) bool {
	own, err := r.Dir(out)
	if err != nil {
		return false
	}
	a, errA := os.Stat(own)
	b, errB := os.Stat(dir)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// SetDir makes dir the folder of a recipe that is kept in out. Both are
// absolute. The path is relative, so that it holds in a clone, unless the two
// have no folder in common and so cannot move together.
func (r *Recipe) SetDir(out, dir string) {
	if r.Packs(out, dir) {
		return // keep the user's spelling
	}
	// The last name stays unresolved: a link such as "current" is meant to move.
	out, dir = resolved(out), filepath.Join(resolved(filepath.Dir(dir)), filepath.Base(dir))
	if rel, err := filepath.Rel(out, dir); err == nil && topFolder(out) == topFolder(dir) {
		dir = rel
	}
	r.Folder = filepath.ToSlash(dir)
}

func topFolder(path string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/"), "/")
	return top
}

// resolved follows the links in as much of an absolute path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}
