package main_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// A scene is a signed trail of seven searches in three segments, whose last two are newer than the checkpoint.
type scene struct {
	auditSite
	key, checkpoint string
}

func newScene(t *testing.T) scene {
	s := scene{auditSite: newAuditSite(t, 1)}
	client := testenv.Connect(t, s.Config)
	for n := 1; n <= 7; n++ {
		client.Call("knolo_search", testenv.Args{"query": "leave"})
		if n == 2 || n == 4 {
			s.seal()
		}
		if n == 5 {
			s.key, s.checkpoint, _ = s.signed()
		}
	}
	return s
}

func (s auditSite) seal() {
	s.check(journal.NewWriter(s.AuditDir, journal.Options{SegmentBytes: 1}).Update(s.t.Context(), func(tx *journal.Tx) error {
		return tx.Append(math.MaxInt64)
	}))
}

func (s auditSite) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s auditSite) files(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(s.AuditDir, pattern))
	s.check(err)
	return paths
}

func (s auditSite) segment(n int) string { return s.files("journal/*.jsonl*")[n] }

// edit replaces the lines of the active segment.
func (s auditSite) edit(change func(lines []string) []string) {
	lines := slices.Collect(strings.Lines(string(testenv.ReadFile(s.t, s.segment(2)))))
	testenv.WriteFile(s.t, s.segment(2), []byte(strings.Join(change(lines), "")))
}

func (s auditSite) contents() (all string) {
	for _, path := range slices.Concat(s.files("*"), s.files("journal/*")) {
		data, _ := os.ReadFile(path) // a folder has none
		all += fmt.Sprintf("%s %x\n", path, sha256.Sum256(data))
	}
	return all
}

func TestEveryAuditCommandGivesOneVerdict(t *testing.T) {
	cut := func(s scene) { s.edit(func(lines []string) []string { return lines[:2] }) }
	tear := func(s scene) { s.edit(func(lines []string) []string { return append(lines, lines[0][:70]) }) }
	deleteJournal := func(s scene) { s.remove("journal", "journal.state", "journal.lock") }
	thenCall := func(harm func(scene)) func(scene) {
		return func(s scene) {
			harm(s)
			s.search("leave")
		}
	}
	for _, c := range []struct {
		name     string
		harm     func(scene)
		status   trail.Status
		unsigned bool // whether signed entries are lost
	}{
		{"nothing", func(scene) {}, trail.Sound, false},
		{"a torn write", tear, trail.Sound, false},
		{"a torn write, then a call", thenCall(tear), trail.Sound, false},
		{"no state", func(s scene) { s.remove("journal.state") }, trail.Sound, false},
		{"a missing loose file", func(s scene) { s.check(os.Remove(s.files("qr_*")[0])) }, trail.Sound, false},

		{"a cut end", cut, trail.Missing, false},
		{"a cut end, then a call", thenCall(cut), trail.Missing, false},
		{"a cut within a line", func(s scene) { s.edit(func(lines []string) []string { return []string{lines[0], lines[1][:90]} }) }, trail.Missing, false},
		{"no first segment", func(s scene) { s.check(os.Remove(s.segment(0))) }, trail.Missing, true},
		{"no middle segment", func(s scene) { s.check(os.Remove(s.segment(1))) }, trail.Missing, true},
		{"no last segment", func(s scene) { s.check(os.Remove(s.segment(2))) }, trail.Missing, true},
		{"no journal folder", func(s scene) { s.remove("journal") }, trail.Missing, true},
		{"only receipts", deleteJournal, trail.Missing, true},
		{"only receipts, then a call", thenCall(deleteJournal), trail.Missing, true},
		{"a swap under a server", func(s scene) {
			client, away := testenv.Connect(s.t, s.Config), filepath.Join(s.Dir, "away")
			s.check(os.Rename(s.AuditDir, away))
			client.Call("knolo_search", testenv.Args{"query": "leave"})
			s.check(errors.Join(os.RemoveAll(s.AuditDir), os.Rename(away, s.AuditDir)))
			client.Call("knolo_search", testenv.Args{"query": "leave"})
		}, trail.Missing, false},

		{"an edited entry", func(s scene) {
			s.edit(func(lines []string) []string {
				return []string{lines[0], strings.Replace(lines[1], "leave", "lease", 1), lines[2]}
			})
		}, trail.Damaged, false},
		{"a removed entry", func(s scene) { s.edit(func(lines []string) []string { return []string{lines[0], lines[2]} }) }, trail.Damaged, false},
		{"swapped entries", func(s scene) { s.edit(func(lines []string) []string { return []string{lines[0], lines[2], lines[1]} }) }, trail.Damaged, false},
		{"a broken sealed segment", func(s scene) { s.check(os.Truncate(s.segment(1), 200)) }, trail.Damaged, false},
		{"a changed loose file", func(s scene) { testenv.WriteFile(s.t, s.files("qr_*")[0], []byte("{}")) }, trail.Damaged, false},

		{"an empty folder", func(s scene) { s.check(errors.Join(os.RemoveAll(s.AuditDir), os.Mkdir(s.AuditDir, 0o700))) }, trail.Unchecked, false},
		{"no folder", func(s scene) { s.remove("") }, trail.Unchecked, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			c.harm(s)
			acknowledge := []string{"audit", "acknowledge", "--reason", "a disk failed"}
			switch c.status {
			case trail.Sound:
				s.wantVerdict(0, c.status, "")
				s.says(0, "nothing to acknowledge", acknowledge...)
			case trail.Missing:
				s.wantVerdict(1, c.status, "missing")
				s.says(0, "acknowledged: ", acknowledge...)
				if c.unsigned {
					s.says(1, "sign to a new file", "audit", "sign", "--key", s.key, "--out", s.checkpoint)
					s.check(os.Remove(s.checkpoint))
				}
				s.wantVerdict(0, c.status, "a disk failed")
				s.seal()
				s.says(0, "removed", "audit", "prune", "--before", "now")
				s.says(0, "were pruned", "audit", "list")
				s.wantVerdict(0, c.status, "a disk failed")
			default:
				s.says(1, "nothing is acknowledged", acknowledge...)
				s.wantVerdict(1, c.status, "")
			}
		})
	}
}

