package main_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// keygen returns a new signing key's file, and its verifier key.
func (s auditSite) keygen() (file, verifier string) {
	file = filepath.Join(s.t.TempDir(), "signer.key")
	return file, strings.TrimSpace(s.run(0, "audit", "keygen", "example.com/trail", "--out", file).Stdout)
}

func (s auditSite) remove(names ...string) {
	for _, name := range names {
		if err := os.RemoveAll(filepath.Join(s.AuditDir, name)); err != nil {
			s.t.Fatal(err)
		}
	}
}

func TestAuditProvesACallToAnOutsider(t *testing.T) {
	s := newAuditSite(t, 2)
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("Leave <b>\nok: forged\x1b[2J", "path", "leave.md"), testenv.Chunk("Pay is secret.", "path", "pay.md"))
	id := s.search("leave")
	s.search("pay")
	key, verifier := s.keygen()
	_, stranger := s.keygen()
	signed, bundle, page := filepath.Join(s.Dir, "checkpoint"), filepath.Join(s.Dir, "call.zip"), filepath.Join(s.Dir, "call.html")
	s.says(1, "exists", "audit", "keygen", "again", "--out", key)
	s.says(0, "signed 2 entries", "audit", "sign", "--key", key, "--out", signed)
	s.says(1, "no signed checkpoint", "audit", "sign", "--key", key, "--out", key)
	s.search("leave")
	s.says(0, "extends the 2 entries", "audit", "verify", "--signed", signed, "--key", verifier)
	s.says(1, "signed by the key", "audit", "verify", "--signed", signed, "--key", stranger)
	s.says(2, "needs --key", "audit", "verify", "--signed", signed)
	s.says(2, "needs --signed", "audit", "verify", "--signed", "", "--key", "")
	s.says(2, "is not replaced", "audit", "export", "--signed", signed, "--out", signed)
	s.says(1, "entry 3 is newer", "audit", "export", "--signed", signed, "--out", bundle, "--path", "leave.md")
	if _, err := os.Stat(bundle); err == nil {
		t.Error("a failed export left a bundle")
	}
	s.says(0, "reveals 1 query, and text from 1 document", "audit", "export", "--signed", signed, "--out", bundle, id)

	before := testenv.ReadFile(t, signed)
	s.remove("")
	s.search("leave")
	s.says(1, "does not extend", "audit", "sign", "--key", key, "--out", signed)
	if !bytes.Equal(testenv.ReadFile(t, signed), before) {
		t.Error("the checkpoint was replaced")
	}

	s.Config = filepath.Join(s.Dir, "no-config.json")
	out := s.run(0, "audit", "check", bundle, "--key", verifier, "--html", page).Stdout
	for _, want := range []string{`{"query":"leave"}`, "| Leave <b>\n| ok: forged\\x1b", "\nok: the bundle proves 1 of the 2", "no other call was made"} {
		if !strings.Contains(out, want) {
			t.Errorf("check does not say %q:\n%s", want, out)
		}
	}
	if html := string(testenv.ReadFile(t, page)); !strings.Contains(html, "Leave &lt;b&gt;") || !strings.Contains(html, "no other call was made") {
		t.Errorf("the page is %s", html)
	}
	s.says(0, `{"valid":true,"entries":1`, "audit", "check", bundle, "--key", verifier, "--json")
	if exit := s.run(1, "audit", "check", bundle, "--key", stranger); exit.Stdout != "" {
		t.Errorf("a failed check printed %q", exit.Stdout)
	}
}

func TestAuditVerifiesEachTrail(t *testing.T) {
	s, other := newAuditSite(t, 1), newAuditSite(t, 1)
	s.search("leave")
	other.search("leave")
	both := []string{"audit", "verify", "--audit-dir", other.AuditDir, "--audit-dir", s.AuditDir}
	s.run(0, both...)
	s.says(2, "of one trail", append(both, "--checkpoint", s.run(0, "audit", "checkpoint").Stdout)...)
	other.remove("journal")
	s.says(1, other.AuditDir+": the audit trail does not verify", both...)
	s.says(1, "trail: "+s.AuditDir+"\nok: 1 entry", both...)
}

