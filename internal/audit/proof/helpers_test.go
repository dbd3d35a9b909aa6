package proof

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func ignore(*trail.Entry) error { return nil }

// A site is a trail of reads from one image, with a key.
type site struct {
	t      testing.TB
	dir    journal.Dir
	image  *image.Image
	signer *Signer
	key    *Verifier
	lines  [][]byte // all that were ever written
}

func newSite(t testing.TB) *site {
	// The key and the entries are the same in every process, as a fuzzer's workers need.
	signer, verifier, err := note.GenerateKey(bytes.NewReader(make([]byte, 32)), "example.com/trail")
	check(t, err)
	return &site{
		t: t, dir: journal.Dir(filepath.Join(t.TempDir(), "audit")), signer: must(newSigner(signer)), key: must(ReadVerifier(verifier)),
		image: testenv.Image(t, testenv.Chunk("Leave is 25 days.", "path", "a.md"), testenv.Chunk("Drills are weekly.", "path", "b.md"), testenv.Chunk("Pay is secret.", "path", "c.md")),
	}
}

// shown returns what the entry with a number is shown: part of one of two objects.
func (s *site) shown(seq uint64) (entry.Disclosure, string) {
	o := s.image.Object(int(seq % 2))
	path, _ := o.Meta.Text("path")
	return entry.Disclosure{ImageID: "docs", ObjectID: o.ID, Path: path, Start: 1, End: 9}, string(o.Bytes[1:9])
}

func (s *site) record(disclosed ...entry.Disclosure) {
	call := entry.Call{
		Tool: "knolo_get", Outcome: entry.OK, Arguments: fmt.Appendf(nil, `{"n":%d}`, len(s.lines)+1),
		Pins: []entry.Pin{{ImageID: "docs", StateRoot: s.image.StateRoot()}}, Disclosed: disclosed,
	}
	entry := must(json.Marshal(trail.Entry{Version: 1, Type: trail.TypeCall, Time: "2026-03-03T00:00:00.000Z", Call: call}))
	s.append(journal.Options{}, entry)
	s.noteLines()
}

func (s *site) calls(n int) {
	for range n {
		d, _ := s.shown(uint64(len(s.lines) + 1))
		s.record(d)
	}
}

func (s *site) noteLines() {
	for _, e := range testtrail.Entries(s.t, string(s.dir)) {
		if e.Line.Mark.Seq > uint64(len(s.lines)) {
			s.lines = append(s.lines, e.Line.Text)
		}
	}
}

func (s *site) append(options journal.Options, entries ...[]byte) {
	writer := journal.NewWriter(string(s.dir), options)
	check(s.t, writer.Update(s.t.Context(), func(tx *journal.Tx) error { return tx.Append(math.MaxInt64, entries...) }))
}

func (s *site) seal() { s.append(journal.Options{SegmentBytes: 1}) }

// prune removes the sealed segments before an entry, once edit has seen the plan.
func (s *site) prune(before uint64, edit func(*trail.PrunedSegment)) {
	plan, verdict := recorder.PlanPrune(s.t.Context(), s.dir, recorder.Cutoff{Seq: before}, func(uint64) {})
	check(s.t, verdict.Err())
	for i := 0; edit != nil && i < len(plan.Segments); i++ {
		edit(&plan.Segments[i])
	}
	must(recorder.New(string(s.dir), nil).Prune(s.t.Context(), plan, receipt.Caller{}))
	s.noteLines()
}

func (s *site) sign(previous *Checkpoint) (*Checkpoint, error) {
	signed, _, err := Sign(s.t.Context(), s.dir, s.signer, previous, ignore)
	return signed, err
}

func (s *site) request(signed *Checkpoint, ids ...string) Request {
	return Request{
		Signed: signed, IDs: ids, Progress: func(uint64) {},
		Choose: func(*trail.Entry) (bool, error) { return true, nil },
		Images: oneImage{img: s.image},
	}
}

func (s *site) export(request Request) ([]byte, error) {
	var out bytes.Buffer
	_, _, err := Export(s.t.Context(), &out, s.dir, request)
	return out.Bytes(), err
}

func (s *site) check(bundle []byte) (*Bundle, error) {
	return Check(s.t.Context(), bytes.NewReader(bundle), int64(len(bundle)), s.key)
}

// plainRoot is RFC 6962's definition, as it is written there.
func plainRoot(lines [][]byte) [32]byte {
	if len(lines) == 1 {
		return sha256.Sum256(append([]byte{0}, lines[0]...))
	}
	split := 1 << (bits.Len(uint(len(lines)-1)) - 1)
	left, right := plainRoot(lines[:split]), plainRoot(lines[split:])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

type members map[string][]byte

func unzip(bundle []byte) members {
	files, archive := members{}, must(zip.NewReader(bytes.NewReader(bundle), int64(len(bundle))))
	for _, file := range archive.File {
		files[file.Name] = must(fs.ReadFile(archive, file.Name))
	}
	return files
}

// with returns a copy in which a member has other content, or none if that is nil.
func (m members) with(name string, data []byte) members {
	changed := maps.Clone(m)
	changed[name] = data
	if data == nil {
		delete(changed, name)
	}
	return changed
}

// zip stores the members, and then whatever more adds.
func (m members) zip(more ...func(*zip.Writer)) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(m)) {
		must(must(w.CreateHeader(&zip.FileHeader{Name: name})).Write(m[name]))
	}
	for _, add := range more {
		add(w)
	}
	must(0, w.Close())
	return out.Bytes()
}

// oneImage stands for every pin, or fails with err.
type oneImage struct {
	img *image.Image
	err error
}

func (o oneImage) Image(entry.Pin) (*image.Image, error) { return o.img, o.err }

func (oneImage) CheckAnswer(*entry.Call) error { return nil }

func (o oneImage) Object(_ *entry.Call, d entry.Disclosure) (image.Object, error) {
	if o.err != nil {
		return image.Object{}, o.err
	}
	i, _ := o.img.Find(d.ObjectID)
	return o.img.Object(i), d.CheckRange(len(o.img.Object(i).Bytes))
}
