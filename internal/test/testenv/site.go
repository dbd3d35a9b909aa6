package testenv

import (
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/policy"
)

// Policies for the principal that a Site's mounts use.
const (
	AllowAll  = `{"version": 1, "default": "allow"}`
	DenyAll   = `{"version": 1, "default": "deny"}`
	QueryOnly = `{"version": 1, "default": "deny", "rules": [{"effect": "allow", "action": "query"}]}`
	ReadOnly  = `{"version": 1, "default": "deny", "rules": [{"effect": "allow", "action": "read"}]}`
)

// Chunk returns a chunk with text metadata, given as keys and values in turn.
func Chunk(text string, meta ...string) imagewriter.Object {
	var fields []imagewriter.Field
	for pair := range slices.Chunk(meta, 2) {
		fields = append(fields, imagewriter.Text(pair[0], pair[1]))
	}
	return imagewriter.Object{Kind: "chunk", Bytes: []byte(text), Meta: imagewriter.NewMeta(fields...)}
}

// Build returns an image of the objects under a policy, as bytes and opened.
func Build(t testing.TB, policyJSON string, objects ...imagewriter.Object) ([]byte, *image.Image) {
	t.Helper()
	p, err := policy.Parse([]byte(policyJSON))
	if err != nil {
		t.Fatal(err)
	}
	data, err := imagewriter.Build("test", p.Root(), objects)
	if err != nil {
		t.Fatal(err)
	}
	img, err := image.Open(data, image.MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	return data, img
}

// Image returns an image of the objects that allows everything.
func Image(t testing.TB, objects ...imagewriter.Object) *image.Image {
	t.Helper()
	_, img := Build(t, AllowAll, objects...)
	return img
}

// A Site is a scratch folder with images, policies and a config.
type Site struct {
	t                     testing.TB
	Dir, Config, AuditDir string
	// Mounts and Settings, the config's other keys, are written by Save.
	Mounts   []*pin.Mount
	Settings map[string]any
}

// NewSite returns a Site with no mounts.
func NewSite(t testing.TB) *Site {
	dir := t.TempDir()
	return &Site{t: t, Dir: dir, Config: filepath.Join(dir, "config.json"), AuditDir: filepath.Join(dir, "audit"), Settings: map[string]any{}}
}

// Mount writes an image and its policy, adds or re-pins the mount with that id,
// and saves the config. Earlier images stay. After changing the result, call Save.
func (s *Site) Mount(id, policyJSON string, objects ...imagewriter.Object) *pin.Mount {
	s.t.Helper()
	at := slices.IndexFunc(s.Mounts, func(m *pin.Mount) bool { return m.ID == id })
	if at < 0 {
		at = len(s.Mounts)
		s.Mounts = append(s.Mounts, &pin.Mount{ID: id, Agents: []string{"mcp"}, Principal: "reader"})
	}
	data, img := Build(s.t, policyJSON, objects...)
	m := s.Mounts[at]
	m.SHA256, m.StateRoot = image.Digest(sha256.Sum256(data)).Hex(), img.StateRoot()
	stem := filepath.Join(s.Dir, id+"-"+m.SHA256[:12])
	m.Path, m.PolicyPath = stem+".knolo", stem+".policy.json"
	WriteFile(s.t, m.Path, data)
	WriteFile(s.t, m.PolicyPath, []byte(policyJSON))
	s.Save()
	return m
}

// Save writes the config, by rename.
func (s *Site) Save() {
	s.t.Helper()
	s.Settings["auditDir"], s.Settings["mounts"] = s.AuditDir, s.Mounts
	data, err := json.MarshalIndent(s.Settings, "", "  ")
	if err != nil {
		s.t.Fatal(err)
	}
	WriteFile(s.t, s.Config+".new", data)
	if err := os.Rename(s.Config+".new", s.Config); err != nil {
		s.t.Fatal(err)
	}
}
