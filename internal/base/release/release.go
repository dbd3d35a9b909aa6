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

// ReplyVersion numbers all that shapes an answer: the analyzer, the ranker, the
// replies and what an entry says of them. An audit reruns only the entries of
// this version, so any change after its release needs the next number.
const ReplyVersion = 3
