package history

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

const secret = "Someone in the accounts office has marmaladitis and is away until the spring."

func doc(path, text string) imagewriter.Object { return testenv.Chunk(text, "path", path) }

func quiet(string, ...any) {}

// A site is an output folder, with the bytes of every image that was pinned there.
type site struct {
	t      *testing.T
	dir    string
	images map[string][]byte
	clock  time.Time
}

func newSite(t *testing.T) *site {
	return &site{t, t.TempDir(), map[string][]byte{}, time.Now().AddDate(-1, 0, 0)}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// pack pins an image of the objects as the mount kb, and returns its name.
func (s *site) pack(objects ...imagewriter.Object) string { return s.packAs("kb", objects...) }

func (s *site) packAs(id string, objects ...imagewriter.Object) string {
	data, _ := testenv.Build(s.t, testenv.AllowAll, objects...)
	return s.pin(id, imageName(id, sha256.Sum256(data)), data)
}

// foreign returns an image with an optional segment, which knolo-pack never writes.
func (s *site) foreign(objects ...imagewriter.Object) []byte {
	data, _ := testenv.Build(s.t, testenv.AllowAll, objects...)
	digest := hashing.Sum("segment", []byte("x"))
	data = binary.LittleEndian.AppendUint64(append(data, "KSEG\x80\x01\x00\x00"...), 1)
	return append(append(data, digest[:]...), 'x')
}

func (s *site) pin(id, name string, data []byte) string {
	img, err := image.Open(data, image.MaxBytes)
	s.must(err)
	path := s.path(name)
	testenv.WriteFile(s.t, path, data)
	testenv.WriteFile(s.t, configedit.PolicyPathFor(path), []byte(testenv.AllowAll))
	s.clock = s.clock.Add(time.Hour)
	s.must(os.Chtimes(path, s.clock, s.clock))
	config, err := configedit.Read(s.path(configedit.FileName))
	s.must(err)
	config.SetAuditDir(s.path("audit"))
	config.Pin(configedit.Mount{
		ID: id, Path: path, PolicyPath: configedit.PolicyPathFor(path),
		SHA256: sha256.Sum256(data), StateRoot: img.StateRoot(), PolicyRoot: img.PolicyRoot(),
	})
	text, err := config.Bytes()
	s.must(err)
	testenv.WriteFile(s.t, s.path(configedit.FileName), text)
	s.images[name] = data
	return name
}

func (s *site) has(name string) bool {
	_, err := os.Lstat(s.path(name))
	return err == nil
}

func (s *site) compact() Compacted {
	s.t.Helper()
	done, err := Compact(s.t.Context(), s.dir, quiet)
	s.must(err)
	return done[0]
}

func (s *site) request(path string) Request {
	return Request{Dir: s.dir, ID: "kb", Path: path, Progress: quiet}
}

func (s *site) withdraw(path string) *Withdrawn {
	s.t.Helper()
	done, err := Withdraw(s.t.Context(), s.request(path))
	s.must(err)
	return done
}

func (s *site) pinned() *image.Image {
	s.t.Helper()
	config, err := configedit.Read(s.path(configedit.FileName))
	s.must(err)
	m, _ := config.Mount("kb")
	img, err := openPinned(m)
	s.must(err)
	_, err = configedit.ReadPolicy(m.PolicyPath)
	s.must(err)
	return img
}

// remains returns what the folder has of an image that was pinned as kb.
func (s *site) remains(name string) *image.Image {
	s.t.Helper()
	if img, _, err := openFile(s.path(name)); err == nil {
		return img
	}
	h, err := historyfile.Open(s.path("kb.history"))
	s.must(err)
	r := h.Find(sha256.Sum256(s.images[name]))
	if r == nil {
		s.t.Fatalf("%s is lost", name)
	}
	img, err := h.Image(r)
	s.must(err)
	return img
}

func pathsIn(img *image.Image) string {
	var paths []string
	for path := range versionsIn(img) {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

// holders returns the images and histories that have some words in an object.
func (s *site) holders(words string) (names []string) {
	entries, err := os.ReadDir(s.dir)
	s.must(err)
	for _, entry := range entries {
		_ = eachImageIn(s.path(entry.Name()), func(img *image.Image) { // other files are no images
			for o := range objectsOf(img) {
				if strings.Contains(string(o.Bytes)+string(o.Meta.CBOR()), words) {
					names = append(names, entry.Name())
				}
			}
		})
	}
	return slices.Compact(names)
}

func (s *site) snapshot() map[string]string {
	entries, err := os.ReadDir(s.dir)
	s.must(err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = string(testenv.ReadFile(s.t, s.path(entry.Name())))
	}
	return files
}

func keptFiles(kept []Kept) (names []string) {
	for _, k := range kept {
		names = append(names, k.File)
	}
	slices.Sort(names)
	return names
}

func sorted(names ...string) []string { return slices.Sorted(slices.Values(names)) }

// A doomedContext ends once it has been asked a number of times. Each change to
// the folder asks first, so a run stops just as one that is killed there.
type doomedContext struct {
	context.Context
	left *int
}

func (c doomedContext) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

// atEveryStop stops a run at each of its steps in turn, on a new site each time.
func atEveryStop(t *testing.T, prepare func(*site), run func(context.Context, *site) error, check func(*site)) {
	for steps := 0; ; steps++ {
		s, left := newSite(t), steps
		prepare(s)
		err := run(doomedContext{context.Background(), &left}, s)
		check(s)
		if t.Failed() {
			t.Fatalf("that was after %d steps, with %v", steps, err)
		}
		if left >= 0 {
			if err != nil || steps < 5 {
				t.Fatalf("the run ended after %d steps with %v", steps, err)
			}
			return
		}
	}
}