func TestAuditPrunesPastAnEntryFromTheFuture(t *testing.T) {
	s := newAuditSite(t, 1)
	err := journal.NewWriter(s.AuditDir, journal.Options{}).Update(t.Context(), func(tx *journal.Tx) error {
		return errors.Join(tx.Append(math.MaxInt64, []byte(`{"v":1,"type":"padding","time":"2999-01-01T00:00:00.000Z"}`)), tx.Save(nil))
	})
	if err != nil {
		t.Fatal(err)
	}
	s.pad(1, journal.Options{SegmentBytes: 1})
	s.says(0, "line 1) is dated 2999-01-01", "audit", "prune", "--before", "now")
	s.says(2, "from 1 up", "audit", "prune", "--before-seq", "0")
	s.says(0, "removed 1 segment from before entry 2", "audit", "prune", "--before-seq", "2")
	s.says(0, "from number 2 on", "audit", "verify")
}

// signed returns the files of a new key and of its checkpoint, and the verifier key.
func (s auditSite) signed() (key, checkpoint, verifier string) {
	key, verifier = s.keygen()
	checkpoint = filepath.Join(s.t.TempDir(), "checkpoint")
	s.run(0, "audit", "sign", "--key", key, "--out", checkpoint)
	return key, checkpoint, verifier
}

func TestAuditReplacesOnlyWhatItWrites(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	key, signed, verifier := s.signed()
	bundle, page := filepath.Join(s.Dir, "bundle"), filepath.Join(s.Dir, "page")
	s.run(0, "audit", "export", "--signed", signed, "--out", bundle)
	s.run(0, "audit", "report", "--out", page)
	foreign := filepath.Join(s.Dir, "index.html")
	testenv.WriteFile(t, foreign, []byte("<!doctype html><p>Our home page"))
	for _, c := range []struct {
		command []string
		own     string
		code    int
	}{
		{[]string{"audit", "export", "--signed", signed, "--out"}, bundle, 2},
		{[]string{"audit", "check", bundle, "--key", verifier, "--html"}, page, 2},
		{[]string{"audit", "report", "--out"}, page, 2},
		{[]string{"audit", "sign", "--key", key, "--out"}, signed, 1},
	} {
		for _, file := range []string{key, signed, bundle, page, foreign, s.firstSegment(), s.Mounts[0].Path, filepath.Join(s.AuditDir, "journal.lock")} {
			if file == c.own {
				s.run(0, append(c.command, file)...)
				continue
			}
			before := testenv.ReadFile(t, file)
			s.run(c.code, append(c.command, file)...)
			if !bytes.Equal(testenv.ReadFile(t, file), before) {
				t.Fatalf("%s replaced %s", c.command[1], file)
			}
		}
	}
}

func TestAuditSaysAllThatABundleHolds(t *testing.T) {
	s := newAuditSite(t, 1)
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("| Oslo | 90 |", "path", "rates.md", "columns", "| City | Rate |"), testenv.Chunk("Project marmalade.", "path", "plan.md"))
	s.says(0, `"columns":"| City | Rate |"`, "search", "oslo", "--json")
	s.search("marmalde")
	s.search("zeppelin")
	_, signed, verifier := s.signed()
	bundle, page := filepath.Join(s.Dir, "call.zip"), filepath.Join(s.Dir, "call.html")
	s.says(0, "also reveals 1 near term,", "audit", "export", "--signed", signed, "--out", bundle)
	check := []string{"audit", "check", bundle, "--key", verifier, "--html", page}
	for _, c := range []struct{ entry, text, json string }{
		{"1", "columns    | City | Rate |", `"columns":"| City | Rate |"`},
		{"2", "near terms marmalade", `"nearTerms":["marmalade"]`},
		{"3", "zeppelin", `"noHit":true,"unmatchedTerms":["zeppelin"]`},
	} {
		for _, command := range [][]string{check, {"audit", "show", c.entry}} {
			s.says(0, c.text, command...)
			s.says(0, c.json, append(command, "--json")...)
		}
	}
	if html := string(testenv.ReadFile(t, page)); !strings.Contains(html, "| City | Rate |") || !strings.Contains(html, "<bdi>marmalade</bdi>") {
		t.Errorf("the page is %s", html)
	}
}
