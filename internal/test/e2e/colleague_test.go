package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/config/setup"
	"github.com/knolomcp/knolo-mcp/internal/pack/mcpb"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// siteWithHR has the ferry's documents, a mount for another agent, and one whose policy denies all.
func siteWithHR(t *testing.T) *testenv.Site {
	site, docs := ferrySite(t, testenv.AllowAll)
	docs.Agents = append(docs.Agents, "hr-bot")
	site.Mount("hr", testenv.AllowAll, tile("pay.md", "The top band is 91000.\n")...).Agents = []string{"hr-bot"}
	site.Mount("sealed", testenv.DenyAll, tile("bonus.md", "The bonus is 91000.\n")...)
	return site
}

func runMCPB(t *testing.T, args ...string) (output string, err error) {
	testenv.Binary(t, "knolo-mcp") // beside the packer
	printed, err := exec.CommandContext(t.Context(), testenv.Binary(t, "knolo-pack"), append([]string{"mcpb"}, args...)...).CombinedOutput()
	return string(printed), err
}

// unpackExtension does as Claude Desktop is reported to: no file can be executed.
func unpackExtension(t *testing.T, file, dir string) map[string][]byte {
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close() //nolint:errcheck // only read
	files := map[string][]byte{}
	for _, member := range archive.File {
		path := filepath.Join(dir, member.Name)
		if files[member.Name], err = fs.ReadFile(archive, member.Name); err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, path, files[member.Name])
	}
	return files
}

func TestExtension(t *testing.T) {
	t.Parallel()
	site := siteWithHR(t)
	file, unpacked, home := filepath.Join(t.TempDir(), "Ferry docs.mcpb"), filepath.Join(t.TempDir(), "it's $here"), t.TempDir()
	output, err := runMCPB(t, "--config", site.Config, "--file", file, "--json")
	if err != nil {
		t.Fatal(err, output)
	}
	if summary := testenv.Decode[mcpb.Summary](t, output); !slices.Equal(summary.Mounts, []string{"docs"}) || !slices.Equal(summary.LeftOut, []string{"hr", "sealed"}) {
		t.Errorf("the summary is %+v", summary)
	}
	site.Settings["agentId"] = "hr-bot"
	site.Save()
	if output, err := runMCPB(t, "--config", site.Config, "--file", file); err == nil || !strings.Contains(output, "an extension without hr,") {
		t.Errorf("HR's extension replaces everyone's: %s", output)
	}
	files := unpackExtension(t, file, unpacked)
	for name, data := range files {
		for _, private := range []string{"is 91000", "hr-bot", site.Dir} {
			if !strings.HasPrefix(name, "server/") && bytes.Contains(data, []byte(private)) {
				t.Errorf("%s holds %q", name, private)
			}
		}
	}

	type launch struct {
		Command string
		Args    []string
	}
	manifest := testenv.Decode[struct {
		Compatibility struct{ Platforms []string }
		Server        struct {
			Config launch `json:"mcp_config"`
		}
	}](t, string(files["manifest.json"]))
	if len(manifest.Compatibility.Platforms) != 1 {
		t.Errorf("one server is declared for %q", manifest.Compatibility.Platforms)
	}
	words := append([]string{manifest.Server.Config.Command}, manifest.Server.Config.Args...)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "${__dirname}", unpacked)
	}
	server := exec.CommandContext(t.Context(), words[0], words[1:]...)
	server.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home)
	server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"knolo_search","arguments":{"query":"fog"}}}
`)
	if replies, err := server.CombinedOutput(); err != nil || !strings.Contains(string(replies), "four knots") {
		t.Fatalf("%v: %s", err, replies)
	}
	if exit := testenv.Run(t, "", "audit", "verify", "--audit-dir", filepath.Join(home, ".local/state/knolo-extensions/Ferry-docs")); exit.Code != 0 {
		t.Errorf("the trail is not in the colleague's home: %+v", exit)
	}
}

func TestExtensionRefusals(t *testing.T) {
	t.Parallel()
	sound, changed := siteWithHR(t), siteWithHR(t)
	testenv.WriteFile(t, changed.Mounts[0].Path, []byte("other bytes"))
	closed, _ := ferrySite(t, testenv.DenyAll)
	impostor, damaged := t.TempDir(), t.TempDir()
	testenv.WriteFile(t, filepath.Join(impostor, "knolo-mcp"), []byte("#!/bin/sh\n"))
	testenv.WriteFile(t, filepath.Join(damaged, "knolo-mcp-v1-linux-amd64.tar.gz"), []byte("cut short"))
	for want, args := range map[string][]string{
		"IMAGE_INVALID":            {"--config", changed.Config},
		"may use no mount":         {"--config", closed.Config},
		"not a build of knolo-mcp": {"--config", sound.Config, "--binaries", impostor},
		"linux-amd64.tar.gz":       {"--config", sound.Config, "--binaries", damaged},
		"no release archive":       {"--config", sound.Config, "--binaries", t.TempDir()},
	} {
		dir := t.TempDir()
		output, err := runMCPB(t, append(args, "--file", filepath.Join(dir, "x.mcpb"))...)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(output, want) || len(left) > 0 {
			t.Errorf("want %q and no file, got %v, %q and %v", want, err, output, left)
		}
	}
}

func TestSetup(t *testing.T) {
	t.Parallel()
	site := siteWithHR(t)
	var printed struct{ Steps []setup.Step }
	exit := testenv.Run(t, "", "setup", "--config", site.Config, "--json")
	if err := json.Unmarshal([]byte(exit.Stdout), &printed); err != nil || len(printed.Steps) != 5 {
		t.Fatalf("%v: %+v", err, exit)
	}
	if command := printed.Steps[0].Command; runtime.GOOS == "linux" && !strings.HasSuffix(command, " docs -- "+testenv.Binary(t, "knolo-mcp")+" --config "+site.Config) {
		t.Errorf("Claude Code is to run %s", command)
	}
	site.Settings["agentId"] = "hr-bot"
	site.Save()
	if exit := testenv.Run(t, "", "setup", "--config", site.Config); !strings.Contains(exit.Stdout, "--file docs-hr-bot.mcpb") {
		t.Errorf("HR's server has the name of everyone's: %+v", exit)
	}
	testenv.WriteFile(t, site.Mounts[0].Path, []byte("other bytes"))
	if exit := testenv.Run(t, "", "setup", "--config", site.Config); exit.Code != 1 || exit.Stdout != "" || !strings.Contains(exit.Stderr, "IMAGE_INVALID") {
		t.Errorf("with a broken pin: %+v", exit)
	}
}
