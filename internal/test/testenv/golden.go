package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/release"
)

// lastReleased is the release.ReplyVersion of the latest release. Its answers
// are in users' journals, so its golden files are never written again.
const lastReleased = 3

// Golden compares lines that show how this build answers with testdata/NAME.golden.
// With KNOLO_UPDATE_GOLDEN set it writes that file, unless the version is released.
func Golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name+".golden")
	got = fmt.Sprintf("version %d\n%s", release.ReplyVersion, got)
	advice := "If that is meant, run KNOLO_UPDATE_GOLDEN=1 go test ./internal/... -run Golden"
	if release.ReplyVersion <= lastReleased {
		advice = "This version is released. If the change is meant, raise release.ReplyVersion"
	} else if os.Getenv("KNOLO_UPDATE_GOLDEN") != "" {
		WriteFile(t, file, []byte(got))
	}
	want := string(ReadFile(t, file))
	if got == want {
		return
	}
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	at := 0
	for gotLines[at] == wantLines[at] {
		at++
	}
	t.Errorf("%s differs from line %d on:\n got %s\nwant %s\n%s", file, at+1, gotLines[at], wantLines[at], advice)
}
