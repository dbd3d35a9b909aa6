package pin

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// A Config is a checked config file, with its defaults filled in and its paths
// absolute. docs/config.md describes the keys.
type Config struct {
	AuditDir        string  `json:"auditDir"`
	AgentID         string  `json:"agentId"`
	SessionID       string  `json:"sessionId"`
	Search          string  `json:"search"`
	MaxHits         int     `json:"maxHits"`
	MaxExcerptBytes int     `json:"maxExcerptBytes"`
	MaxQueryBytes   int     `json:"maxQueryBytes"`
	MaxReplyBytes   int     `json:"maxReplyBytes"`
	MaxImageBytes   int64   `json:"maxImageBytes"`
	MaxAuditRecords int     `json:"maxAuditRecords"`
	MaxAuditBytes   int64   `json:"maxAuditBytes"`
	MaxJournalBytes int64   `json:"maxJournalBytes"`
	Mounts          []Mount `json:"mounts"`
	// MountsFrom is another config, whose mounts come first in Mounts.
	MountsFrom string `json:"mountsFrom,omitempty"`
	// Warnings tells the operator of keys that are accepted but have no effect.
	Warnings []string `json:"-"`
}

// A Mount pins one image and says who may use it.
type Mount struct {
	ID         string       `json:"id"`
	Path       string       `json:"path"`
	SHA256     string       `json:"sha256"` // bare lowercase hex
	StateRoot  image.Digest `json:"stateRoot"`
	PolicyPath string       `json:"policyPath"`
	// PolicyRoot is nil if only the image pins its policy.
	PolicyRoot  *image.Digest `json:"policyRoot,omitempty"`
	Agents      []string      `json:"agents"`
	Principal   string        `json:"principal"`
	Description string        `json:"description,omitempty"`
	Tools       []string      `json:"tools,omitempty"`
	// SearchByDefault is nil if the config does not say; see [Mount.NeedsNaming].
	SearchByDefault *bool `json:"searchByDefault,omitempty"`
	// KAR is nil if the mount has no graph.
	KAR *KAR `json:"kar,omitempty"`
}

//go:embed config.schema.json
var schemaSource string

var schema = jsondoc.NewSchema(schemaSource)

// Schema returns the config's JSON Schema, for editors.
func Schema() string { return schemaSource }

const defaultImageBytes = 250 << 20

func defaults() *Config {
	return &Config{
		AgentID: "mcp", Search: "ranked",
		MaxHits: 8, MaxExcerptBytes: 1600, MaxQueryBytes: 4096, MaxReplyBytes: 20_000,
		MaxAuditRecords: 10_000, MaxAuditBytes: 256 << 20, MaxJournalBytes: 4 << 30,
	}
}

// ReadConfig reads and checks a config file. Of the files that the config
// names, it opens only that of mountsFrom.
func ReadConfig(path string) (*Config, error) {
	path, err := absolute(path)
	if err != nil {
		return nil, err
	}
	data, err := readConfigFile(path)
	if err != nil {
		return nil, err
	}
	config, _, err := resolveConfig(path, data)
	return config, err
}

// ParseConfig checks the text of a config. dir is the absolute folder that
// ${configDir} stands for. It does not follow mountsFrom.
func ParseConfig(data []byte, dir string) (*Config, error) {
	config, err := parseConfig(data, dir)
	if err != nil {
		return nil, errBadConfig.Detail("config: %w", err)
	}
	return config, nil
}

var (
	errNoConfig  = fault.New(fault.ImageUnavailable, "the server's config cannot be read; tell the operator")
	errBadConfig = fault.New(fault.ImageInvalid, "the server's config is not valid; tell the operator")
)

// absolute resolves the config's own path, which may be relative or start with ~.
func absolute(path string) (string, error) {
	path, err := configpath.Absolute(path)
	if err != nil {
		return "", errNoConfig.Detail("cannot find the config: %w", err)
	}
	return path, nil
}

func readConfigFile(path string) ([]byte, error) {
	data, err := textfile.Read(path, textfile.MaxSettingsBytes)
	if err != nil {
		return nil, errNoConfig.Detail("cannot read the config: %w", err)
	}
	return data, nil
}

func parseConfigFile(path string, data []byte) (*Config, error) {
	config, err := parseConfig(data, filepath.Dir(path))
	if err != nil {
		return nil, errBadConfig.Detail("config %s: %w", path, err)
	}
	return config, nil
}

