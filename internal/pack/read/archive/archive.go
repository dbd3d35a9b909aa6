// Package archive reads the parts of a zip file, within the budget of its document.
package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// An Archive is a zip file whose parts share one limit on their expanded size.
type Archive struct {
	files map[string]*zip.File // by partKey
	out   *doc.Builder         // which has the budget
}

const (
	// MaxEntries bounds the files in a zip.
	MaxEntries = 100_000

	// An OLE container holds an Office file that is old, or encrypted.
	oleSignature     = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	encryptedPackage = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"

	zipEntrySignature = "PK\x01\x02"
	zipEncryptedFlag  = 1
)

// Open reads the directory of a zip.
func Open(data []byte, out *doc.Builder) (*Archive, error) {
	switch {
	case len(data) == 0:
		return nil, doc.Damage("it has no bytes")
	case bytes.HasPrefix(data, []byte(oleSignature)) && bytes.Contains(data, []byte(encryptedPackage)):
		return nil, doc.ErrPassword
	case bytes.HasPrefix(data, []byte(oleSignature)):
		return nil, doc.Skip(doc.OldFormat, "despite its name, it is in the binary format of Office 97-2003", "open it and save it in the current format")
	}
	// archive/zip builds every entry before it can be asked how many there are.
	doc.Enforce(bytes.Count(data, []byte(zipEntrySignature)), MaxEntries, "zip entries")
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case err == nil, errors.Is(err, zip.ErrInsecurePath): // nothing is extracted
	case bytes.HasPrefix(data, []byte("PK")):
		return nil, doc.Damage("the directory at the end of its zip is missing or broken")
	default:
		return nil, doc.Skip(doc.Damaged, "it is not the zip file that its extension promises", "give it the right extension, or open it and save it again")
	}
	a := &Archive{out: out, files: make(map[string]*zip.File, len(reader.File))}
	for _, file := range reader.File {
		a.files[PartKey(file.Name)] = file
	}
	return a, nil
}

// PartKey is the form in which the names of parts are compared. Producers differ
// in case, slashes and percent signs, even within one file.
func PartKey(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// Resolve returns the name of the part that a link in the part from points to.
func Resolve(from, link string) string {
	link, _, _ = strings.Cut(link, "#")
	if strings.HasPrefix(link, "/") {
		return link[1:]
	}
	return path.Join(path.Dir(from), link)
}

// Has reports whether there is a part of that name.
func (a *Archive) Has(name string) bool { return a.files[PartKey(name)] != nil }

// open charges a part's declared size to the limit before it expands a byte.
// archive/zip fails on a part that is longer than it declares.
func (a *Archive) open(name string) (io.Reader, error) {
	part, err := a.openUncharged(name)
	if err == nil {
		// Opening has a cost of its own, and a small part can be named many times.
		const leastCharge = 1 << 10
		a.out.CountExpanded(max(a.files[PartKey(name)].UncompressedSize64, leastCharge))
	}
	return part, err
}

func (a *Archive) openUncharged(name string) (io.Reader, error) {
	file := a.files[PartKey(name)]
	switch {
	case file == nil:
		return nil, doc.Damage("its part %s is missing", name)
	case file.Flags&zipEncryptedFlag != 0:
		return nil, doc.ErrPassword
	case file.UncompressedSize64 > a.out.Expandable():
		return nil, doc.OverLimit(doc.MaxExpandedBytes>>20, "MiB when unzipped")
	}
	part, err := file.Open() // it reads from memory, and needs no closing
	if err != nil {
		return nil, doc.Damage("%s: %v", name, err)
	}
	return part, nil
}

// CountAtLeast returns how often mark stands in a part, or somewhat less. It is
// many times faster than parsing, and leaves the part's faults to the parser.
func (a *Archive) CountAtLeast(name, mark string) (count int) {
	part, err := a.openUncharged(name)
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = io.ReadFull(part, buffer)
		count += bytes.Count(buffer[:n], []byte(mark))
	}
	return count
}

// Pick is [xmltree.Pick] for a part that is then to be streamed, which is when it is charged.
func (a *Archive) Pick(name string, visit func(*xmltree.Node), elements ...string) {
	if part, err := a.openUncharged(name); err == nil {
		xmltree.Pick(part, visit, elements...)
	}
}

// PickOnly is Pick for a part that is not otherwise read.
func (a *Archive) PickOnly(name string, visit func(*xmltree.Node), elements ...string) {
	if part, err := a.open(name); err == nil {
		xmltree.Pick(part, visit, elements...)
	}
}

// SideTree returns the root of a part that holds none of the body, such as a
// theme or a footer. If it is missing or broken the body is still whole, so that gives nil.
func (a *Archive) SideTree(name string) *xmltree.Node {
	root, err := a.Tree(name)
	if err != nil {
		return nil
	}
	return root
}

// Read returns the bytes of a part.
func (a *Archive) Read(name string) ([]byte, error) {
	part, err := a.open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(part)
	if err != nil {
		return nil, doc.Damage("%s: %v", name, err)
	}
	return data, nil
}

// Tree returns the root element of an XML part.
func (a *Archive) Tree(name string) (root *xmltree.Node, err error) {
	err = a.Stream(name, func(*xmltree.Node) bool { return false }, func(n *xmltree.Node) { root = n })
	return root, err
}

// OptionalTree is tree for a part that a file may lack, for which it returns nil.
func (a *Archive) OptionalTree(name string) (*xmltree.Node, error) {
	if !a.Has(name) {
		return nil, nil
	}
	return a.Tree(name)
}

// Stream reads an XML part that may be too large to hold. It shows enter each
// element without its children, starting at the root. If enter returns true, it
// does the same with the children. If not, it gives visit the whole element.
func (a *Archive) Stream(name string, enter func(*xmltree.Node) bool, visit func(*xmltree.Node)) error {
	part, err := a.open(name)
	if err != nil {
		return err
	}
	err = xmltree.Stream(part, enter, visit)
	if err != nil {
		return doc.Damage("%s: %v", name, err)
	}
	return nil
}
