package pin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// expand resolves a leading ~ or ${configDir}. The result must be absolute,
// because clients start servers in any folder they like.
func expand(path, configDir string) (string, error) {
	expanded, err := expandHome(path)
	if err != nil {
		return "", err
	}
	if rest, found := cutFolder(path, "${configDir}"); found {
		expanded = filepath.Join(configDir, rest)
	}
	if !filepath.IsAbs(expanded) {
		return "", fmt.Errorf("%q is not an absolute path; start it at the root, or with ~/ or ${configDir}/", path)
	}
	return expanded, nil
}

func expandHome(path string) (string, error) {
	rest, found := cutFolder(path, "~")
	if !found {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand %q: %w", path, err)
	}
	return filepath.Join(home, rest), nil
}

func cutFolder(path, folder string) (rest string, found bool) {
	rest, found = strings.CutPrefix(path, folder)
	return rest, found && (rest == "" || os.IsPathSeparator(rest[0]))
}

// absolute resolves the config's own path, which may be relative or start with ~.
func absolute(path string) (string, error) {
	path, err := expandHome(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", errNoConfig.Detail("cannot find the config: %w", err)
	}
	return path, nil
}
