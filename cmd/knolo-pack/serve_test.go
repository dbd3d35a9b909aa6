package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/pin"
)

// A site is a folder of documents and the place that it is packed to.
type site struct{ binary, docs, out, audit string }

func newSite(t *testing.T) site {
	return site{testenv.Binary(t, "knolo-pack"), t.TempDir(), t.TempDir(), t.TempDir()}
}

func (s site) config() string { return filepath.Join(s.out, "knolo-mcp.json") }

func (s site) command(args ...string) *exec.Cmd {
	return exec.Command(s.binary, append([]string{s.docs, "--out", s.out, "--id", "kb", "--audit-dir", s.audit}, args...)...)
}

func (s site) pack(args ...string) error {
	if output, err := s.command(args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (s site) setEdition(n int) error {
	return os.WriteFile(filepath.Join(s.docs, "a.md"), fmt.Appendf(nil, "Edition %d", n), 0o600)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type hit struct{ Path, Locator, Excerpt string }

func search(c *testenv.Client, query string) []hit {
	return testenv.Result[struct{ Hits []hit }](c, "knolo_search", testenv.Args{"query": query}).Hits
}

func TestServerFollowsRepacksWithNoFailedCall(t *testing.T) {
	const editions = 8
	s := newSite(t)
	must(t, errors.Join(s.setEdition(0), s.pack()))
	policies := []string{filepath.Join(t.TempDir(), "a.json"), filepath.Join(t.TempDir(), "b.json")}
	testenv.WriteFile(t, policies[0], []byte(testenv.AllowAll))
	testenv.WriteFile(t, policies[1], []byte(testenv.QueryOnly))
	client := testenv.Connect(t, s.config())

	done := make(chan error, 1)
	go func() {
		var err error
		for n := 1; n <= editions && err == nil; n++ {
			err = errors.Join(s.setEdition(n), s.pack("--policy", policies[n%2]))
		}
		done <- err
	}()
	last := ""
	for packing := true; packing; {
		packing = len(done) == 0
		hits := search(client, "edition")
		if len(hits) != 1 || hits[0].Excerpt < last {
			t.Fatalf("got %v after %q", hits, last)
		}
		last = hits[0].Excerpt
	}
	must(t, <-done)
	if last != fmt.Sprint("Edition ", editions) {
		t.Errorf("the server ended at %q", last)
	}
}

// Each run is killed as the folder reaches a further stage: with the image half
// written, with the image in place, and with the policy too.
func TestKilledRunLeavesAPinServing(t *testing.T) {
	s := newSite(t)
	testenv.WriteFile(t, filepath.Join(s.docs, "bulk.txt"), []byte(strings.Repeat("Filler.\n", 500_000)))
	must(t, errors.Join(s.setEdition(0), s.pack()))
	for stage, pattern := range []string{".knolo.tmp", "*.knolo", "*.policy.json"} {
		count := func() int {
			files, _ := filepath.Glob(filepath.Join(s.out, pattern))
			return len(files)
		}
		before, run, ended := count(), s.command(), make(chan error, 1)
		must(t, errors.Join(s.setEdition(stage+1), run.Start()))
		go func() { ended <- run.Wait() }()
		for count() == before && len(ended) == 0 { //nolint:revive // polls
		}
		_ = run.Process.Kill() // it may have won the race
		t.Logf("at %s: %v", pattern, <-ended)

		set, err := pin.Open(s.config())
		must(t, err)
		snapshot, err := set.Snapshot()
		must(t, err)
		_, err = snapshot.Load("kb")
		must(t, err)
	}
	must(t, errors.Join(s.pack(), s.pack("--check")))
	if _, err := os.Stat(filepath.Join(s.out, ".knolo.tmp")); err == nil {
		t.Error("a killed run's file outlived the next run")
	}
}

// The questions and their answers are model-labelled.
func TestPlaybookAnswers(t *testing.T) {
	s := newSite(t)
	s.docs = testenv.Shared(t, "corpora/playbook")
	must(t, s.pack())
	client := testenv.Connect(t, s.config())
	for question, want := range map[string]string{
		"how big should a pull request be":            "code-reviews/pull-requests.md",
		"what is a definition of done":                "agile-development/team-agreements/definition-of-done.md",
		"how do I name a git branch":                  "source-control/naming-branches.md",
		"difference between logs, metrics and traces": "observability/log-vs-metric-vs-trace.md",
		"what is fault injection testing":             "automated-testing/fault-injection-testing/README.md",
		"which linter should I use for bash scripts":  "code-reviews/recipes/bash.md",
	} {
		found := false
		for _, h := range search(client, question) {
			found = found || h.Path == want
			at := document.ParseLocator(h.Locator)
			lines := strings.SplitAfter(string(testenv.ReadFile(t, filepath.Join(s.docs, h.Path))), "\n")
			if !strings.Contains(strings.Join(lines[at.First-1:at.Last], ""), h.Excerpt) {
				t.Errorf("%s, %s does not hold %q", h.Path, h.Locator, h.Excerpt)
			}
		}
		if !found {
			t.Errorf("%q: %s is not among the hits", question, want)
		}
	}
}
