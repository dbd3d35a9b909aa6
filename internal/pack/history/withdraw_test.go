package history

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/mcpb"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

var (
	leave   = doc("leave.md", "Leave is 25 days.")
	sick    = doc("hr/sick.md", secret)
	fileSum = strings.Repeat("5a", 32)
	card    = testenv.Chunk("", "path", "hr/sick.md", "sourceSha256", fileSum, "title", "On marmaladitis")
	picture = imagewriter.Object{Kind: "picture", Bytes: []byte("\x89PNG marmaladitis"), Meta: sick.Meta}
)

func (s *site) withdrawals() []recipe.Withdrawal {
	r, err := recipe.Read(s.dir, "kb")
	s.must(err)
	return r.Withdrawn
}

func TestWithdrawErasesEveryObjectAndNothingElse(t *testing.T) {
	s := newSite(t)
	before := s.pack(leave)
	folded := s.pack(leave, doc("hr/sick.md", "An early draft on marmaladitis."))
	data := s.foreign(leave, sick)
	foreign := s.pin("kb", imageName("kb", sha256.Sum256(data)), data)
	without := s.pack(leave, doc("rota.md", "Monday."))
	present := s.pack(leave, sick, card, picture, doc("rota.md", "Tuesday."))
	s.compact()
	testenv.WriteFile(t, s.path(".knolo-killed.tmp"), s.images[present])

	dry := s.request(`.\HR\Sick.md`)
	dry.DryRun = true
	untouched := s.snapshot()
	planned, err := Withdraw(t.Context(), dry)
	if err != nil || !maps.Equal(s.snapshot(), untouched) {
		t.Fatalf("a dry run changes the folder, or gives %v", err)
	}
	done := s.withdraw("hr/sick.md")
	if planned.DryRun = false; !reflect.DeepEqual(planned, done) {
		t.Errorf("a dry run says %+v, and the run %+v", planned, done)
	}

	if !slices.Equal(sorted(done.Removed...), sorted(foreign, present)) || done.ErasedFrom != 3 || len(done.Left)+len(done.Similar) > 0 {
		t.Errorf("got %+v", done)
	}
	if holders := append(s.holders("marmaladitis"), s.holders("sick")...); len(holders) > 0 {
		t.Errorf("%v still have it", holders)
	}
	for name, want := range map[string]string{before: "leave.md", folded: "leave.md", foreign: "leave.md", without: "leave.md rota.md", present: "leave.md rota.md"} {
		if got := pathsIn(s.remains(name)); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	if repacked := testenv.Image(t, leave, doc("rota.md", "Tuesday.")); s.pinned().StateRoot() != repacked.StateRoot() {
		t.Error("the pinned image is not what a pack without the document gives")
	}
	if got := s.withdrawals(); !slices.Contains(got, recipe.Withdrawal{Path: "hr/sick.md", SHA256: fileSum}) {
		t.Errorf("the recipe has %v", got)
	}
	// A version without a card must stay out under a new name too.
	if got := s.withdrawals(); !slices.Contains(got, recipe.Withdrawal{Path: "hr/sick.md", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))}) {
		t.Errorf("the recipe has %v", got)
	}
	if _, err := Restore(t.Context(), s.dir, folded); err == nil || !strings.Contains(err.Error(), "withdrawn") {
		t.Errorf("restoring an image that had it gives %v", err)
	}
	_, err = Restore(t.Context(), s.dir, before)
	s.must(err)

	finished := s.snapshot()
	if again := s.withdraw("hr/sick.md"); len(again.Paths) > 0 || !maps.Equal(s.snapshot(), finished) {
		t.Errorf("a second run gives %+v, or changes the folder", again)
	}
}

func TestWithdrawAFolderThatIsAllOfTheMount(t *testing.T) {
	s := newSite(t)
	s.pack(doc("hrx.md", "Not in the folder."), sick)
	s.pack(sick, doc("hr/pay.md", "The top band."))
	if done := s.withdraw("hr"); !slices.Equal(done.Paths, []string{"hr/pay.md", "hr/sick.md"}) || s.pinned().Len() != 0 || len(s.holders("hrx.md")) != 1 {
		t.Errorf("got %+v", done)
	}
}

