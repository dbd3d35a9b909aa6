// Package configedit adds a mount to a config or moves its pins.
//
// A config is a file that people write and review, so an edit replaces the
// values that change and leaves every other byte, the encoding and the file's
// mode as they were. [Update] is the only way to the disk.
package configedit

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/pin"
)

// A Draft is the text of a config while it is edited. It need be valid only at
// the end, so a mount whose pins are wrong or missing can be mended.
type Draft struct {
	dir      string // what ${configDir} stands for; empty if the config has no place yet
	original []byte // as on the disk; nil for a new config
	text     []byte // in UTF-8
	err      error  // the first edit that failed
	// held is why the config must stay as it is, though the sidecars are to be written.
	held  error
	found settings
}

// settings are the values of the config as it was read.
type settings struct {
	AuditDir      string
	AgentID       string
	MountsFrom    string
	MaxImageBytes float64
	Mounts        []Present
}

// Present is what a config says of a mount, unchecked. Its paths are expanded,
// and so absolute, unless the server would refuse them.
type Present struct {
	ID, Path, SHA256, StateRoot       string
	PolicyPath, PolicyRoot, Principal string
	Agents, Tools                     []string
	KAR                               *pin.KAR
}

// New returns an empty config that has no folder, and so takes absolute paths.
func New() *Draft { return &Draft{text: []byte("{}\n")} }

