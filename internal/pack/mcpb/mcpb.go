// Package mcpb writes an extension for Claude Desktop: one zip file with the
// server, a config and the pinned images that the config's agent may use.
package mcpb

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/policy"
)

// Suffix is how Claude Desktop knows an extension.
const Suffix = ".mcpb"

const (
	knowledgeFolder = "knowledge"
	configPath      = knowledgeFolder + "/" + configedit.FileName
	// trailsFolder is outside the extension, which an update unpacks anew.
	trailsFolder = "~/.local/state/knolo-extensions/"
)

// A Summary says what an extension holds.
type Summary struct {
	File    string   `json:"file"`
	Name    string   `json:"name"`
	Agent   string   `json:"agentId"`
	Mounts  []string `json:"mounts"`
	LeftOut []string `json:"leftOut"` // mounts that the agent may not use
	Systems []string `json:"systems"`
	// AuditDir is where a colleague's trail goes.
	AuditDir string `json:"auditDir"`
}

// Write makes the extension for a config at path. Its version comes from now,
// so that a later one counts as an update.
func Write(path, config string, servers []Server, now time.Time) (Summary, error) {
	set, err := pin.Open(config)
	if err != nil {
		return Summary{}, err
	}
	snapshot, err := set.Snapshot()
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{File: path, Agent: snapshot.Config.AgentID, LeftOut: []string{}}
	var mounts []*pin.Verified
	for _, m := range snapshot.Config.Mounts {
		verified, err := usable(snapshot, m)
		if err != nil {
			return Summary{}, err
		}
		if verified == nil {
			summary.LeftOut = append(summary.LeftOut, m.ID)
			continue
		}
		mounts, summary.Mounts = append(mounts, verified), append(summary.Mounts, m.ID)
	}
	if len(mounts) == 0 {
		return Summary{}, fmt.Errorf("the agent %q may use no mount of %s, so the extension would be empty", summary.Agent, config)
	}
	if added := addedMounts(path, summary.Mounts); len(added) > 0 {
		return Summary{}, fmt.Errorf("%s is an extension without %s, and may be meant for people who must not see that; give this one another name, or delete that file first",
			path, strings.Join(added, ", "))
	}
	base := filepath.Base(path)
	summary.Name = cmp.Or(configedit.IDFrom(strings.TrimSuffix(base, filepath.Ext(base))), configedit.IDFrom(mounts[0].ID), "knolo")
	summary.AuditDir = trailsFolder + summary.Name
	servers = needed(servers)
	for _, server := range servers {
		summary.Systems = append(summary.Systems, server.platform())
	}

	return summary, replace.File(path, replace.Private, func(w io.Writer) error {
		a := &archive{zip: zip.NewWriter(w), time: now}
		a.addJSON("manifest.json", newManifest(summary.Name, mounts, servers, now))
		a.addKnowledge(*snapshot.Config, mounts, summary.AuditDir)
		for _, server := range servers {
			a.addBytes(server.path(), 0o755, server.program)
		}
		return cmp.Or(a.err, a.zip.Close())
	})
}

// usable returns a verified mount, or nil if the agent is not on its list or its
// policy gives the agent nothing.
func usable(snapshot *pin.Snapshot, m pin.Mount) (*pin.Verified, error) {
	if !m.OpenTo(snapshot.Config.AgentID) {
		return nil, nil
	}
	verified, err := snapshot.Load(m.ID)
	if err != nil {
		return nil, err
	}
	for _, action := range []policy.Action{policy.Query, policy.Read} {
		if verified.Policy.Allows(m.Principal, action, document.ChunkKind) {
			return verified, nil
		}
	}
	return nil, nil
}

// addedMounts returns the ids that the extension at path lacks, if there is one.
func addedMounts(path string, ids []string) []string {
	old, err := zip.OpenReader(path)
	if err != nil {
		return nil
	}
	defer old.Close() //nolint:errcheck // only read
	file, err := old.Open(configPath)
	if err != nil {
		return nil
	}
	var config pin.Config
	_ = json.NewDecoder(io.LimitReader(file, textfile.MaxSettingsBytes)).Decode(&config) // if not, it lacks them all
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, held := config.Mount(id)
		return held
	})
}

// An archive keeps its first failure, and adds nothing after it.
type archive struct {
	zip  *zip.Writer
	time time.Time
	err  error
}

// addKnowledge adds the mounts' files, and a config that names no path, agent or
// mount of the publisher's but those.
func (a *archive) addKnowledge(config pin.Config, mounts []*pin.Verified, auditDir string) {
	config.AuditDir, config.MountsFrom, config.Mounts = auditDir, "", nil
	for i, verified := range mounts {
		m := verified.Mount
		// The number keeps apart ids that differ only in case, and no id is a safe name alone.
		stem := fmt.Sprintf("%d-%s-%s", i+1, m.ID, m.SHA256[:12])
		inArchive, inConfig := knowledgeFolder+"/"+stem, "${configDir}/"+stem
		a.addPinned(inArchive+".knolo", m.Path, m.SHA256)
		a.addJSON(inArchive+".policy.json", verified.Policy)
		m.Path, m.PolicyPath, m.Agents = inConfig+".knolo", inConfig+".policy.json", []string{config.AgentID}
		if m.KAR != nil {
			a.addPinned(inArchive+".kar.json", m.KAR.GraphPath, m.KAR.GraphSHA256)
			m.KAR = &pin.KAR{GraphPath: inConfig + ".kar.json", GraphSHA256: m.KAR.GraphSHA256}
		}
		config.Mounts = append(config.Mounts, m)
	}
	a.addJSON(configPath, config)
}

func (a *archive) add(name string, mode fs.FileMode, write func(io.Writer) error) {
	if a.err != nil {
		return
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: a.time}
	header.SetMode(mode)
	var w io.Writer
	if w, a.err = a.zip.CreateHeader(header); a.err == nil {
		a.err = write(w)
	}
}

func (a *archive) addBytes(name string, mode fs.FileMode, data []byte) {
	a.add(name, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (a *archive) addJSON(name string, value any) {
	a.add(name, 0o644, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// addPinned copies a file, which must still have the digest that was verified.
func (a *archive) addPinned(name, path, pinned string) {
	a.add(name, 0o644, func(w io.Writer) error {
		file, _, err := textfile.Open(path)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // only read
		digest := sha256.New()
		if _, err := io.Copy(io.MultiWriter(w, digest), file); err != nil {
			return err
		}
		if hex.EncodeToString(digest.Sum(nil)) != pinned {
			return fmt.Errorf("%s changed while it was read; try again", path)
		}
		return nil
	})
}
