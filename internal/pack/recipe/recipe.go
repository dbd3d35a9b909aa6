// Package recipe stores how a mount is packed: its folder and every flag that
// shapes its image, in ID.pack.json beside the config.
//
// People read, edit and commit a recipe, and it is a stored format: what one
// release wrote, every later one reads. A key that is not known is an error,
// since it may be a misspelt restriction. docs/storage.md describes the keys.
package recipe

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// Suffix follows the mount's id in the name of its recipe.
const Suffix = ".pack.json"

// AsideSuffix names a second recipe, of which only the withdrawals count. It
// takes those that are made while the first cannot be read.
const AsideSuffix = ".withdrawn.json"

const (
	version  = 1
	maxBytes = 16 << 20
)

// A Recipe says how one mount is packed. The zero value is that of a mount
// which has none yet.
type Recipe struct {
	Comment string `json:"comment,omitempty"`
	// Folder is absolute, or relative to the recipe, with forward slashes. It is
	// empty if a document was withdrawn from a mount whose folder is not known.
	Folder       string       `json:"folder,omitempty"`
	Include      []string     `json:"include,omitempty"`
	Exclude      []string     `json:"exclude,omitempty"`
	Withdrawn    []Withdrawal `json:"withdrawn,omitempty"`
	BaseURL      string       `json:"baseUrl,omitempty"`
	Encoding     string       `json:"encoding,omitempty"`
	SpeakerNotes bool         `json:"speakerNotes,omitempty"`
	OCR          string       `json:"ocr,omitempty"`
	LibreOffice  bool         `json:"libreoffice,omitempty"`
	Pictures     string       `json:"pictures,omitempty"`
	AllowSecrets bool         `json:"allowSecrets,omitempty"`
	Strict       bool         `json:"strict,omitempty"`
	// LastPack is the packer's own record, by which it notices a rule that has
	// stopped working.
	LastPack []Rule `json:"lastPack,omitempty"`
}

// A Withdrawal keeps a document, or a folder of them, out for good.
type Withdrawal struct {
	// Path ends in a slash if it is a folder's.
	Path string `json:"path"`
	// SHA256 is the file's digest in hex, if known, so that it stays out under
	// another name too.
	SHA256 string `json:"sha256,omitempty"`
	// Gone says that the last pack found nothing at Path.
	Gone bool `json:"gone,omitempty"`
}

// IsFolder reports whether all that is under the path stays out.
func (w Withdrawal) IsFolder() bool { return strings.HasSuffix(w.Path, "/") }

// A Rule is an exclusion as the last pack found it: any --exclude, or a line of
// a .knoloignore that has kept out a document, or a folder that it names. The
// names that it matched are never stored, since they may be the very secret.
type Rule struct {
	// File is the .knoloignore, from the packed folder. It is empty for an --exclude.
	File string `json:"file,omitempty"`
	Text string `json:"rule"`
	// Named counts the documents, and the folders even if empty, that the rule
	// named without a wildcard. A rule such as hr/* names its folder.
	Named int `json:"named,omitempty"`
}

//go:embed recipe.schema.json
var schemaSource string

var schema = jsondoc.NewSchema(schemaSource)

// Path returns where the recipe of the mount id is kept in the folder out.
func Path(out, id string) string { return filepath.Join(out, id+Suffix) }

// Read returns the recipe of the mount id, which is the zero value if there is
// no such file.
func Read(out, id string) (Recipe, error) {
	r, err := ReadFile(Path(out, id))
	if err != nil {
		return Recipe{}, err
	}
	aside, err := ReadFile(filepath.Join(out, id+AsideSuffix))
	for _, w := range aside.Withdrawn {
		r.Withdraw(w.Path, w.SHA256)
	}
	return r, err
}

// ReadFile is [Read] for one file alone.
func ReadFile(path string) (Recipe, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return Recipe{}, nil
	}
	data, err := textfile.Read(path, maxBytes)
	if err != nil {
		return Recipe{}, fmt.Errorf("cannot read the recipe: %w", err)
	}
	r, err := parse(data)
	if err != nil {
		return Recipe{}, fmt.Errorf("the recipe %s: %w", path, err)
	}
	return r, nil
}

func parse(data []byte) (r Recipe, err error) {
	value, err := jsondoc.Parse(data, jsondoc.Options{DistinctKeys: true})
	if err != nil {
		return r, err
	}
	keys, _ := value.(map[string]any)
	if found, _ := keys["version"].(float64); found > version {
		return r, fmt.Errorf("it has version %v, and this release reads version %d; use a later knolo-pack", found, version)
	}
	err = schema.Decode(value, &r)
	return r, err
}

// Bytes returns the recipe as it is stored.
func (r Recipe) Bytes() []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(struct { // strings, numbers and booleans always encode
		Version int `json:"version"`
		Recipe
	}{version, r})
	return b.Bytes()
}

// Equal reports whether two recipes say the same, however their files are laid out.
func (r Recipe) Equal(other Recipe) bool { return bytes.Equal(r.Bytes(), other.Bytes()) }

// Withdraw keeps the document at path, as the image names it, out of every
// later pack. sha256 is the digest of its file in hex, or empty.
func (r *Recipe) Withdraw(path, sha256 string) {
	if !slices.ContainsFunc(r.Withdrawn, func(w Withdrawal) bool { return w.Path == path && w.SHA256 == sha256 }) {
		r.Withdrawn = append(slices.Clip(r.Withdrawn), Withdrawal{Path: path, SHA256: sha256})
	}
}
