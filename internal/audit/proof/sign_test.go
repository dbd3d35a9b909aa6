package proof

import (
	"bytes"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/text/encoding/unicode"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func TestSignExportAndCheckAcrossSealsAndPrunes(t *testing.T) {
	for seed := range uint64(3) {
		s, random := newSite(t), mathrand.New(mathrand.NewPCG(seed, 0))
		var signed *Checkpoint
		for range 9 {
			s.calls(1 + random.IntN(6))
			s.seal()
			s.calls(1 + random.IntN(2))
			signed = must(s.sign(signed))
			if signed.Size != int64(len(s.lines)) || signed.Root != plainRoot(s.lines) {
				t.Fatalf("seed %d: %+v is not the head of the %d lines that were written", seed, signed, len(s.lines))
			}
			s.prune(1+random.Uint64N(uint64(signed.Size)), nil)
			s.calls(random.IntN(3))

			chosen := 0
			request := s.request(signed)
			request.Choose = func(e *trail.Entry) (bool, error) {
				seq := int64(e.Line.Mark.Seq)
				if seq == signed.Size || seq < signed.Size && e.Type == trail.TypeCall && random.IntN(3) == 0 {
					chosen++
					return true, nil
				}
				return false, nil
			}
			bundle := must(s.check(must(s.export(request))))
			for call, err := range bundle.Calls(t.Context()) {
				check(t, err)
				seq := call.Line.Mark.Seq
				if _, want := s.shown(seq); *call.Passages[0].Text != want || !bytes.Equal(call.Line.Text, s.lines[seq-1]) {
					t.Errorf("seed %d: entry %d shows %q", seed, seq, *call.Passages[0].Text)
				}
				chosen--
			}
			if chosen != 0 {
				t.Errorf("seed %d: the bundle lacks %d entries", seed, chosen)
			}
		}
		if report := Read(t.Context(), s.dir, &Signed{signed, s.key}, ignore); !report.Valid || report.FirstSeq == 1 {
			t.Errorf("seed %d: got %+v", seed, report)
		}
	}
}

