package folder

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
)

// folded is the form in which two spellings of a name are compared.
func folded(name string) string { return gitignore.Fold(norm.NFC.String(name)) }

// A nameFinder looks for paths on the disk in any letter case, also in folders
// that the walk does not enter. It holds each folder's names by their folded form.
type nameFinder map[string]map[string][]string

// has reports whether dir has a file or a folder at rel.
func (f nameFinder) has(dir, rel string) bool {
	first, rest, _ := strings.Cut(rel, "/")
	if first == "" {
		return true
	}
	if f[dir] == nil {
		f[dir] = map[string][]string{}
		entries, _ := os.ReadDir(dir) // what cannot be listed is not found
		for _, entry := range entries {
			key := folded(entry.Name())
			f[dir][key] = append(f[dir][key], entry.Name())
		}
	}
	for _, name := range f[dir][folded(first)] {
		if f.has(filepath.Join(dir, name), rest) {
			return true
		}
	}
	return false
}
