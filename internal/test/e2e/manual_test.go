package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// A manualPage is the README or one of docs, by its path from the repository's root.
type manualPage struct{ path, text string }

type fencedBlock struct{ language, text string }

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")

func readPage(t *testing.T, path string) manualPage {
	t.Helper()
	return manualPage{path, string(testenv.ReadFile(t, filepath.Join(testenv.Root(), path)))}
}

// manual returns the README, and then the other pages.
func manual(t *testing.T) []manualPage {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	all := []manualPage{readPage(t, "README.md")}
	for _, file := range files {
		all = append(all, readPage(t, "docs/"+filepath.Base(file)))
	}
	return all
}

func (p manualPage) blocks() (blocks []fencedBlock) {
	for _, match := range fence.FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, fencedBlock{match[1], match[2]})
	}
	return blocks
}

func (p manualPage) fenced(language string) (texts []string) {
	for _, b := range p.blocks() {
		if b.language == language {
			texts = append(texts, b.text)
		}
	}
	return texts
}

// runScript runs commands in the checkout as a new user would: with an empty
// home folder, but with Go's caches kept.
func runScript(t *testing.T, script, bin string) string {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands are for bash")
	}
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	if err != nil {
		t.Fatal(err)
	}
	kept := strings.Split(string(goEnv), "\n")

	// These tests are part of go test ./..., which cannot run itself.
	shell := exec.Command("bash", "-ec", strings.ReplaceAll(script, "go test ./...\n", ""))
	shell.Dir = testenv.Root()
	shell.Env = append(os.Environ(), "HOME="+t.TempDir(), "XDG_CACHE_HOME=", "XDG_CONFIG_HOME="+t.TempDir(), "KNOLO_MCP_CONFIG=", "GOBIN="+bin,
		"GOCACHE="+kept[0], "GOMODCACHE="+kept[1], "GOENV="+kept[2], "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	printed, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return string(printed)
}

// runOnSample runs commands after the README's last block, which sets up the sample for every page.
func runOnSample(t *testing.T, script string) string {
	t.Helper()
	testenv.Binary(t, "knolo-pack")
	readme := readPage(t, "README.md").fenced("sh")
	return runScript(t, readme[len(readme)-1]+script, filepath.Dir(testenv.Binary(t, "knolo-mcp")))
}

func needPrograms(t *testing.T) {
	t.Helper()
	tesseract, err := ocr.New("eng")
	if err != nil {
		t.Fatal(err)
	}
	_, err = tesseract.Release(t.Context())
	programtest.Need(t, err)
	_, err = soffice.New().Release(t.Context())
	programtest.Need(t, err)
}

func wantPrinted(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("the commands do not print %q:\n%s", text, output)
		}
	}
}

func TestTheREADMEWorksAsWritten(t *testing.T) {
	t.Parallel()
	testenv.Binary(t, "knolo-mcp") // so that a change to any source runs this again
	output := runScript(t, strings.Join(readPage(t, "README.md").fenced("sh"), ""), t.TempDir())
	wantPrinted(t, output, "ok: the bundle proves", "1. handbook: ", "what if the disk is full", "codex mcp add handbook")
}

func TestTheManualWorksAsWritten(t *testing.T) {
	t.Parallel()
	printed := map[string][]string{
		"docs/team.md":  {"Engineers are in band 4.", "| Parking costs 40 a month."},
		"docs/audit.md": {"| You can carry over up to 5 unused days", "acknowledged: entry 1 is missing"},
		"docs/tools.md": {"8416.55"},
		"docs/knolo.md": append(readPage(t, "docs/knolo.md").fenced("text"), "Bikes ride free on the ferry.", "VERIFIED"),
	}
	needsPrograms := regexp.MustCompile("--ocr|--libreoffice").MatchString
	for _, p := range manual(t)[1:] {
		if plain := slices.DeleteFunc(p.fenced("sh"), needsPrograms); len(plain) > 0 {
			t.Run(p.path, func(t *testing.T) {
				t.Parallel()
				wantPrinted(t, runOnSample(t, strings.Join(plain, "")), printed[p.path]...)
			})
		}
		// These run apart, so that the rest of their page runs where the programs are missing.
		for _, script := range p.fenced("sh") {
			if needsPrograms(script) {
				t.Run(p.path+" with programs", func(t *testing.T) {
					t.Parallel()
					needPrograms(t)
					runOnSample(t, script)
				})
			}
		}
	}
}

func TestNoCommandOfTheManualGoesUnrun(t *testing.T) {
	command := regexp.MustCompile(`(?m)\bknolo-(?:mcp|pack)(?: [^\n)#]*[^\n)# ]|$)`)
	var run []string
	for _, p := range manual(t) {
		run = append(run, command.FindAllString(strings.Join(p.fenced("sh"), ""), -1)...)
	}
	for _, p := range manual(t) {
		for _, b := range p.blocks() {
			// TestTheManualsCopyIsSignableWhileServersWrite, in cmd/knolo-mcp, runs this one.
			signsACopy := p.path == "docs/audit.md" && strings.HasPrefix(b.text, "#!/bin/sh\ntrail=")
			for _, line := range command.FindAllString(b.text, -1) {
				if !signsACopy && !slices.Contains(run, line) {
					t.Errorf("%s: no test runs %q; put it in an sh block", p.path, line)
				}
			}
		}
		// A sentence may name a command, but its flags and arguments belong in a block.
		for _, span := range regexp.MustCompile("`(knolo-(?:mcp|pack) [^`]*)`").FindAllStringSubmatch(fence.ReplaceAllString(p.text, ""), -1) {
			if !slices.ContainsFunc(run, func(line string) bool { return strings.HasPrefix(line+" ", span[1]+" ") }) {
				t.Errorf("%s: no command that is run starts with %q", p.path, span[1])
			}
		}
	}
}

func TestTheManualsLinksHold(t *testing.T) {
	all := manual(t)
	for _, p := range all {
		if p != all[0] && !strings.Contains(all[0].text, "("+p.path+")") {
			t.Errorf("the README does not list %s", p.path)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(p.text, -1) {
			target, err := []byte(p.text), error(nil)
			if link[1] != "" {
				target, err = os.ReadFile(filepath.Join(testenv.Root(), filepath.Dir(p.path), link[1]))
			}
			headings := strings.NewReplacer(",", "", "'", "", " ", "-").Replace(strings.ToLower(string(target)))
			lacksHeading := link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n")
			if err != nil || lacksHeading {
				t.Errorf("%s: the link %s leads nowhere", p.path, link[0])
			}
		}
	}
}
