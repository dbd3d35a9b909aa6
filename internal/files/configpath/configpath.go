// Package configpath reads and writes paths as a config spells them: absolute,
// or starting with ~ or ${configDir}.
package configpath

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	home      = "~"
	configDir = "${configDir}"
)

// Expand resolves a path of a config that lies in the folder dir. The result
// must be absolute, because clients start servers in any folder they like.
func Expand(path, dir string) (string, error) {
	expanded, err := expandHome(path)
	if err != nil {
		return "", err
	}
	if rest, found := cutFolder(path, configDir); found {
		expanded = filepath.Join(dir, rest)
	}
	if !filepath.IsAbs(expanded) {
		return "", fmt.Errorf("%q is not an absolute path; start it at the root, or with ~/ or ${configDir}/", path)
	}
	return expanded, nil
}

// Abbreviate spells an absolute path for a config in dir, so that the folder can
// move. A path outside it, or any path if dir is empty, stays as it is.
func Abbreviate(path, dir string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && dir != "" && filepath.IsLocal(rel) {
		return configDir + "/" + filepath.ToSlash(rel)
	}
	return path
}

// IsAbbreviated reports whether path starts with a name that [Expand] replaces.
func IsAbbreviated(path string) bool {
	_, inHome := cutFolder(path, home)
	_, inConfigDir := cutFolder(path, configDir)
	return inHome || inConfigDir
}

// Absolute resolves a path from the command line. It may be relative, or start
// with a ~ that no shell has expanded, as in --flag=~/path.
func Absolute(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func expandHome(path string) (string, error) {
	rest, found := cutFolder(path, home)
	if !found {
		return path, nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand %q: %w", path, err)
	}
	return filepath.Join(dir, rest), nil
}

func cutFolder(path, folder string) (rest string, found bool) {
	rest, found = strings.CutPrefix(path, folder)
	return rest, found && (rest == "" || os.IsPathSeparator(rest[0]))
}
