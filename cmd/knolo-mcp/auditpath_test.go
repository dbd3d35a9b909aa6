package main_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAPathThatMatchesNoEntryIsWarnedOf(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	for _, command := range [][]string{{"audit", "list"}, {"audit", "report", "--out", filepath.Join(s.Dir, "report.html")}} {
		for path, want := range map[string]string{
			"0.md": `the trail has "people/0.md"`, "/srv/docs/people/0.md": `the trail has "people/0.md"`, "other.md": "matches no entry",
		} {
			if got := s.run(0, append(command, "--path", path)...).Stderr; !strings.Contains(got, want) {
				t.Errorf("%s --path %s warns %q", command[1], path, got)
			}
		}
		if got := s.run(0, append(command, "--path", "people", "--agent", "nobody")...).Stderr; strings.Contains(got, "matches no entry") {
			t.Errorf("%s blames a recorded path: %s", command[1], got)
		}
	}
}