// Read returns the config at path, or an empty one if there is no such file.
func Read(path string) (*Draft, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	data, err := textfile.Read(path, textfile.MaxSettingsBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	d, err := Parse(data, filepath.Dir(path))
	if err != nil {
		return nil, about(path, err)
	}
	return d, nil
}

// about puts subject before an error's text, but after its code.
func about(subject string, err error) error {
	if coded, ok := errors.AsType[*fault.Error](err); ok && coded.Unwrap() != nil {
		return coded.Detail("%s: %w", subject, coded.Unwrap())
	}
	return fmt.Errorf("%s: %w", subject, err)
}

// Parse returns the config in data, for the folder dir. Blank data, such as a
// file that was only created, is an empty config.
func Parse(data []byte, dir string) (*Draft, error) {
	d := New()
	d.dir, d.original = dir, data
	text, err := textfile.DecodeJSON(data)
	if err == nil && len(bytes.TrimSpace(text)) > 0 {
		d.text, err = text, json.Unmarshal(text, &d.found)
	}
	if err != nil {
		if _, explained := pin.ParseConfig(data, dir); explained != nil {
			return nil, explained // with the line or key
		}
		return nil, err
	}
	for i := range d.found.Mounts {
		m := &d.found.Mounts[i]
		m.Path, m.PolicyPath = cmp.Or(d.Expand(m.Path), m.Path), cmp.Or(d.Expand(m.PolicyPath), m.PolicyPath)
		if m.KAR != nil {
			m.KAR.GraphPath = cmp.Or(d.Expand(m.KAR.GraphPath), m.KAR.GraphPath)
		}
	}
	return d, nil
}

// Expand returns a path of the config as the server sees it, or "" if the
// server would refuse it.
func (d *Draft) Expand(path string) string {
	if path, err := configpath.Expand(path, d.dir); err == nil {
		return filepath.Clean(path)
	}
	return ""
}

// IDs returns the ids of the mounts, in order.
func (d *Draft) IDs() []string {
	ids := make([]string, len(d.found.Mounts))
	for i, m := range d.found.Mounts {
		ids[i] = m.ID
	}
	return ids
}

// Mount returns the mount with the given id, as it was when the config was read.
func (d *Draft) Mount(id string) (Present, bool) {
	if i := d.indexOf(id); i >= 0 {
		return d.found.Mounts[i], true
	}
	return Present{}, false
}

func (d *Draft) indexOf(id string) int {
	return slices.IndexFunc(d.found.Mounts, func(m Present) bool { return m.ID == id })
}

// AuditDir returns auditDir as it was written, or "".
func (d *Draft) AuditDir() string { return d.found.AuditDir }

// maxImageBytes returns the limit that the config had when it was read.
func (d *Draft) maxImageBytes() int64 {
	if d.found.MaxImageBytes < 1 {
		return defaults().MaxImageBytes.Default
	}
	return int64(min(d.found.MaxImageBytes, image.MaxBytes))
}

// SetAuditDir sets auditDir to dir as it is to be written.
func (d *Draft) SetAuditDir(dir string) {
	d.found.AuditDir = dir
	d.set(member{"auditDir", quote(dir)})
}

// FitImage raises maxImageBytes if an image of the given size would pass it,
// with room to grow, and returns the new limit. Otherwise it returns 0. A limit
// that the operator has set below the default holds, and the edit fails.
func (d *Draft) FitImage(size int64) int64 {
	const step = 64 << 20
	if size <= d.maxImageBytes() {
		return 0
	}
	if d.maxImageBytes() < defaults().MaxImageBytes.Default {
		d.apply(nil, fmt.Errorf("the image has %d bytes, and the config lowers maxImageBytes to %d; raise or remove that key", size, d.maxImageBytes()))
		return 0
	}
	limit := min((size/step+1)*step, image.MaxBytes)
	d.set(member{"maxImageBytes", strconv.FormatInt(limit, 10)})
	return limit
}

// A Mount is an image to pin.
type Mount struct {
	ID                            string
	Path, PolicyPath              string // absolute
	SHA256, StateRoot, PolicyRoot image.Digest
	// Principal and Description replace the mount's own unless they are empty.
	Principal, Description string
	// Agents replace the mount's own unless there are none.
	Agents []string
	// Tools are given to a new mount only.
	Tools []string
	// KAR, unless it is nil, is a graph that has been checked against the image.
	KAR *pin.KAR
}

// Pin adds m to the config, or moves the mount that has its id. A new mount that
// names no agents is open to the config's own. A mount with a graph moves to
// other content only together with a graph.
func (d *Draft) Pin(m Mount) {
	if d.found.AuditDir == "" {
		d.SetAuditDir(newTrail(m.ID))
	}
	present, _ := d.Mount(m.ID)
	if present.KAR != nil && m.KAR == nil && present.StateRoot != m.StateRoot.String() {
		d.held = needsGraph(m)
		return
	}
	var members []member
	add := func(key, value string) {
		if value != "" {
			members = append(members, member{key, quote(value)})
		}
	}
	add("id", m.ID)
	add("description", m.Description)
	if present.Path != m.Path { // else keep the user's spelling
		add("path", configpath.Abbreviate(m.Path, d.dir))
	}
	add("sha256", m.SHA256.Hex())
	add("stateRoot", m.StateRoot.String())
	if present.PolicyPath != m.PolicyPath {
		add("policyPath", configpath.Abbreviate(m.PolicyPath, d.dir))
	}
	add("policyRoot", m.PolicyRoot.String())
	add("principal", d.Principal(m.ID, m.Principal))
	if len(m.Agents) == 0 && d.indexOf(m.ID) < 0 {
		m.Agents = []string{d.agentID()}
	}
	if len(m.Agents) > 0 {
		members = append(members, member{"agents", quoteList(m.Agents)})
	}
	block := d.graphMembers(present.KAR, m.KAR)
	if block != nil && present.KAR == nil {
		members, block = append(members, member{"kar", layout{}.object(block, " ")}), nil
	}

	if i := d.indexOf(m.ID); i >= 0 {
		d.editMount(i, setMember, members)
		d.editMount(i, setInBlock, block)
		return
	}
	if len(m.Tools) > 0 {
		members = append(members, member{"tools", quoteList(m.Tools)})
	}
	if d.found.Mounts == nil {
		d.set(member{"mounts", "[]"})
	}
	d.editMounts(func(mounts span) ([]byte, error) { return appendObject(d.text, mounts, members) })
	d.found.Mounts = append(d.found.Mounts, Present{ID: m.ID, Tools: m.Tools})
}

// newTrail names an auditDir that no other config has. Neither the mount's id
// nor the config's path would do: many projects have docs, and a checkout moves.
func newTrail(id string) string {
	var random [4]byte
	rand.Read(random[:])
	return fmt.Sprintf("~/.local/state/knolo/%s-%x", id, random)
}

// OfferTool adds a tool to those of a mount, or takes it away.
func (d *Draft) OfferTool(id, tool string, offered bool) {
	present, found := d.Mount(id)
	if !found || slices.Contains(present.Tools, tool) == offered {
		return
	}
	tools := slices.DeleteFunc(slices.Clone(present.Tools), func(t string) bool { return t == tool })
	if offered {
		tools = append(tools, tool)
	}
	d.editMount(d.indexOf(id), setMember, []member{{"tools", quoteList(tools)}})
}

// CheckOwn refuses the id of a mount that the config takes from another.
func (d *Draft) CheckOwn(id string) error {
	from := d.Expand(d.found.MountsFrom)
	if from == "" || d.indexOf(id) >= 0 {
		return nil
	}
	shared, err := Read(from)
	if err == nil && shared.indexOf(id) >= 0 {
		return fmt.Errorf("the config takes the mount %s from %s, so its pin is moved there; a mount of its own needs another --id", id, from)
	}
	return err
}

// Principal returns the principal that the mount id has once it is pinned with
// the given one, which may be empty.
func (d *Draft) Principal(id, given string) string {
	present, _ := d.Mount(id)
	return cmp.Or(given, present.Principal, DefaultPrincipal)
}

func (d *Draft) set(m member) {
	if d.err == nil {
		d.apply(setMember(d.text, whole(d.text), m))
	}
}

func (d *Draft) agentID() string { return cmp.Or(d.found.AgentID, DefaultAgent()) }

// editMount makes each change in the mount at position i.
func (d *Draft) editMount(i int, set func([]byte, span, member) ([]byte, error), changes []member) {
	for _, change := range changes {
		d.editMounts(func(mounts span) ([]byte, error) {
			items, err := children(d.text, mounts)
			if err != nil || i >= len(items) {
				return nil, errors.Join(errors.New(`"mounts" is not one list`), err)
			}
			return set(d.text, items[i].value, change)
		})
	}
}

func (d *Draft) editMounts(edit func(mounts span) ([]byte, error)) {
	members, err := children(d.text, whole(d.text))
	if i := slices.IndexFunc(members, func(c child) bool { return c.key == "mounts" }); i >= 0 {
		d.apply(edit(members[i].value))
	} else {
		d.apply(nil, errors.Join(errors.New(`there is no "mounts"`), err))
	}
}

func (d *Draft) apply(text []byte, err error) {
	if d.err = cmp.Or(d.err, err); d.err == nil {
		d.text = text
	}
}

// Bytes returns the config in the encoding it had, if the server would take it.
func (d *Draft) Bytes() ([]byte, error) {
	data := encodeLike(d.original, d.text)
	if len(data) > textfile.MaxSettingsBytes {
		return nil, fmt.Errorf("the config would have %d bytes, and the limit is %d", len(data), textfile.MaxSettingsBytes)
	}
	if _, err := pin.ParseConfig(data, d.dir); err != nil {
		return nil, err // also the better account of an edit that failed
	}
	if d.err != nil {
		return nil, d.err
	}
	return data, nil
}

// encodeLike undoes [textfile.DecodeJSON].
func encodeLike(original, text []byte) []byte {
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(original, []byte(mark)) {
			text = append([]byte("\uFEFF"), text...)
		}
	}
	data, _ := textfile.JSONEncoding(original).NewEncoder().Bytes(text) // Unicode has no text that fails
	return data
}
