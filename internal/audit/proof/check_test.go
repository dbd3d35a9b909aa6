package proof

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// exported returns a site of five calls, and the bundle of those chosen.
func exported(t testing.TB, ids ...string) (*site, members) {
	s := newSite(t)
	s.calls(5)
	files := unzip(must(s.export(s.request(must(s.sign(nil)), ids...))))
	must(s.check(files.zip()))
	return s, files
}

func TestAChangeToAnyByteOfAnyMemberFails(t *testing.T) {
	s, files := exported(t, "3")
	if len(files) != 5 {
		t.Fatalf("the bundle has %v", slices.Collect(maps.Keys(files)))
	}
	for name, data := range files {
		changes := [][]byte{nil, {}, data[:len(data)-1], append(slices.Clone(data), '\n')}
		for at := range data {
			changed := slices.Clone(data)
			changed[at] ^= 1 << (at % 8)
			changes = append(changes, changed)
			// The digit before base64's padding has spare bits, so it takes every value.
			for value := 0; value < 256 && bytes.HasPrefix(data[at+1:], []byte("=\n")); value++ {
				if byte(value) != data[at] {
					changes = append(changes, slices.Concat(data[:at], []byte{byte(value)}, data[at+1:]))
				}
			}
		}
		for _, changed := range changes {
			if _, err := s.check(files.with(name, changed).zip()); err == nil {
				t.Fatalf("%s passes as %q", name, changed)
			}
		}
	}
}

