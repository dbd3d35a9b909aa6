package history

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func (s *site) weeks(n int) (names []string) {
	for range n {
		names = append(names, s.pack(doc("leave.md", "Leave is 25 days."), doc("rota.md", fmt.Sprint("Week ", len(s.images)))))
	}
	return names
}

func (s *site) checkAllComeBack() {
	s.t.Helper()
	for name, want := range s.images {
		_, err := Restore(s.t.Context(), s.dir, strings.TrimSuffix(strings.TrimPrefix(name, "kb-"), ".knolo"))
		s.must(err)
		policy := testenv.ReadFile(s.t, s.path(configedit.PolicyPathFor(name)))
		if !bytes.Equal(testenv.ReadFile(s.t, s.path(name)), want) || string(policy) != testenv.AllowAll {
			s.t.Errorf("%s does not come back as it was", name)
		}
	}
}

func TestCompactAndRestore(t *testing.T) {
	s := newSite(t)
	names := s.weeks(4)
	if hint := CompactHint(s.dir); hint != "" {
		t.Errorf("two old images get the hint %q", hint)
	}
	s.compact()
	names = append(names, s.weeks(5)...)
	if hint := CompactHint(s.dir); !strings.Contains(hint, "5 times") {
		t.Errorf("five old images get the hint %q", hint)
	}
	if done := s.compact(); !slices.Equal(done.Folded, names[2:7]) || len(done.Kept) > 0 {
		t.Errorf("got %+v", done)
	}
	compacted := s.snapshot()
	if len(compacted) != 6 || !s.has(names[7]) || !s.has(names[8]) {
		t.Errorf("the folder has %v", slices.Collect(maps.Keys(compacted)))
	}
	s.checkAllComeBack()
	if s.compact(); !maps.Equal(s.snapshot(), compacted) {
		t.Error("folding restored images gives another folder")
	}
}

func TestRestoreTakesDigestsAsPeopleHaveThem(t *testing.T) {
	s := newSite(t)
	name := s.weeks(3)[0]
	s.compact()
	sum := fmt.Sprintf("%x", sha256.Sum256(s.images[name]))
	for _, typed := range []string{name, s.path(name), strings.ToUpper(sum[:12]), sum, "sha256-" + sum, s.remains(name).StateRoot().String()} {
		if done, err := Restore(t.Context(), s.dir, typed); err != nil || done[0].Image != name || done[0].AlreadyThere {
			t.Fatalf("%s gives %+v, %v", typed, done, err)
		}
		s.must(os.Remove(s.path(name)))
	}
	if _, err := Restore(t.Context(), s.dir, sum[:11]); !errors.Is(err, ErrBadDigest) {
		t.Errorf("11 digits give %v", err)
	}
}

func TestImagesThatStay(t *testing.T) {
	s := newSite(t)
	data := s.foreign(doc("a.md", "From another writer."))
	foreign := s.pin("kb", imageName("kb", sha256.Sum256(data)), data)
	names := s.weeks(1)
	// Another team's config, as Windows PowerShell saves it, and with a slip in it.
	config := []byte("\xff\xfe")
	for _, b := range append(testenv.ReadFile(t, s.path(configedit.FileName)), ',') {
		config = append(config, b, 0)
	}
	testenv.WriteFile(t, s.path("audit-team.JSON"), config)
	names = append(names, s.weeks(5)...)
	s.pin("frozen", names[1], s.images[names[1]])
	s.must(os.Chtimes(s.path(names[1]), s.clock.AddDate(-1, 0, 0), s.clock.AddDate(-1, 0, 0)))
	s.must(os.Truncate(s.path(names[2]), 400))
	s.must(os.Chtimes(s.path(names[2]), s.clock.AddDate(-1, 0, 0), s.clock.AddDate(-1, 0, 0)))

	done := s.compact()
	if want := sorted(foreign, names[0], names[1], names[2]); !slices.Equal(keptFiles(done.Kept), want) || !slices.Equal(done.Folded, names[3:4]) {
		t.Errorf("got %+v, want to keep %v", done, want)
	}
	for _, kept := range done.Kept {
		if !s.has(kept.File) || !s.has(configedit.PolicyPathFor(kept.File)) {
			t.Errorf("%s or its policy is gone", kept.File)
		}
	}
}

func TestPolicyThatAMountUsesStays(t *testing.T) {
	s := newSite(t)
	names := s.weeks(3)
	old, now := configedit.PolicyPathFor(names[0]), configedit.PolicyPathFor(names[2])
	config := s.path(configedit.FileName)
	testenv.WriteFile(t, config, bytes.ReplaceAll(testenv.ReadFile(t, config), []byte(now), []byte(old)))
	if s.compact(); s.has(names[0]) || !s.has(old) {
		t.Error("the image stays, or its policy does not")
	}
}

func TestDamagedHistoryIsNeverReplaced(t *testing.T) {
	s := newSite(t)
	first := s.weeks(3)[0]
	s.must(os.Truncate(s.path("kb.history"), s.compact().HistoryBytes-9))
	s.weeks(2)
	before := s.snapshot()
	_, compactErr := Compact(t.Context(), s.dir, quiet)
	_, restoreErr := Restore(t.Context(), s.dir, first)
	for _, err := range []error{compactErr, restoreErr} {
		if err == nil || !strings.Contains(err.Error(), "kb.history: the history is damaged") {
			t.Errorf("got %v", err)
		}
	}
	if !maps.Equal(s.snapshot(), before) {
		t.Error("the folder changed")
	}
}

func TestHistoryIsNoMoreOpenThanItsImages(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	s := newSite(t)
	s.must(os.Chmod(s.path(s.weeks(3)[0]), 0o644))
	s.compact()
	s.must(os.Chmod(s.path("kb.history"), 0o644))
	private := s.weeks(3)[0]
	s.must(os.Chmod(s.path(private), 0o600))
	s.compact()
	s.checkAllComeBack()
	for _, name := range []string{"kb.history", private} {
		if info, err := os.Stat(s.path(name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is %v, %v", name, info.Mode(), err)
		}
	}
}

func TestCompactStoppedAtEveryStep(t *testing.T) {
	atEveryStop(t, func(s *site) {
		s.weeks(3)
		s.compact()
		s.weeks(2)
	}, func(ctx context.Context, s *site) error {
		_, err := Compact(ctx, s.dir, quiet)
		return err
	}, func(s *site) {
		s.pinned()
		for name := range s.images {
			s.remains(name)
		}
		if s.compact(); len(s.snapshot()) != 6 {
			t.Errorf("a second run leaves %v", slices.Collect(maps.Keys(s.snapshot())))
		}
		s.checkAllComeBack()
	})
}
