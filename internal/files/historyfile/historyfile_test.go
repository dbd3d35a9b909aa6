package historyfile

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

var (
	leave25 = testenv.Chunk("Leave is 25 days.", "path", "leave.md")
	leave28 = testenv.Chunk("Leave is 28 days.", "path", "leave.md")
	rota    = testenv.Chunk("The drill is on Monday.", "path", "rota.md")
	sick    = testenv.Chunk("Someone has marmaladitis.", "path", "sick.md")

	sampleImages = [][]imagewriter.Object{{leave25, rota}, {leave25, rota, sick}, {leave28, rota}}
	sampleTime   = time.Date(2026, 3, 2, 9, 0, 0, 7, time.UTC)
)

// sample is what testdata/version1.history was made from.
func sample(t testing.TB) *History {
	h := new(History)
	for week, objects := range sampleImages {
		data, img := testenv.Build(t, testenv.AllowAll, objects...)
		h.Add(sha256.Sum256(data), img, sampleTime.AddDate(0, 0, 7*week), []byte(testenv.AllowAll))
	}
	if !h.Erase(testenv.Image(t, sick).Object(0).ID) {
		t.Fatal("there was nothing to erase")
	}
	return h
}

func encode(t testing.TB, h *History) []byte {
	t.Helper()
	data, err := h.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func body(t testing.TB, h *History) []byte {
	var b bytes.Buffer
	w := &bodyWriter{out: bufio.NewWriter(&b)}
	h.writeBody(w)
	if err := w.out.Flush(); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func textsOf(img *image.Image) (texts []string) {
	for i := range img.Len() {
		texts = append(texts, string(img.Object(i).Bytes))
	}
	slices.Sort(texts)
	return texts
}

// The fixture is a file that users have. It is never made again.
func TestVersion1OpensWhole(t *testing.T) {
	path := filepath.Join("testdata", "version1.history")
	h, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := List(path)
	if err != nil || len(entries) != 3 || len(h.Records) != 3 {
		t.Fatalf("it lists %v, %v", entries, err)
	}
	for week, leave := range []string{"Leave is 25 days.", "Leave is 25 days.", "Leave is 28 days."} {
		data, want := testenv.Build(t, testenv.AllowAll, sampleImages[week]...)
		if entries[week] != (Entry{sha256.Sum256(data), want.StateRoot()}) {
			t.Errorf("week %d is listed as %v", week, entries[week])
		}
		only, err := OpenOnly(path, entries[week].SHA256)
		if err != nil || len(only.Records) != 1 || len(only.objects) != len(sampleImages[week]) {
			t.Fatalf("week %d alone is %+v, %v", week, only, err)
		}
		for _, h := range []*History{h, only} {
			r := h.Find(entries[week].SHA256)
			img, err := h.Image(r)
			if err != nil {
				t.Fatal(err)
			}
			if got := textsOf(img); !slices.Equal(got, []string{leave, "The drill is on Monday."}) || h.Whole(r) == (week == 1) {
				t.Errorf("week %d has %q, and whole is %v", week, got, h.Whole(r))
			}
			if !r.Modified.Equal(sampleTime.AddDate(0, 0, 7*week)) || string(r.Policy) != testenv.AllowAll {
				t.Errorf("week %d has the time %v and the policy %s", week, r.Modified, r.Policy)
			}
		}
	}
	// The compressor may change. What it compresses may not, without a new version.
	if now := sample(t); !bytes.Equal(now.header(), h.header()) || !bytes.Equal(body(t, now), expandedBody(t, testenv.ReadFile(t, path))) {
		t.Error("the same images are now stored otherwise")
	}
}

func TestEachObjectIsStoredOnceAndAnErasedOneNotAtAll(t *testing.T) {
	h := sample(t)
	data, img := testenv.Build(t, testenv.AllowAll, sick, leave28)
	h.Add(sha256.Sum256(data), img, sampleTime, nil)
	stored := string(expandedBody(t, encode(t, h)))
	if strings.Count(stored, "The drill") != 1 || strings.Contains(stored, "marmaladitis") || strings.Contains(stored, "sick.md") {
		t.Errorf("the body is %q", stored)
	}
}

func TestEveryDamageIsFound(t *testing.T) {
	data := encode(t, sample(t))
	want := expandedBody(t, data)
	for at := range data {
		if _, err := Read(bytes.NewReader(data[:at])); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut to %d bytes, it gives %v", at, err)
		}
		flipped := bytes.Clone(data)
		flipped[at] ^= 0x10
		// Zstandard has a few bits that mean nothing.
		if h, err := Read(bytes.NewReader(flipped)); err == nil && !bytes.Equal(body(t, h), want) {
			t.Errorf("a changed byte at %d gives another history", at)
		}
	}
	if _, err := Read(bytes.NewReader(append(data, 0))); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a byte more, it gives %v", err)
	}
}

// Whoever edits a history can mend its checksums, but not its state roots.
func TestEditedHistoryDoesNotVerify(t *testing.T) {
	for name, edit := range map[string]func(*History){
		"text": func(h *History) {
			for i, o := range h.objects {
				h.objects[i].content = bytes.Replace(o.content, []byte("25"), []byte("52"), 1)
			}
		},
		"dropped object": func(h *History) { h.Records[0].objects = h.Records[0].objects[1:] },
		"another image": func(h *History) {
			h.Records[0].commit, h.Records[0].objects = h.Records[2].commit, h.Records[2].objects
		},
	} {
		h := sample(t)
		edit(h)
		h, err := Read(bytes.NewReader(encode(t, h)))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := h.Image(h.Records[0]); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		"version https://git-lfs.github.com/spec/v1\n":   "git lfs pull",
		"KNLOV5\x00\x00\x05\x00\x00\x00\x80\x00\x00\x00": "not a history",
		Magic + "\x02\x00\x00\x00\x00\x00\x00\x00":       "use a later one",
		Magic + "\x01\x00\x00\x00\xff\xff\xff\xff":       "too large",
	} {
		if _, err := Read(strings.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", data, err)
		}
	}
}

// Few changes get past a checksum, so the input is also read as an expanded body.
func FuzzRead(f *testing.F) {
	seed := sample(f)
	var entries []Entry
	for _, r := range seed.Records {
		entries = append(entries, r.Entry)
	}
	f.Add(encode(f, seed))
	f.Add(body(f, seed))
	all := func(Entry) bool { return true }
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = Read(bytes.NewReader(data))
		h, err := readBody(bytes.NewReader(data), entries, all)
		if err != nil {
			return
		}
		for week, r := range h.Records {
			img, err := h.Image(r)
			if err != nil {
				continue
			}
			for _, text := range textsOf(img) {
				if !slices.ContainsFunc(sampleImages[week], func(o imagewriter.Object) bool { return string(o.Bytes) == text }) {
					t.Errorf("week %d verifies with the text %q", week, text)
				}
			}
		}
		stored := body(t, h)
		again, err := readBody(bytes.NewReader(stored), entries, all)
		if err != nil || !bytes.Equal(body(t, again), stored) {
			t.Errorf("what was read is not stored as it is: %v", err)
		}
	})
}

func expandedBody(t testing.TB, file []byte) []byte {
	t.Helper()
	r := bytes.NewReader(file)
	if _, err := readHeader(r); err != nil {
		t.Fatal(err)
	}
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	expanded, err := decoder.DecodeAll(file[len(file)-r.Len():], nil)
	if err != nil {
		t.Fatal(err)
	}
	return expanded
}
