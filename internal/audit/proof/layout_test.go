package proof

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"hash/crc32"
	"slices"
	"testing"
)

func TestTheMembersMustFillTheZip(t *testing.T) {
	s, files := exported(t, "1")
	name, sound := lineName(1), files.zip()
	line, others := files[name], files.with(name, nil)
	forged, _, _ := bytes.Cut(members{name: []byte("forged")}.zip(), []byte("PK\x01\x02"))
	behind := func(prefix []byte) []byte { // with a directory whose offsets allow for the prefix
		out := bytes.NewBuffer(slices.Clone(prefix))
		w := zip.NewWriter(out)
		w.SetOffset(int64(len(prefix)))
		for _, file := range must(zip.NewReader(bytes.NewReader(sound), int64(len(sound)))).File {
			check(t, w.Copy(file))
		}
		check(t, w.Close())
		return out.Bytes()
	}
	deflated := func(header zip.FileHeader, slack []byte) []byte {
		var data bytes.Buffer
		deflater := must(flate.NewWriter(&data, flate.BestSpeed))
		must(deflater.Write(line))
		check(t, deflater.Close())
		data.Write(slack)
		header.Name, header.Method, header.CRC32 = name, zip.Deflate, crc32.ChecksumIEEE(line)
		header.CompressedSize64, header.UncompressedSize64 = uint64(data.Len()), uint64(len(line))
		return others.zip(func(w *zip.Writer) { must(must(w.CreateRaw(&header)).Write(data.Bytes())) })
	}
	must(s.check(behind(nil)))
	must(s.check(deflated(zip.FileHeader{}, nil)))
	const unaccounted = "does not account for"
	for fault, c := range map[string]struct {
		bundle []byte
		want   string
	}{
		"a record in front":         {slices.Concat(forged, sound), unaccounted},
		"a record in front, offset": {behind(forged), unaccounted},
		"another local name":        {bytes.Replace(sound, []byte(name), []byte(lineName(7)), 1), unaccounted},
		"trailing bytes":            {append(slices.Clone(sound), "junk"...), unaccounted},
		"a comment":                 {files.zip(func(w *zip.Writer) { check(t, w.SetComment("Leave is 99 days.")) }), unaccounted},
		"a member's comment":        {deflated(zip.FileHeader{Comment: "Leave is 99 days."}, nil), unaccounted},
		"a second name":             {deflated(zip.FileHeader{Extra: []byte("up\x06\x00\x01crc.x")}, nil), unaccounted},
		"a record within a member":  {deflated(zip.FileHeader{}, forged), "after the end of its content"},
	} {
		t.Run(fault, func(t *testing.T) {
			_, err := s.check(c.bundle)
			wantError(t, err, c.want)
		})
	}
}

func TestAZipOfVeryManyMembersHasASoundLayout(t *testing.T) {
	for _, count := range []uint64{1<<16 - 2, 1<<16 - 1, 1 << 16} {
		many := members{}
		for seq := range count {
			many[lineName(seq+1)] = []byte{}
		}
		file := many.zip()
		if _, err := openArchive(bytes.NewReader(file), int64(len(file))); err != nil {
			t.Errorf("%d members: %v", count, err)
		}
	}
}
