package proof

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// The records of a zip, as PKWARE's APPNOTE.TXT lays them out.
type (
	localHeader struct {
		Signature              [4]byte
		_, Flags, Method, _, _ uint16
		Sums                   sums
		NameBytes, ExtraBytes  uint16
	}
	sums       struct{ CRC, Compressed, Size uint32 }
	descriptor struct {
		Signature [4]byte
		Sums      sums
	}
	zip64End struct {
		Signature                    [4]byte
		Rest                         uint64
		_                            [12]byte
		Here, Members, Bytes, Offset uint64
		LocatorSignature             [4]byte
		_                            uint32
		At                           uint64
		_                            uint32
	}
	directoryEnd struct {
		Signature           [4]byte
		_, _, Here, Members uint16
		Bytes, Offset       uint32
		CommentBytes        uint16
	}
)

const (
	hasDescriptor        = 1 << 3 // among a member's flags
	directoryRecordBytes = 46     // before the name
	zip64EndRest         = 44
)

// checkLayout requires that the members and their directory fill the file, and
// that each member's own header agrees with the directory. Package zip goes by
// the directory alone, so a tool that reads from the front could otherwise show
// files that were never checked.
func checkLayout(file io.ReaderAt, size int64, members []*zip.File) error {
	r := io.NewSectionReader(file, 0, size)
	var directoryBytes int64
	for _, member := range members {
		if !skipMember(r, member) {
			return fmt.Errorf("the zip has bytes before or in %s that its directory does not account for; check the zip as it was exported", member.Name)
		}
		directoryBytes += int64(directoryRecordBytes + len(member.Name) + len(member.Extra))
	}
	if !endsWithDirectory(r, uint64(len(members)), directoryBytes) {
		return errors.New("the zip has a comment, or other bytes after its last file that its directory does not account for; check the zip as it was exported")
	}
	return nil
}

// skipMember reports whether member is what comes next in r.
func skipMember(r *io.SectionReader, member *zip.File) bool {
	var header localHeader
	if binary.Read(r, binary.LittleEndian, &header) != nil || string(header.Signature[:]) != "PK\x03\x04" {
		return false
	}
	labels := make([]byte, int(header.NameBytes)+int(header.ExtraBytes))
	if _, err := io.ReadFull(r, labels); err != nil {
		return false
	}
	// The limits of a bundle keep its members' sizes within 32 bits.
	want := sums{member.CRC32, uint32(member.CompressedSize64), uint32(member.UncompressedSize64)}
	start, err := member.DataOffset()
	end, _ := r.Seek(int64(want.Compressed), io.SeekCurrent)
	if err != nil || end != start+int64(want.Compressed) || string(labels[:header.NameBytes]) != member.Name ||
		header.Flags != member.Flags || header.Method != member.Method ||
		!isOnlyATime(labels[header.NameBytes:]) || !isOnlyATime(member.Extra) || member.Comment != "" {
		return false
	}
	if header.Flags&hasDescriptor == 0 {
		return header.Sums == want
	}
	var after descriptor
	return header.Sums == sums{} && binary.Read(r, binary.LittleEndian, &after) == nil && string(after.Signature[:]) == "PK\x07\x08" && after.Sums == want
}

// isOnlyATime admits the one extra field that export writes. Others can give a member a second name.
func isOnlyATime(extra []byte) bool {
	return len(extra) == 0 || len(extra) == 9 && string(extra[:4]) == "UT\x05\x00"
}

// endsWithDirectory reports whether all that is left of r is a directory of that size, and the records that point to it.
func endsWithDirectory(r *io.SectionReader, members uint64, size int64) bool {
	at, _ := r.Seek(size, io.SeekCurrent)
	offset, bytes := uint64(at-size), uint64(size)
	var end directoryEnd
	isZip64 := r.Size()-at != int64(binary.Size(end))
	if isZip64 {
		var wide zip64End
		if binary.Read(r, binary.LittleEndian, &wide) != nil || r.Size()-at != int64(binary.Size(wide)+binary.Size(end)) || wide != (zip64End{
			Signature: [4]byte{'P', 'K', 6, 6}, Rest: zip64EndRest, Here: members, Members: members, Bytes: bytes, Offset: offset,
			LocatorSignature: [4]byte{'P', 'K', 6, 7}, At: uint64(at),
		}) {
			return false
		}
	}
	// A field at its greatest value defers to the zip64 record.
	says := func(field, want, greatest uint64) bool { return field == want || isZip64 && field == greatest }
	return binary.Read(r, binary.LittleEndian, &end) == nil && string(end.Signature[:]) == "PK\x05\x06" && end.CommentBytes == 0 &&
		says(uint64(end.Here), members, math.MaxUint16) && says(uint64(end.Members), members, math.MaxUint16) &&
		says(uint64(end.Bytes), bytes, math.MaxUint32) && says(uint64(end.Offset), offset, math.MaxUint32)
}

// An exactInflater fails if compressed bytes are left when the content ends. A
// tool that reads from the front would take them for the next member.
type exactInflater struct {
	io.ReadCloser
	compressed *bufio.Reader
}

func inflateExactly(r io.Reader) io.ReadCloser {
	compressed := bufio.NewReader(r) // from which flate takes no more than it needs
	return exactInflater{flate.NewReader(compressed), compressed}
}

func (r exactInflater) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if errors.Is(err, io.EOF) {
		if _, more := r.compressed.Peek(1); more == nil {
			// Without the bytes, since io.ReadFull drops an error that comes with its last ones.
			return 0, errors.New("it has bytes after the end of its content")
		}
	}
	return n, err
}

// StartsAsBundle reports whether a file's first bytes are those of a bundle. It proves nothing.
func StartsAsBundle(head []byte) bool {
	var header localHeader
	n, err := binary.Decode(head, binary.LittleEndian, &header)
	end := n + int(header.NameBytes)
	return err == nil && string(header.Signature[:]) == "PK\x03\x04" && end <= len(head) && memberName.Match(head[n:end])
}
