package pin

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
)

// This file words the mistakes that people make in configs.

func explainNotJSON(data []byte, err error) error {
	if bytes.HasPrefix(data, []byte("KNLOV")) {
		return errors.New("this is an image, not a config; `knolo-mcp pin IMAGE` prints a config for it")
	}
	return err
}

// clientKeys are the top-level keys of MCP clients' own settings.
var clientKeys = []string{"mcpServers", "servers", "mcp_servers", "command"}

func explainViolation(config any, err error) error {
	v, ok := errors.AsType[*jsondoc.Violation](err)
	if !ok {
		return err
	}
	top, _ := config.(map[string]any)
	for _, key := range clientKeys {
		if _, found := top[key]; found {
			return fmt.Errorf("it has the key %q, so it holds an MCP client's settings; "+
				"--config takes the server's own file, the one with auditDir and mounts", key)
		}
	}
	found, _ := v.Value.(string)
	switch {
	case v.Keyword == "additionalProperties" && v.Key == "kar" && v.Place == "":
		v.Problem = `a "kar" block belongs in a mount`
	case v.Keyword == "additionalProperties" && v.Key == "kite":
		v.Problem = fmt.Sprintf("Knolo's %q block is not supported by this server", v.Key)
	case v.Keyword == "pattern" && (v.Key == "id" || v.Key == "agentId"):
		v.Problem = fmt.Sprintf("%.80q must be made of the letters a-z and A-Z, digits, _ . and -", found)
	case v.Keyword == "pattern" && (v.Key == "sha256" || v.Key == "graphSha256"):
		v.Problem = explainDigest(found, "")
	case v.Keyword == "pattern":
		v.Problem = explainDigest(found, "sha256-")
	}
	if id := mountID(top, v.Place); id != "" {
		return fmt.Errorf("mount %q: %w", id, v)
	}
	return v
}

// mountID returns the id of the mount that holds the place, if it has one.
func mountID(config map[string]any, place string) string {
	var i int
	mounts, _ := config["mounts"].([]any)
	if _, err := fmt.Sscanf(place, "mounts[%d]", &i); err != nil || i >= len(mounts) {
		return ""
	}
	mount, _ := mounts[i].(map[string]any)
	id, _ := mount["id"].(string)
	return id
}

var digestLike = regexp.MustCompile(`^(?i)(sha-?256[-:= ]?|0x)?([0-9a-f]{64})$`)

func explainDigest(found, prefix string) string {
	parts := digestLike.FindStringSubmatch(strings.TrimSpace(found))
	if parts == nil {
		return fmt.Sprintf("%.100q is not a digest; expected %q", found, prefix+"<64 lowercase hex digits>")
	}
	cause := "has white space around it"
	switch {
	case parts[1] != prefix && prefix == "":
		cause = "takes no prefix"
	case parts[1] != prefix:
		cause = "needs the prefix " + prefix
	case parts[2] != strings.ToLower(parts[2]):
		cause = "is in capitals, and must be lowercase"
	}
	return fmt.Sprintf("the digest %s; write %q", cause, prefix+strings.ToLower(parts[2]))
}

func unusedKeyWarnings(config any) (warnings []string) {
	top, _ := config.(map[string]any)
	if _, found := top["autoRebuild"]; found {
		warnings = append(warnings, "autoRebuild is never run, as this server starts no program; run knolo-pack when the documents change")
	}
	mounts, _ := top["mounts"].([]any)
	var present []string
	for _, key := range []string{"grokHome", "builtAt", "sourceDigest", "sourceRoots"} {
		has := func(object any) bool {
			members, _ := object.(map[string]any)
			_, found := members[key]
			return found
		}
		if has(config) || slices.ContainsFunc(mounts, has) {
			present = append(present, key)
		}
	}
	if present == nil {
		return warnings
	}
	return append(warnings, "source freshness is not reported, so these keys have no effect: "+strings.Join(present, ", "))
}
