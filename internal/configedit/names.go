package configedit

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// FileName is the name of the config that knolo-pack keeps.
	FileName = "knolo-mcp.json"

	// DefaultPrincipal is that of a new mount.
	DefaultPrincipal = "reader"

	defaultAgent         = "mcp"
	defaultMaxImageBytes = 250 << 20
	configDir            = "${configDir}/"
)

var notInID = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)

// IDFrom makes a mount id of a file's or folder's name. It may come out empty.
func IDFrom(name string) string {
	return strings.Trim(notInID.ReplaceAllString(name, "-"), ".-")
}

// CheckID is stricter than the server, because the id of a mount made here
// also names files and is typed as an argument.
func CheckID(id string) error {
	if id == "" || len(id) > 100 || notInID.MatchString(id) || id[0] == '.' || id[0] == '-' {
		return fmt.Errorf("%q cannot be a mount's id: use up to 100 letters, digits, _, . and -, and start with neither . nor -", id)
	}
	return nil
}

// abbreviate writes a path in the config's folder so that the folder can move.
func (d *Draft) abbreviate(path string) string {
	if rel, err := filepath.Rel(d.dir, path); err == nil && d.dir != "" && filepath.IsLocal(rel) {
		return configDir + filepath.ToSlash(rel)
	}
	return path
}

// Expand returns a path of the config as the server sees it, or "" if the
// server would refuse it.
func (d *Draft) Expand(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", configDir); ok {
		path = filepath.Join(d.dir, rest)
	}
	if path, err := expandHome(path); err == nil && filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return ""
}

// Absolute resolves a path from the command line, where a shell leaves the ~ of
// --flag=~/path as it is.
func Absolute(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/")
	if !ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}