func TestWhatProvesNothingFails(t *testing.T) {
	s, files := exported(t, "2", "4")
	other := unzip(must(s.export(s.request(must(s.sign(nil)), "3"))))
	s.calls(1)
	later := unzip(must(s.export(s.request(must(s.sign(nil)), "4"))))
	unused := objectName(s.image.StateRoot(), s.image.Object(1).ID)
	header := func(h zip.FileHeader) func(*zip.Writer) { return func(w *zip.Writer) { must(w.CreateRaw(&h)) } }
	link := zip.FileHeader{Name: lineName(9)}
	link.SetMode(fs.ModeSymlink)
	many := func(n int, header func(int) *zip.FileHeader) func(*zip.Writer) {
		return func(w *zip.Writer) {
			for i := range n {
				must(w.CreateRaw(header(i)))
			}
		}
	}
	for i, c := range []struct {
		bundle []byte
		want   string
	}{
		{nil, "not a zip"},
		{files.zip()[:999], "not a zip"},
		{members{}.zip(), "no entries"},
		{files.with("report.html", []byte("x")).zip(), "no file of a bundle"},
		{files.with("../entries/2.json", []byte("x")).zip(), "no file of a bundle"},
		{files.with("entries/02.json", files[lineName(2)]).zip(), "no file of a bundle"},
		{files.with("entries/", []byte{}).zip(), "no file of a bundle"},
		{files.zip(header(link)), "no file of a bundle"},
		{files.zip(header(zip.FileHeader{Name: lineName(2)})), "twice"},
		{files.with(unused, other[unused]).zip(), "proves nothing"},
		{files.with(proofName(3), other[proofName(3)]).zip(), "proves nothing"},
		{files.with(idsName(image.Digest{}), []byte{}).zip(), "proves nothing"},
		{files.with(objectName(s.image.StateRoot(), image.Digest{}), []byte{}).zip(), "not an object of that image"},
		{files.with(lineName(7), files[lineName(2)]).with(proofName(7), files[proofName(2)]).zip(), "holds entry 2"},
		{files.with(proofName(4), later[proofName(4)]).zip(), "not that of the entries before"},
		{files.with(proofName(2), append(slices.Clone(files[proofName(2)]), "— stranger AAAAAAAA\n"...)).zip(), "not that of the entries before"},
		{files.with(proofName(2), bytes.Replace(files[proofName(2)], []byte("\n5\n"), []byte("\n9223372036854775807\n"), 1)).zip(), "malformed"},
		{files.zip(header(zip.FileHeader{Name: lineName(9), UncompressedSize64: 1 << 62})), "the limit is"},
		{files.zip(header(zip.FileHeader{Name: lineName(9), CompressedSize64: 1 << 30})), "far more room"},
		{files.with(proofName(2), nil).zip(func(w *zip.Writer) { // longer than it declares
			must(must(w.CreateRaw(&zip.FileHeader{Name: proofName(2), UncompressedSize64: 9, CompressedSize64: 999})).Write(make([]byte, 999)))
		}), "damaged"},
		{files.zip(many(5, func(i int) *zip.FileHeader {
			return &zip.FileHeader{Name: objectName(image.Digest{}, image.Digest{byte(i)}), UncompressedSize64: maxObjectBytes}
		})), "MiB of objects"},
		{files.zip(many(257, func(i int) *zip.FileHeader {
			return &zip.FileHeader{Name: lineName(uint64(10 + i)), UncompressedSize64: maxLineBytes}
		})), "expands to at most"},
		{files.zip(many(800, func(int) *zip.FileHeader { return &zip.FileHeader{Name: "x", Comment: strings.Repeat("c", 65_000)} })), "at most 200000 files"},
	} {
		if _, err := s.check(c.bundle); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

func TestExportRevealsOnlyWhatItCounts(t *testing.T) {
	s := newSite(t)
	s.calls(4)
	s.record(entry.Disclosure{ImageID: "docs", Path: "named.md"})
	var out bytes.Buffer
	revealed, _, err := Export(t.Context(), &out, s.dir, s.request(must(s.sign(nil)), "2", "4", "5"))
	check(t, err)
	if want := (Revealed{Entries: 3, Queries: 3, Documents: 1, Objects: 1, NamedDocuments: 1}); *revealed != want {
		t.Errorf("got %+v", revealed)
	}
	for name, data := range unzip(out.Bytes()) {
		for _, hidden := range [][]byte{s.image.Object(1).Bytes, s.image.Object(2).Bytes, []byte(`{"n":3}`)} {
			if bytes.Contains(data, hidden) {
				t.Errorf("%s gives away %q", name, hidden)
			}
		}
	}
}

func TestExportRefuses(t *testing.T) {
	s := newSite(t)
	s.calls(1)
	past, _ := s.shown(0)
	past.End = 999
	s.record(past)
	signed := must(s.sign(nil))
	s.calls(1)
	none, unjudged, noImage, withdrawn := s.request(signed), s.request(signed), s.request(signed), s.request(signed)
	none.Choose = func(*trail.Entry) (bool, error) { return false, nil }
	unjudged.Choose = func(*trail.Entry) (bool, error) { return false, errors.New("no image") }
	noImage.Images, withdrawn.Images = oneImage{err: errors.New("not found")}, oneImage{err: shelf.ErrWithdrawn}
	for want, request := range map[string]Request{
		"no entry was chosen": none, "entry 1 cannot be judged": unjudged, "entry 1: not found": noImage, "has been withdrawn": withdrawn,
		"bytes 1 to 999": s.request(signed, "2"), "entry 3 is newer": s.request(signed, "1", "3"), "does not hold 8": s.request(signed, "1", "8"),
	} {
		_, err := s.export(request)
		wantError(t, err, want)
	}
}

func TestObjectsOfKnolosImagesAreProven(t *testing.T) {
	for _, name := range []string{"v5/invalid/lenient-duplicate-object.knolo", "public/vqf/" +
		testenv.SharedJSON[struct{ Fixtures []struct{ File string } }](t, "vectors/public/vqf/index.json").Fixtures[1].File} {
		s := newSite(t)
		s.image = must(image.Open(testenv.ReadShared(t, "vectors/"+name), image.MaxBytes))
		o := s.image.Object(s.image.Len() - 1)
		s.record(entry.Disclosure{ImageID: "docs", ObjectID: o.ID, End: len(o.Bytes)})
		for call, err := range must(s.check(must(s.export(s.request(must(s.sign(nil))))))).Calls(t.Context()) {
			check(t, err)
			if *call.Passages[0].Text != string(o.Bytes) {
				t.Errorf("%s: got %q", name, *call.Passages[0].Text)
			}
		}
	}
}

// FuzzCheck changes a zip's bytes, and also one member behind a sound zip, where
// no CRC stands in the way. Whatever passes must be what was exported.
func FuzzCheck(f *testing.F) {
	s, files := exported(f, "2", "3")
	names := slices.Sorted(maps.Keys(files))
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}
	f.Add(uint8(len(names)), files.zip())
	f.Add(uint8(len(names)), must(s.export(s.request(must(s.sign(nil)), "2"))))
	f.Fuzz(func(t *testing.T, member uint8, data []byte) {
		file := data
		if int(member) < len(names) {
			file = files.with(names[member], data).zip()
		}
		bundle, err := Check(t.Context(), bytes.NewReader(file), int64(len(file)), s.key)
		if err != nil {
			return
		}
		for name := range bundle.archive.members {
			if got := must(bundle.archive.read(name)); !bytes.Equal(got, files[name]) {
				t.Fatalf("%s passes as %q", name, got)
			}
		}
	})
}

func TestUnknownSignaturesAreIgnored(t *testing.T) {
	s, files := exported(t, "3")
	head, own, _ := bytes.Cut(files[proofName(3)], []byte("\n— "))
	name, _, _ := bytes.Cut(own, []byte(" "))
	others := ""
	for i := range 15 {
		others += fmt.Sprintf("— %s %s\n", name, base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{byte(i)}, 5000)))
	}
	cosigned := fmt.Appendf(nil, "%s\n%s— %s", head, others, own)
	if bundle, err := s.check(files.with(proofName(3), cosigned).zip()); err != nil || bundle.OtherSignatures != 15 {
		t.Fatalf("a bundle with 16 signatures of one name: %v", err)
	}
	file := filepath.Join(t.TempDir(), "checkpoint")
	testenv.WriteFile(t, file, must(parseInclusion(cosigned)).note)
	must(s.check(must(s.export(s.request(must(ReadCheckpoint(file)), "3")))))
	if _, err := s.check(files.with(proofName(3), fmt.Appendf(nil, "%s\n%s", head, others)).zip()); err == nil {
		t.Error("a bundle passes without the key's own signature")
	}
}