func TestEarlierNamesGoAndOtherDocumentsAreNamed(t *testing.T) {
	s := newSite(t)
	unrelated := s.pack(doc("notes.md", "Notes on the Christmas party, which was another file altogether."))
	s.pack(doc("notes.md", "Draft. "+secret))
	s.pack(doc("notes.md", secret), testenv.Chunk("Marmaladitis, as an older converter read it.", "path", "scan.pdf", "sourceSha256", fileSum))
	s.packAs("board", doc("hr/sick.md", secret))
	s.pack(sick, card, doc("gone.md", "Long ago, and at length, and among much else that was said on that day, we heard that "+secret))
	s.pack(sick, card, leave, testenv.Chunk(secret, "path", "twin.md", "sourceSha256", fileSum),
		doc("minutes.md", "It was noted that **someone** in the accounts office\nhas marmaladitis and is away."),
		imagewriter.Object{Kind: "claims", Bytes: []byte(secret)})

	done := s.withdraw("hr/sick.md")
	if !slices.Equal(done.EarlierNames, []string{"notes.md", "scan.pdf"}) {
		t.Errorf("the earlier names are %v", done.EarlierNames)
	}
	if holders := append(s.holders("Draft."), s.holders("older converter")...); len(holders) > 0 || !s.has(unrelated) {
		t.Errorf("%v have it under an earlier name, or another file of that name went", holders)
	}
	want := []Similar{
		{ID: "board", Path: "hr/sick.md", Served: true, Same: true, Words: 13},
		{ID: "kb", Path: "twin.md", Served: true, Same: true, Words: 13},
		{ID: "kb", Path: "", Served: true, Words: 13},
		{ID: "kb", Path: "gone.md", Words: 13},
		{ID: "kb", Path: "minutes.md", Served: true, Words: 10},
	}
	if !slices.Equal(done.Similar, want) {
		t.Errorf("got %+v\nwant %+v", done.Similar, want)
	}
	if got := pathsIn(s.pinned()); got != " leave.md minutes.md twin.md" {
		t.Errorf("the pinned image has %q", got)
	}
	if got := s.withdrawals(); !slices.Equal(got, []recipe.Withdrawal{{Path: "hr/sick.md"}}) {
		t.Errorf("the recipe has %v, which would drop the twin unasked", got)
	}
}

func TestPassagesWithoutSpaces(t *testing.T) {
	p := newPassages([][]byte{[]byte("会計課の職員は春まで病気で休みます。"), picture.Bytes})
	if got := p.in([]byte("議事録：職員は春まで\n病気で休み、代理を置く")); got.sharedWords != 11 {
		t.Errorf("got %+v", got)
	}
	if p.in([]byte("春まで休みます")).some() || p.in([]byte("\x89PNG other")).some() || p.in(picture.Bytes).sharedPictures != 1 {
		t.Error("a phrase or another picture is recognized, or the same picture is not")
	}
}

func TestALinkIsNoPassage(t *testing.T) {
	const link = "[the guide](https://docs.example.com/en-us/guides/leave/sick/how-to-report-it)"
	if got := newPassages([][]byte{[]byte(secret + " See " + link)}).in([]byte("Read " + link + " first.")); got.some() {
		t.Errorf("got %+v", got)
	}
}