func TestATrailMustExtendItsCheckpoint(t *testing.T) {
	restart := func(calls int) func(*site) {
		return func(s *site) {
			check(t, os.RemoveAll(string(s.dir)))
			s.calls(calls)
		}
	}
	pruneWith := func(before uint64, edit func(*trail.PrunedSegment)) func(*site) {
		return func(s *site) {
			s.calls(1)
			s.seal()
			s.calls(1)
			s.prune(before, edit)
		}
	}
	for name, c := range map[string]struct {
		change func(*site)
		want   string
	}{
		"rewritten":          {restart(9), "rewritten at or before entry 5"},
		"cut off":            {restart(4), "the trail only 4"},
		"emptied":            {restart(0), "does not exist"},
		"pruned past it":     {pruneWith(7, nil), "it ends at entry 5, and the trail is pruned up to entry 6"},
		"false prune hashes": {pruneWith(4, func(p *trail.PrunedSegment) { p.Tree.Subtrees[0][0]++ }), "rewritten"},
		"no prune hashes":    {pruneWith(4, func(p *trail.PrunedSegment) { p.Tree = nil }), "release 0.1 pruned it up to entry 3"},
		"segment removed": {func(s *site) {
			check(t, os.Remove(must(filepath.Glob(s.dir.Path("journal/*.zst")))[0]))
		}, "no prune accounts"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.calls(3)
			s.seal()
			s.calls(2)
			signed := must(s.sign(nil))
			c.change(s)
			_, err := s.sign(signed)
			wantError(t, err, c.want)
			_, err = s.export(s.request(signed, "4"))
			wantError(t, err, c.want)
			if report := Read(t.Context(), s.dir, &Signed{signed, s.key}, ignore); report.Valid {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func TestACheckpointAtAPrunesEdgeStillHolds(t *testing.T) {
	s := newSite(t)
	s.calls(5)
	signed := must(s.sign(nil))
	s.seal()
	s.calls(1)
	s.prune(6, nil)
	if next := must(s.sign(signed)); next.Root != plainRoot(s.lines) {
		t.Errorf("got %+v", next)
	}
}

func TestReleasedJournalsAreSignedAsTheyAre(t *testing.T) {
	for _, name := range []string{"served", "pruned"} {
		s := newSite(t)
		check(t, os.CopyFS(string(s.dir), os.DirFS(filepath.Join("..", "replay", "testdata", "v1", name))))
		must(recorder.New(string(s.dir), nil).Acknowledge(t.Context(), "it is on record", receipt.Caller{}, func(uint64) {}))
		var lines [][]byte
		var first uint64
		collect := func(e *trail.Entry) error {
			lines, first = append(lines, e.Line.Text), e.Line.Mark.Seq-uint64(len(lines))
			return nil
		}
		signed, _, err := Sign(t.Context(), s.dir, s.signer, nil, collect)
		check(t, err)
		if signed.Size != int64(len(lines)) || signed.Root != plainRoot(lines) || (first > 1) != (name == "pruned") {
			t.Fatalf("%s: got %+v from entry %d", name, signed, first)
		}
		// The tree keeps its start through the next prune, which records hashes.
		s.seal()
		s.record()
		s.prune(first+uint64(signed.Size), nil)
		next := must(s.sign(signed))
		if bundle := must(s.check(must(s.export(s.request(next))))); bundle.Len() != 2 || next.Size != signed.Size+2 {
			t.Errorf("%s: %d entries of %d", name, bundle.Len(), next.Size)
		}
	}
}

func TestOnlyTheKeysOwnCheckpointCounts(t *testing.T) {
	s := newSite(t)
	_, err := s.sign(nil)
	wantError(t, err, "does not exist")
	s.calls(2)
	signed := must(s.sign(nil))
	secret, _, _ := note.GenerateKey(rand.Reader, signed.Origin)
	foreign := must(newCheckpoint(must(note.NewSigner(secret)), signed.Size, signed.Root))
	rolledBack := *signed
	rolledBack.Size, rolledBack.Root = 1, plainRoot(s.lines[:1])
	for want, c := range map[string]*Checkpoint{"signed by the key": foreign, "signature is wrong": &rolledBack} {
		_, err := s.sign(c)
		wantError(t, err, want)
		if report := Read(t.Context(), s.dir, &Signed{c, s.key}, ignore); report.Valid || !strings.Contains(report.Problems.First[0].Message, want) {
			t.Errorf("got %+v", report)
		}
	}
}

func TestMemoryDoesNotGrowWithTheTrail(t *testing.T) {
	builder := newTreeBuilder(nil, &Checkpoint{Size: 9999})
	for seq := uint64(1); seq <= 10_000; seq++ {
		e := &trail.Entry{Line: journal.Record{Mark: journal.Mark{Head: journal.Head{Seq: seq}}}}
		must(builder.add(t.Context(), e, seq == 77))
	}
	if len(builder.nodes) > 3*14 {
		t.Errorf("%d hashes are kept for one proof", len(builder.nodes))
	}
}

func TestKeysAndCheckpointsAsPeopleSaveThem(t *testing.T) {
	dir, s := t.TempDir(), newSite(t)
	secretFile, path := filepath.Join(dir, "signer.key"), filepath.Join(dir, "file")
	public := must(GenerateKey("example.com/é", secretFile))
	secret := string(testenv.ReadFile(t, secretFile))
	s.signer = must(ReadSigner(secretFile))
	s.calls(1)
	signed := must(s.sign(nil))
	for name, save := range map[string]func(string) string{
		"plain":      func(s string) string { return s },
		"pasted":     func(s string) string { return "  " + strings.ReplaceAll(s, "\n", " \n  ") },
		"no newline": strings.TrimSpace,
		"notepad":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" },
		"powershell": func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
	} {
		saved := func(text string) string { testenv.WriteFile(t, path, []byte(save(text))); return path }
		witnessed := string(signed.Note()) + "— witness.example AAAAAAAA\n"
		if must(ReadVerifier(saved(public+"\n"))).Text != public || must(ReadSigner(saved(secret))).Verifier.Text != public ||
			!reflect.DeepEqual(must(ReadCheckpoint(saved(witnessed))), signed) {
			t.Errorf("%s: a file reads as something else", name)
		}
	}
	_, asText := ReadVerifier(secret)
	_, asFile := ReadVerifier(secretFile)
	_, asPath := ReadSigner(secret)
	_, asCheckpoint := ReadCheckpoint(secretFile)
	for _, err := range []error{asText, asFile, asPath, asCheckpoint} {
		if err == nil || strings.Contains(err.Error(), strings.TrimSpace(secret[len(secret)-20:])) {
			t.Errorf("a signing key in the wrong place gives %v", err)
		}
	}
	for i, name := range []string{"", "two words", "a+b", "bell\a", strings.Repeat("n", 257)} {
		_, err := GenerateKey(name, filepath.Join(dir, fmt.Sprint(i)))
		wantError(t, err, "a key's name")
	}
}