var headlines = map[trail.Status]string{
	trail.Sound: "<h2>The record is sound", trail.Missing: "<h2>Entries are missing",
	trail.Damaged: "<h2>The record has been damaged", trail.Unchecked: "<h2>The record was not fully checked",
}

// wantVerdict runs every command that reads the whole trail. Each must exit alike, say the words and write nothing there.
func (s scene) wantVerdict(code int, status trail.Status, words string) {
	s.t.Helper()
	before, page := s.contents(), filepath.Join(s.Dir, "page.html")
	prune := []string{"prune", "--before", "now"}
	if code == 0 {
		prune = append(prune, "--dry-run")
	}
	for _, command := range [][]string{
		{"list", "--text", "nobody saw this"}, {"replay"}, {"checkpoint"}, {"report", "--out", page}, prune,
		{"sign", "--key", s.key, "--out", s.checkpoint}, {"export", "--signed", s.checkpoint, "--out", filepath.Join(s.Dir, "bundle.zip")},
	} {
		s.says(code, words, append([]string{"audit"}, command...)...)
	}
	s.says(1, words, "audit", "show", "99")
	if got := testenv.Decode[trail.Verdict](s.t, s.run(code, "audit", "verify", "--json").Stdout); got.Status != status || len(got.Losses) > 1 {
		s.t.Errorf("want %s, got %+v", status, got)
	}
	if html := string(testenv.ReadFile(s.t, page)); !strings.Contains(html, headlines[status]) || !strings.Contains(html, words) {
		s.t.Errorf("the page lacks %q or %q", headlines[status], words)
	}
	if s.contents() != before {
		s.t.Error("a command that only reads wrote to the trail")
	}
}

// The script is the manual's own, with a folder in place of the other machine.
func TestTheManualsCopyIsSignableWhileServersWrite(t *testing.T) {
	if _, err := exec.LookPath("rsync"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs rsync and sh")
	}
	s := newAuditSite(t, 1)
	s.Settings["maxAuditRecords"] = 10 // so that loose files come and go
	s.Save()
	s.search("leave")
	s.run(0, "audit", "keygen", "example.com/trail", "--out", filepath.Join(s.Dir, "signer.key"))
	manual := string(testenv.ReadFile(t, filepath.Join(testenv.Root(), "docs", "audit.md")))
	script := regexp.MustCompile("(?s)#!/bin/sh\n[^`]*rsync[^`]*").FindString(manual)
	script = strings.ReplaceAll(script, "kb-host:/var/lib/knolo/audit", s.AuditDir)
	signing := make(chan error)
	go func() {
		defer close(signing)
		for range 5 {
			cmd := exec.Command("sh", "-c", script)
			cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), "PATH="+filepath.Dir(testenv.Binary(t, "knolo-mcp"))+":"+os.Getenv("PATH"))
			if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("signed ")) {
				signing <- errors.Join(err, errors.New(string(out)))
				return
			}
		}
	}()
	client := testenv.Connect(t, s.Config)
	for n := 0; ; n++ {
		select {
		case err := <-signing:
			s.check(err)
			return
		default:
			if client.Call("knolo_search", testenv.Args{"query": "leave"}); n%20 == 0 {
				s.seal()
			}
		}
	}
}
