// Package locate finds the trails that an audit reads, with as little of the
// config as will do: an audit must work while a pin is broken.
package locate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/pin"
)

// MaxTrails bounds the trails that one command reads.
const MaxTrails = 200

// A Request is what the operator gave.
type Request struct {
	Config string // the config's file, or empty
	// ConfigNamed is false if the file only comes from the environment.
	ConfigNamed bool
	Dirs        []string // in place of the config's auditDir
}

// Trails returns the config, as far as it can be used, and the folders of the trails, each once.
func Trails(r Request, warn func(string)) (config *pin.Config, dirs []string, err error) {
	var seen []os.FileInfo
	for _, dir := range r.Dirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, nil, fmt.Errorf("--audit-dir: %w", err)
		}
		if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			seen, dirs = append(seen, info), append(dirs, dir)
		}
	}
	if config, err = r.readConfig(warn); err != nil {
		return nil, nil, err
	}
	if len(dirs) == 0 {
		dirs = []string{config.AuditDir}
	}
	return config, dirs, nil
}

func (r Request) readConfig(warn func(string)) (*pin.Config, error) {
	if r.Config == "" {
		return new(pin.Config), nil
	}
	config, err := pin.ReadConfig(r.Config)
	if err == nil {
		return config, nil
	}
	switch dir := auditDir(r.Config); {
	case len(r.Dirs) > 0 && (dir != "" || !r.ConfigNamed):
		warn(fmt.Sprintf("the config is not used: %v", err))
		return new(pin.Config), nil
	case dir != "":
		warn(fmt.Sprintf("only the config's auditDir is used: %v", err))
		return &pin.Config{AuditDir: dir}, nil
	}
	return nil, err
}

// auditDir returns the auditDir of a config that may be wrong elsewhere, or "".
// A step that fails leaves the next one nothing, and "" is no absolute path.
func auditDir(configFile string) string {
	configFile, _ = configpath.Absolute(configFile)
	data, _ := textfile.Read(configFile, textfile.MaxSettingsBytes)
	value, _ := jsondoc.Parse(data, jsondoc.Options{})
	keys, _ := value.(map[string]any)
	dir, _ := keys["auditDir"].(string)
	dir, _ = configpath.Expand(dir, filepath.Dir(configFile))
	return dir
}
