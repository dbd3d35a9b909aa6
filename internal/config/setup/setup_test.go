package setup_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/config/setup"
)

var awkward = setup.Server{
	Name: "-hand.book", Packer: "knolo-pack",
	Program: "/opt/it's here/$HOME `id`/knolo-mcp", Config: `/srv/R&D "ü" ~?>>>/*.json`,
}

func step(t *testing.T, server setup.Server, client string) setup.Step {
	t.Helper()
	steps := server.Steps()
	i := slices.IndexFunc(steps, func(s setup.Step) bool { return s.Client == client })
	if i < 0 {
		t.Fatalf("there is no step for %s", client)
	}
	return steps[i]
}

func checkEntry(t *testing.T, server setup.Server, data string) {
	t.Helper()
	var entry struct {
		Command string
		Args    []string
	}
	if err := json.Unmarshal([]byte(data), &entry); err != nil || entry.Command != server.Program || !slices.Equal(entry.Args, []string{"--config", server.Config}) {
		t.Errorf("the entry is %s (%v)", data, err)
	}
}

func TestAShellReadsThePathsBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no POSIX shell")
	}
	words := func(client string) []string {
		output, err := exec.Command("sh", "-c", `printf '%s\n' `+step(t, awkward, client).Command).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	}
	for client, want := range map[string][]string{
		"Claude Code":    {"claude", "mcp", "add", "--scope", "user", "hand-book", "--", awkward.Program, "--config", awkward.Config},
		"Codex":          {"codex", "mcp", "add", "hand-book", "--", awkward.Program, "--config", awkward.Config},
		"Claude Desktop": {"knolo-pack", "mcpb", "--config", awkward.Config, "--file", "hand-book.mcpb"},
	} {
		if got := words(client); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", client, got)
		}
	}
	checkEntry(t, awkward, words("VS Code")[2])
}

func TestCursorsLinkHoldsTheEntry(t *testing.T) {
	link, err := url.Parse(step(t, awkward, "Cursor").Link)
	if err != nil {
		t.Fatal(err)
	}
	entry, err := base64.StdEncoding.DecodeString(link.Query().Get("config"))
	if err != nil {
		t.Fatal(err)
	}
	checkEntry(t, awkward, string(entry))
}

func TestWindows(t *testing.T) {
	server := setup.Server{Name: "kb", Windows: true, Program: `C:\Tools\knolo-mcp.exe`, Packer: `C:\My Tools\knolo-pack.exe`, Config: `C:\O’Neil's $x+y\kb.json`}
	for client, want := range map[string]string{
		"Codex":          `codex mcp add kb '--' C:\Tools\knolo-mcp.exe --config 'C:\O’’Neil''s $x+y\kb.json'`,
		"Claude Desktop": `& 'C:\My Tools\knolo-pack.exe' mcpb --config 'C:\O’’Neil''s $x+y\kb.json' --file kb.mcpb`,
	} {
		if got := step(t, server, client).Command; got != want {
			t.Errorf("%s: got %s", client, got)
		}
	}
	entry, err := url.PathUnescape(strings.TrimPrefix(step(t, server, "VS Code").Link, "vscode:mcp/install?"))
	if err != nil {
		t.Fatal(err)
	}
	checkEntry(t, server, entry)
}
