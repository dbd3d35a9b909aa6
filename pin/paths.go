package pin

import "github.com/knolomcp/knolo-mcp/internal/configpath"

// expand resolves a path of the config.
func expand(path, configDir string) (string, error) { return configpath.Expand(path, configDir) }

// absolute resolves the config's own path, which may be relative or start with ~.
func absolute(path string) (string, error) {
	path, err := configpath.Absolute(path)
	if err != nil {
		return "", errNoConfig.Detail("cannot find the config: %w", err)
	}
	return path, nil
}
