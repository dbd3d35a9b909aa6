package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// pins says which of a folder's files its configs need.
type pins struct {
	folder *folder
	mounts []configedit.Present
	others []otherConfig
}

// An otherConfig lies beside the folder's own. It is searched as text, so that
// one with a slip in it still protects its images.
type otherConfig struct {
	name string
	text []byte // in lower case
	err  error  // why it cannot be read, so that it may pin anything
}

// pins leaves out the mount with the id except, whose pin is about to move.
func (f *folder) pins(except string) pins {
	p := pins{folder: f}
	for _, id := range f.config.IDs() {
		if m, _ := f.config.Mount(id); id != except {
			p.mounts = append(p.mounts, m)
		}
	}
	for _, file := range f.files {
		name := file.Name()
		mayBeConfig := strings.EqualFold(filepath.Ext(name), ".json") && file.Size() <= textfile.MaxSettingsBytes
		if !mayBeConfig || f.is(name, f.path(configedit.FileName)) {
			continue
		}
		data, err := textfile.Read(f.path(name), textfile.MaxSettingsBytes)
		if decoded, err := textfile.DecodeJSON(data); err == nil {
			data = decoded
		}
		if errors.Is(err, fs.ErrPermission) || bytes.Contains(data, []byte(`"mounts"`)) {
			p.others = append(p.others, otherConfig{name, bytes.ToLower(data), err})
		}
	}
	return p
}

func (c otherConfig) mentions(word string) bool {
	return bytes.Contains(c.text, []byte(strings.ToLower(word)))
}

// onImage says what pins the image in a file, or returns "".
func (p pins) onImage(name string, sha256 image.Digest) string {
	for _, m := range p.mounts {
		if p.folder.is(name, m.Path) {
			return fmt.Sprintf("the mount %q pins it", m.ID)
		}
	}
	for _, c := range p.others {
		switch {
		case c.err != nil:
			return c.name + " cannot be read, and may pin it"
		case c.mentions(sha256.Hex()), c.mentions("/" + name), c.mentions(`\` + name):
			return c.name + " pins it"
		}
	}
	return ""
}

func (p pins) usePolicy(name string) bool {
	return slices.ContainsFunc(p.mounts, func(m configedit.Present) bool { return p.folder.is(name, m.PolicyPath) }) ||
		slices.ContainsFunc(p.others, func(c otherConfig) bool { return c.mentions(name) })
}
