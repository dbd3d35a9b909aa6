// Package release says which build of the program this is.
package release

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in release builds.
var version string

// Version returns the release's version, else the module's, else "devel".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