// resolveConfig parses a config and follows its mountsFrom. It also returns the
// text of that other config, if there is one.
func resolveConfig(path string, data []byte) (config *Config, shared []byte, err error) {
	if config, err = parseConfigFile(path, data); err != nil || config.MountsFrom == "" {
		return config, nil, err
	}
	if shared, err = readConfigFile(config.MountsFrom); err != nil {
		return nil, nil, err
	}
	owner, err := parseConfigFile(config.MountsFrom, shared)
	if err != nil {
		return nil, nil, err
	}
	if err := config.addShared(owner); err != nil {
		return nil, nil, errBadConfig.Detail("config %s: mountsFrom: %w", path, err)
	}
	return config, shared, nil
}

// addShared puts the mounts of the config that mountsFrom names before c's own.
func (c *Config) addShared(owner *Config) error {
	switch {
	case owner.Mounts == nil:
		return fmt.Errorf("%s has no mounts of its own; name the config that has them", c.MountsFrom)
	case owner.MountsFrom != "":
		return fmt.Errorf("%s has a mountsFrom too, and only one is followed", c.MountsFrom)
	}
	for i, m := range owner.Mounts {
		if _, taken := c.Mount(m.ID); taken {
			return fmt.Errorf("both this config and %s have a mount with the id %q; give one another id", c.MountsFrom, m.ID)
		}
		if !m.OpenTo(c.AgentID) {
			owner.Mounts[i].KAR = nil // which would stop a server whose agent the mount does not list
		}
	}
	// A re-pack raises the owner's limit to fit its image, and would break this config otherwise.
	limit := owner.MaxImageBytes
	if c.Mounts != nil {
		limit = max(limit, defaultImageBytes)
	}
	c.Mounts, c.MaxImageBytes = append(owner.Mounts, c.Mounts...), cmp.Or(c.MaxImageBytes, limit)
	return nil
}

func parseConfig(data []byte, dir string) (*Config, error) {
	value, err := jsondoc.Parse(data, jsondoc.Options{DistinctKeys: true})
	if err != nil {
		return nil, explainNotJSON(data, err)
	}
	config := defaults()
	if err := schema.Decode(value, config); err != nil {
		return nil, explainViolation(value, err)
	}
	config.Warnings = unusedKeyWarnings(value)
	if config.AuditDir, err = configpath.Expand(config.AuditDir, dir); err != nil {
		return nil, fmt.Errorf("auditDir: %w", err)
	}
	switch {
	case config.MountsFrom == "" && config.Mounts == nil:
		return nil, errors.New(`it must have either "mounts" or "mountsFrom", or both`)
	case config.MountsFrom == "":
		config.MaxImageBytes = cmp.Or(config.MaxImageBytes, defaultImageBytes)
	default:
		if config.MountsFrom, err = configpath.Expand(config.MountsFrom, dir); err != nil {
			return nil, fmt.Errorf("mountsFrom: %w", err)
		}
	}
	seen := map[string]bool{}
	for i := range config.Mounts {
		m := &config.Mounts[i]
		if seen[m.ID] {
			return nil, fmt.Errorf("mounts[%d].id: another mount has the id %q", i, m.ID)
		}
		seen[m.ID] = true
		if m.Path, err = configpath.Expand(m.Path, dir); err != nil {
			return nil, fmt.Errorf("mount %q: path: %w", m.ID, err)
		}
		if m.PolicyPath, err = configpath.Expand(m.PolicyPath, dir); err != nil {
			return nil, fmt.Errorf("mount %q: policyPath: %w", m.ID, err)
		}
		if m.KAR != nil {
			if m.KAR.GraphPath, err = configpath.Expand(m.KAR.GraphPath, dir); err != nil {
				return nil, fmt.Errorf("mount %q: kar.graphPath: %w", m.ID, err)
			}
		}
	}
	return config, nil
}

// Mount returns the mount with the given id.
func (c *Config) Mount(id string) (Mount, bool) {
	i := slices.IndexFunc(c.Mounts, func(m Mount) bool { return m.ID == id })
	if i < 0 {
		return Mount{}, false
	}
	return c.Mounts[i], true
}

// OpenTo reports whether an agent may use the mount.
func (m Mount) OpenTo(agentID string) bool { return slices.Contains(m.Agents, agentID) }

// OpenMounts returns the mounts that the config's agent may use.
func (c *Config) OpenMounts() []Mount {
	return slices.DeleteFunc(slices.Clone(c.Mounts), func(m Mount) bool { return !m.OpenTo(c.AgentID) })
}

// NeedsNaming reports whether a search, list or grep that names no mount leaves this one out.
func (m Mount) NeedsNaming() bool { return m.SearchByDefault != nil && !*m.SearchByDefault }