func TestFilesThatCannotGoAreNamed(t *testing.T) {
	s := newSite(t)
	pinnedBeside := s.pack(sick, doc("a.md", "1"))
	testenv.WriteFile(t, s.path("team.json"), testenv.ReadFile(t, s.path(configedit.FileName)))
	damaged := s.pack(sick, doc("a.md", "2"))
	s.must(os.Truncate(s.path(damaged), 900))
	stray, _ := testenv.Build(t, testenv.AllowAll, sick)
	testenv.WriteFile(t, s.path("backup.bin"), stray)
	outside, err := filepath.Rel(s.dir, filepath.Join(t.TempDir(), "handbook.knolo"))
	s.must(err)
	s.pin("kb", outside, s.foreign(sick, leave))

	done := s.withdraw("hr/sick.md")
	if want := sorted(pinnedBeside, damaged, "backup.bin", s.path(outside)); !slices.Equal(keptFiles(done.Left), want) || len(done.Removed) > 0 {
		t.Errorf("got %+v, want to leave %v", done, want)
	}
	// Doing as it says loses no proof.
	for _, name := range []string{"team.json", damaged, "backup.bin", outside} {
		s.must(os.Remove(s.path(name)))
	}
	if done := s.withdraw("hr/sick.md"); len(done.Left) > 0 || len(s.holders("marmaladitis")) > 0 {
		t.Errorf("got %+v", done)
	}
	if pathsIn(s.pinned()) != "leave.md" || pathsIn(s.remains(outside)) != "leave.md" || pathsIn(s.remains(pinnedBeside)) != "a.md" {
		t.Error("another document went with it")
	}
}

func TestDamagedHistoryDoesNotStopThePin(t *testing.T) {
	s := newSite(t)
	present := s.pack(sick, leave)
	testenv.WriteFile(t, s.path("kb.history"), []byte("KNLOHIST"))
	done := s.withdraw("hr/sick.md")
	if !slices.Equal(keptFiles(done.Left), sorted("kb.history", present)) || pathsIn(s.pinned()) != "leave.md" {
		t.Errorf("got %+v", done)
	}
	if !s.has(present) || s.snapshot()["kb.history"] != "KNLOHIST" {
		t.Error("something was lost")
	}
}

func TestNothingStopsAWithdrawal(t *testing.T) {
	graph := `"kar": {"graphPath": "${configDir}/graph.json", "graphSha256": "` + fileSum + `"}, `
	addGraphBefore := func(key string) func(*site, string) {
		return func(s *site, _ string) {
			testenv.WriteFile(t, s.path(configedit.FileName), []byte(strings.Replace(s.snapshot()[configedit.FileName], key, graph+key, 1)))
		}
	}
	for name, tc := range map[string]struct {
		harm func(s *site, pinned string)
		left []string
	}{
		"a graph":         {addGraphBefore(`"principal"`), []string{"graph.json"}},
		"a graph, first":  {addGraphBefore(`"id"`), []string{"graph.json"}},
		"a lost policy":   {func(s *site, pinned string) { s.must(os.Remove(s.path(configedit.PolicyPathFor(pinned)))) }, nil},
		"a broken recipe": {func(s *site, _ string) { testenv.WriteFile(t, recipe.Path(s.dir, "kb"), []byte("<<<<<<< HEAD")) }, nil},
	} {
		s := newSite(t)
		tc.harm(s, s.pack(sick, leave))
		done := s.withdraw("hr/sick.md")
		config := s.snapshot()[configedit.FileName]
		if !slices.Equal(keptFiles(done.Left), tc.left) || len(s.holders("marmaladitis")) > 0 {
			t.Errorf("%s: got %+v", name, done)
		}
		if !strings.Contains(config, done.Pinned) || strings.Contains(config, `"kar"`) {
			t.Errorf("%s: the config is %s", name, config)
		}
		if name == "a broken recipe" {
			testenv.WriteFile(t, recipe.Path(s.dir, "kb"), recipe.Recipe{}.Bytes())
		}
		if len(s.withdrawals()) != 1 {
			t.Errorf("%s: the next pack would bring the document back", name)
		}
	}
}

func TestLostPinDoesNotStopTheErasure(t *testing.T) {
	s := newSite(t)
	s.pack(sick, leave)
	lost := s.pack(sick)
	s.must(os.Remove(s.path(lost)))
	done := s.withdraw("hr/sick.md")
	if !slices.Equal(keptFiles(done.Left), []string{lost}) || len(s.holders("marmaladitis")) > 0 || len(s.withdrawals()) != 1 {
		t.Errorf("got %+v", done)
	}
}

