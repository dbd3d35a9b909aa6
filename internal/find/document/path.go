package document

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// CleanPath returns the one spelling of a path that people and agents type in
// many: with ./ or / before it, with backslashes, or in either Unicode form. A
// final slash stays. The top folder is "".
func CleanPath(typed string) string {
	typed = strings.ReplaceAll(norm.NFC.String(typed), `\`, "/")
	clean := strings.TrimPrefix(path.Clean(typed), "/")
	switch {
	case clean == "." || clean == "":
		return ""
	case strings.HasSuffix(typed, "/"):
		return clean + "/"
	}
	return clean
}

// Has reports whether a path, as it is spelt, is that of a document or a folder.
func (c *Catalog) Has(path string) bool {
	_, isDocument := c.search(path)
	return isDocument || c.HasFolder(path)
}

// HasFolder reports whether there are documents in a folder, named with or without its final slash.
func (c *Catalog) HasFolder(path string) bool {
	folder := strings.TrimSuffix(path, "/") + "/"
	i, _ := c.search(folder)
	return i < len(c.Documents) && strings.HasPrefix(c.Documents[i].Path, folder)
}

// Stored returns the catalog's own spelling of a document or folder that is typed otherwise.
func (c *Catalog) Stored(typed string) (stored string, found bool) {
	clean := CleanPath(typed)
	if clean == "" || c.Has(clean) {
		return clean, true
	}
	stored, found = c.respelt()[strings.TrimSuffix(clean, "/")]
	return stored, found
}

// findRespelt finds nothing in an image from knolo-pack. Other writers store
// absolute paths, or accents as macOS spells them.
func (c *Catalog) findRespelt() map[string]string {
	respelt := map[string]string{}
	for _, stored := range slices.Backward(c.PathsAndFolders()) {
		if clean := CleanPath(stored); clean != stored {
			respelt[strings.TrimSuffix(clean, "/")] = stored
		}
	}
	return respelt
}

// MaxComparedBytes keeps the comparison of two paths cheap. A longer one is
// found only by its own spelling or its clean one.
const MaxComparedBytes = 200

// PathsAndFolders returns the documents' paths, and their folders with a final slash.
func (c *Catalog) PathsAndFolders() (known []string) {
	previous := ""
	for _, doc := range c.Documents {
		if len(doc.Path) > MaxComparedBytes {
			continue
		}
		for i := range len(doc.Path) {
			if folder := doc.Path[:i+1]; doc.Path[i] == '/' && !strings.HasPrefix(previous, folder) {
				known = append(known, folder)
			}
		}
		known, previous = append(known, doc.Path), doc.Path
	}
	return known
}
