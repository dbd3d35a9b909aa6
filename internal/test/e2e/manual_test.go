package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func fenced(page []byte, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

// runPage runs a page's shell blocks in order, as a new user would: with an
// empty home folder, but with Go's caches kept.
func runPage(t *testing.T, page, dir, bin string) string {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands are for bash")
	}
	script := strings.Join(fenced(testenv.ReadFile(t, filepath.Join(testenv.Root(), page)), "sh"), "")
	if script == "" {
		t.Fatalf("%s has no commands", page)
	}
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	if err != nil {
		t.Fatal(err)
	}
	kept := strings.Split(string(goEnv), "\n")

	// This test is part of go test ./..., which cannot run itself.
	shell := exec.Command("bash", "-ec", strings.ReplaceAll(script, "go test ./...\n", ""))
	shell.Dir = dir
	shell.Env = append(os.Environ(), "HOME="+t.TempDir(), "XDG_CACHE_HOME=", "XDG_CONFIG_HOME="+t.TempDir(), "KNOLO_MCP_CONFIG=", "GOBIN="+bin,
		"GOCACHE="+kept[0], "GOMODCACHE="+kept[1], "GOENV="+kept[2], "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	printed, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", page, err, printed)
	}
	return string(printed)
}

func TestTheREADMEWorksAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Binary(t, "knolo-mcp") // so that a change to any source runs this again
	output := runPage(t, "README.md", testenv.Root(), t.TempDir())
	varying := regexp.MustCompile(`qr_[0-9a-f]{24}|\S*/knolo-mcp/demo`)
	shown := fenced(testenv.ReadFile(t, filepath.Join(testenv.Root(), "README.md")), "text")[0]
	if !strings.Contains(varying.ReplaceAllString(output, "…"), varying.ReplaceAllString(shown, "…")) {
		t.Errorf("the README does not show what the demo prints:\n%s", output)
	}
	if !strings.Contains(output, "1. handbook: ") || !strings.Contains(output, "what if the disk is full") {
		t.Errorf("the search or its record is missing:\n%s", output)
	}
}

func TestTheManualWorksAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Binary(t, "knolo-pack")
	bin := filepath.Dir(testenv.Binary(t, "knolo-mcp"))
	for _, page := range []string{"commands.md", "config.md", "ci.md", "team.md", "sql.md"} {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "docs"), os.DirFS(filepath.Join(testenv.Root(), "docs"))); err != nil {
			t.Fatal(err)
		}
		runPage(t, "docs/"+page, dir, bin)
	}
}

func TestTheManualsLinksHold(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	readme := filepath.Join(testenv.Root(), "README.md")
	for _, page := range append(pages, readme) {
		if page != readme && !strings.Contains(string(testenv.ReadFile(t, readme)), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, link := range regexp.MustCompile(`\]\(([a-z/-]+\.md)(?:#([a-z_-]+))?\)`).FindAllStringSubmatch(string(testenv.ReadFile(t, page)), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), link[1]))
			headings := strings.NewReplacer(",", "", "'", "", " ", "-").Replace(strings.ToLower(string(target)))
			if err != nil || link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}
