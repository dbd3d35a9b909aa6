package mcpb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/pin"
)

// manifest is the part of version 0.3 of the format that an extension here uses.
type manifest struct {
	ManifestVersion string `json:"manifest_version"`
	Name            string `json:"name"`
	Version         string `json:"version"`
	Description     string `json:"description"`
	Author          struct {
		Name string `json:"name"`
	} `json:"author"`
	Server struct {
		Type       string `json:"type"`
		EntryPoint string `json:"entry_point"`
		Config     struct {
			launch
			Overrides map[string]launch `json:"platform_overrides"`
		} `json:"mcp_config"`
	} `json:"server"`
	ToolsGenerated bool `json:"tools_generated"`
	Compatibility  struct {
		Platforms []string `json:"platforms"`
	} `json:"compatibility"`
}

type launch struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// unpacked is the client's name for the folder that it unpacked the extension to.
const unpacked = "${__dirname}"

func newManifest(name string, mounts []*pin.Verified, servers []Server, now time.Time) manifest {
	m := manifest{ManifestVersion: "0.3", Name: name, Version: versionAt(now), Description: describe(mounts), ToolsGenerated: true}
	m.Author.Name = "knolo-pack"
	m.Server.Type, m.Server.EntryPoint = "binary", servers[0].path()
	m.Server.Config.Overrides = map[string]launch{}
	for _, system := range systems {
		own := slices.DeleteFunc(slices.Clone(servers), func(s Server) bool { return s.System != system })
		if len(own) == 0 {
			continue
		}
		platform := strings.Replace(system, "windows", "win32", 1)
		m.Compatibility.Platforms = append(m.Compatibility.Platforms, platform)
		m.Server.Config.Overrides[platform] = launchOf(own)
	}
	m.Server.Config.launch = m.Server.Config.Overrides[m.Compatibility.Platforms[0]]
	return m
}

// versionAt is a semantic version that grows with the time: year, month and day, second of the day.
func versionAt(now time.Time) string {
	now = now.UTC()
	hour, minute, second := now.Clock()
	return fmt.Sprintf("%d.%d.%d", now.Year(), int(now.Month())*100+now.Day(), hour*3600+minute*60+second)
}

func describe(mounts []*pin.Verified) string {
	var parts []string
	for _, m := range mounts {
		parts = append(parts, cmp.Or(text.Squeeze(m.Description), m.ID))
	}
	return "Search and read these documents: " + text.Clip(strings.Join(parts, "; "), 400)
}

// launchOf starts one of a system's servers. A manifest cannot choose by CPU, and
// Claude Desktop is reported to unpack files without execute bits, so outside
// Windows a shell does both. The folder is the script's argument, never part of its text.
func launchOf(servers []Server) launch {
	first := servers[0]
	if first.System == "windows" {
		return launch{unpacked + "/" + first.path(), []string{"--config", unpacked + "/" + configPath}}
	}
	script := fmt.Sprintf(`server="$1/%s"; `, first.path())
	for _, other := range servers[1:] {
		script += fmt.Sprintf(`case $(uname -m) in %s) server="$1/%s";; esac; `, machineNames[other.CPU], other.path())
	}
	script += fmt.Sprintf(`[ -x "$server" ] || chmod u+x "$server"; exec "$server" --config "$1/%s"`, configPath)
	return launch{"/bin/sh", []string{"-c", script, programName, unpacked}}
}

// machineNames are the patterns for what uname calls each CPU.
var machineNames = map[string]string{"amd64": "x86_64|amd64", "arm64": "arm64|aarch64"}