func TestExtensionsAndSubfoldersAreSearched(t *testing.T) {
	s := newSite(t)
	name := s.pack(sick, leave)
	archived := filepath.Join("archive", name)
	s.must(os.Mkdir(s.path("archive"), 0o755))
	testenv.WriteFile(t, s.path(archived), s.images[name])
	_, err := mcpb.Write(s.path("kb.mcpb"), s.path(configedit.FileName), []mcpb.Server{{System: "linux", CPU: "amd64"}}, s.clock)
	s.must(err)
	for range 2 { // a second run has only the erased ids to go by
		if done := s.withdraw("hr/sick.md"); !slices.Equal(keptFiles(done.Left), []string{archived, "kb.mcpb"}) {
			t.Errorf("got %+v", done)
		}
	}
	inArchive := s.request("hr/sick.md")
	inArchive.Dir = s.path("archive")
	_, err = Withdraw(t.Context(), inArchive)
	s.must(err)
	s.must(os.Remove(s.path("kb.mcpb")))
	if done := s.withdraw("hr/sick.md"); len(done.Left) > 0 {
		t.Errorf("got %+v", done)
	}
}

func TestImageThatComesBackIsNotFoldedIn(t *testing.T) {
	s := newSite(t)
	old := s.pack(sick, leave)
	s.withdraw("hr/sick.md")
	s.pin("kb", old, s.images[old]) // as a checkout of an old commit does
	s.weeks(2)
	s.must(os.Chtimes(s.path(old), s.clock.AddDate(-1, 0, 0), s.clock.AddDate(-1, 0, 0)))
	if done := s.compact(); !slices.Contains(keptFiles(done.Kept), old) || !slices.Equal(s.holders("marmaladitis"), []string{old}) {
		t.Errorf("got %+v", done)
	}

	// Published again on purpose, it is a document like any other.
	s.pack(sick, doc("a.md", "New."))
	if done := s.compact(); len(done.Kept) > 0 || s.has(old) || pathsIn(s.remains(old)) != "hr/sick.md leave.md" {
		t.Errorf("got %+v", done)
	}
}

func TestMistakesChangeNothing(t *testing.T) {
	s := newSite(t)
	s.pack(sick, leave)
	s.packAs("board", leave)
	before := s.snapshot()
	for want, r := range map[string]Request{
		`did you mean "hr/sick.md"`: {ID: "kb", Path: "sick.md"},
		"as knolo-mcp list shows":   {ID: "board", Path: "hr/sick.md"},
		"whole mount":               {ID: "kb", Path: "./"},
		"--id: kb, board":           {Path: "hr/sick.md"},
		`no mount "bk"`:             {ID: "bk", Path: "hr/sick.md"},
	} {
		r.Dir, r.Progress = s.dir, quiet
		if _, err := Withdraw(t.Context(), r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !maps.Equal(s.snapshot(), before) {
		t.Error("the folder changed")
	}
}

func TestWithdrawStoppedAtEveryStep(t *testing.T) {
	atEveryStop(t, func(s *site) {
		s.pack(leave, sick)
		s.pack(leave, doc("earlier.md", secret))
		s.pin("kb", "handbook.knolo", s.foreign(leave, sick, card))
		s.compact()
	}, func(ctx context.Context, s *site) error {
		_, err := Withdraw(ctx, s.request("hr/sick.md"))
		return err
	}, func(s *site) {
		if pathsIn(s.pinned()) == "leave.md" && len(s.withdrawals()) == 0 {
			t.Error("the pin has moved, but the next pack would bring the document back")
		}
		done := s.withdraw("hr/sick.md")
		if holders := s.holders("marmaladitis"); len(holders)+len(done.Left) > 0 || pathsIn(s.pinned()) != "leave.md" {
			t.Errorf("after a second run %v have it: %+v", holders, done)
		}
		for name := range s.images {
			if got := pathsIn(s.remains(name)); got != "leave.md" {
				t.Errorf("%s has %q", name, got)
			}
		}
	})
}
