package configedit

import (
	"path/filepath"

	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// AuditDir returns the auditDir of a config that may be wrong elsewhere, or "".
// A step that fails leaves the next one nothing, and "" is no absolute path.
func AuditDir(configFile string) string {
	configFile, _ = configpath.Absolute(configFile)
	data, _ := textfile.Read(configFile, textfile.MaxSettingsBytes)
	value, _ := jsondoc.Parse(data, jsondoc.Options{})
	keys, _ := value.(map[string]any)
	dir, _ := keys["auditDir"].(string)
	dir, _ = configpath.Expand(dir, filepath.Dir(configFile))
	return dir
}
