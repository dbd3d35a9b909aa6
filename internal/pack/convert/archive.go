package convert

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"
)

// An archive is a zip file whose parts share one limit on their expanded size.
type archive struct {
	files    map[string]*zip.File // by partKey
	expanded uint64
}

const (
	// An OLE container holds an Office file that is old, or encrypted.
	oleSignature     = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	encryptedPackage = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"

	zipEntrySignature = "PK\x01\x02"
	zipEncryptedFlag  = 1
)

func openArchive(data []byte) (*archive, error) {
	switch {
	case len(data) == 0:
		return nil, damaged("it has no bytes")
	case bytes.HasPrefix(data, []byte(oleSignature)) && bytes.Contains(data, []byte(encryptedPackage)):
		return nil, errPassword
	case bytes.HasPrefix(data, []byte(oleSignature)):
		return nil, &SkipError{OldFormat, "despite its name, it is in the binary format of Office 97-2003", "open it and save it in the current format"}
	}
	// archive/zip builds every entry before it can be asked how many there are.
	enforce(bytes.Count(data, []byte(zipEntrySignature)), maxZipEntries, "zip entries")
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case err == nil, errors.Is(err, zip.ErrInsecurePath): // nothing is extracted
	case bytes.HasPrefix(data, []byte("PK")):
		return nil, damaged("the directory at the end of its zip is missing or broken")
	default:
		return nil, &SkipError{Damaged, "it is not the zip file that its extension promises", "give it the right extension, or open it and save it again"}
	}
	a := &archive{files: make(map[string]*zip.File, len(reader.File))}
	for _, file := range reader.File {
		a.files[partKey(file.Name)] = file
	}
	return a, nil
}

// partKey is the form in which the names of parts are compared. Producers differ
// in case, slashes and percent signs, even within one file.
func partKey(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// resolve returns the name of the part that a link in the part from points to.
func resolve(from, link string) string {
	link, _, _ = strings.Cut(link, "#")
	if strings.HasPrefix(link, "/") {
		return link[1:]
	}
	return path.Join(path.Dir(from), link)
}

func (a *archive) has(name string) bool { return a.files[partKey(name)] != nil }

// open charges a part's declared size to the limit before it expands a byte.
// archive/zip fails on a part that is longer than it declares.
func (a *archive) open(name string) (io.Reader, error) {
	file := a.files[partKey(name)]
	switch {
	case file == nil:
		return nil, damaged("its part %s is missing", name)
	case file.Flags&zipEncryptedFlag != 0:
		return nil, errPassword
	case file.UncompressedSize64 > maxExpandedBytes-a.expanded:
		return nil, tooLarge(maxExpandedBytes>>20, "MiB when unzipped")
	}
	// Opening has a cost of its own, and a small part can be named many times.
	const leastCharge = 1 << 10
	a.expanded = min(a.expanded+max(file.UncompressedSize64, leastCharge), maxExpandedBytes)
	part, err := file.Open() // it reads from memory, and needs no closing
	if err != nil {
		return nil, damaged("%s: %v", name, err)
	}
	return part, nil
}

// countAtLeast returns how often mark stands in a part, or somewhat less. It is
// many times faster than parsing, and leaves the part's faults to the parser.
func (a *archive) countAtLeast(name, mark string) (count int) {
	uncharged := *a
	part, err := uncharged.open(name)
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = io.ReadFull(part, buffer)
		count += bytes.Count(buffer[:n], []byte(mark))
	}
	return count
}

// read returns the bytes of a part.
func (a *archive) read(name string) ([]byte, error) {
	part, err := a.open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(part)
	if err != nil {
		return nil, damaged("%s: %v", name, err)
	}
	return data, nil
}
