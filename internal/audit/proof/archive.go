package proof

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
)

// An archive is a stranger's zip whose members have a bundle's names and sizes.
// Nothing in it is proven yet.
type archive struct {
	members map[string]*zip.File
	unread  map[string]bool
	seqs    []uint64                        // of the entries, ascending
	objects map[image.Digest][]image.Digest // by state root
}

// A meteredReader fails once it has given so many bytes. Package zip reads a
// whole directory into memory, whatever number of members the file declares.
type meteredReader struct {
	io.ReaderAt
	left int64
}

func (r *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, errTooManyMembers
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func openArchive(file io.ReaderAt, size int64) (*archive, error) {
	if size > maxExpandedBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d GiB", size, maxExpandedBytes>>30)
	}
	metered := &meteredReader{file, maxDirectoryBytes}
	reader, err := zip.NewReader(metered, size)
	if errors.Is(err, errTooManyMembers) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("it is not a zip file, or is cut short: %w", err)
	}
	metered.left = math.MaxInt64
	a := &archive{members: map[string]*zip.File{}, unread: map[string]bool{}, objects: map[image.Digest][]image.Digest{}}
	var total budget
	for _, member := range reader.File {
		if err := a.add(member); err != nil {
			return nil, err
		}
		if err := total.spend(member.Name, member.UncompressedSize64); err != nil {
			return nil, err
		}
	}
	if len(a.seqs) == 0 {
		return nil, errors.New("it holds no entries")
	}
	if err := checkLayout(file, size, reader.File); err != nil {
		return nil, err
	}
	reader.RegisterDecompressor(zip.Deflate, inflateExactly)
	slices.Sort(a.seqs)
	return a, nil
}

func (a *archive) add(member *zip.File) error {
	name := member.Name
	parts := memberName.FindStringSubmatch(name)
	switch {
	case parts == nil || !member.Mode().IsRegular():
		return fmt.Errorf("it holds %.200q, which is no file of a bundle; check the zip as it was exported, not one made again", name)
	case a.members[name] != nil:
		return fmt.Errorf("it holds %s twice", name)
	case member.CompressedSize64/2 > member.UncompressedSize64+1024: // which would be slow to read, for nothing
		return fmt.Errorf("%s is damaged: it takes far more room in the zip than it has content", name)
	}
	a.members[name], a.unread[name] = member, true
	// The pattern admits only what parses.
	if strings.HasSuffix(name, ".json") {
		seq, _ := strconv.ParseUint(parts[1], 10, 64)
		a.seqs = append(a.seqs, seq)
	} else if parts[3] != "" {
		state, _ := image.ParseDigest("sha256-" + parts[2])
		id, _ := image.ParseDigest("sha256-" + parts[3])
		a.objects[state] = append(a.objects[state], id)
	}
	return nil
}

// stream gives read a member with its declared size. Package zip fails a read
// past that size, and checks the CRC at the end.
func (a *archive) stream(name string, read func(r io.Reader, size int) error) error {
	member := a.members[name]
	if member == nil {
		return fmt.Errorf("%s is missing", name)
	}
	delete(a.unread, name)
	content, err := member.Open()
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	defer func() { _ = content.Close() }()
	if err = read(content, int(member.UncompressedSize64)); err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

func (a *archive) read(name string) (data []byte, err error) {
	err = a.stream(name, func(r io.Reader, size int) error {
		data = make([]byte, size)
		_, err := io.ReadFull(r, data)
		return err
	})
	return data, err
}
