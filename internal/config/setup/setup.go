// Package setup words each client's own way to register the server.
package setup

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
)

// A Server is what a client is to start. Its paths are absolute, as a client has
// its own PATH and working folder.
type Server struct {
	Name, Program, Config string
	// Packer is how the user starts knolo-pack.
	Packer string
	// Windows asks for commands for PowerShell, and not for a POSIX shell.
	Windows bool
}

// A Step registers the server with one client. It has a Command or a Link.
type Step struct {
	Client  string `json:"client"`
	Command string `json:"command,omitempty"`
	Link    string `json:"link,omitempty"`
	// Opens is the file that Command writes, for the user to open.
	Opens string `json:"opens,omitempty"`
}

// Steps returns a step for each client.
func (s Server) Steps() []Step {
	extension := s.name() + ".mcpb"
	return []Step{
		s.ClaudeCode(),
		{Client: "Codex", Command: s.commandLine("codex", "mcp", "add", s.name(), "--", s.Program, "--config", s.Config)},
		s.vsCode(),
		{Client: "Cursor", Link: "cursor://anysphere.cursor-deeplink/mcp/install?name=" + s.name() +
			"&config=" + url.QueryEscape(base64.StdEncoding.EncodeToString(s.entry("")))},
		{Client: "Claude Desktop", Command: s.commandLine(s.Packer, "mcpb", "--config", s.Config, "--file", extension), Opens: extension},
	}
}

// ClaudeCode names a scope, without which the server is registered for the current folder alone.
func (s Server) ClaudeCode() Step {
	return Step{Client: "Claude Code", Command: s.commandLine("claude", "mcp", "add", "--scope", "user", s.name(), "--", s.Program, "--config", s.Config)}
}

// vsCode gives a link on Windows, where code is a batch file that loses the quotes of JSON.
func (s Server) vsCode() Step {
	entry := string(s.entry(s.name()))
	if s.Windows {
		return Step{Client: "VS Code", Link: "vscode:mcp/install?" + strings.ReplaceAll(url.QueryEscape(entry), "+", "%20")}
	}
	return Step{Client: "VS Code", Command: s.commandLine("code", "--add-mcp", entry)}
}

func (s Server) entry(name string) []byte {
	data, _ := json.Marshal(struct { // strings always encode
		Name    string   `json:"name,omitempty"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}{name, s.Program, []string{"--config", s.Config}})
	return data
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// name has only what every client takes, and cannot be taken for an option.
func (s Server) name() string {
	if name := strings.Trim(notInName.ReplaceAllString(s.Name, "-"), "-"); name != "" {
		return name
	}
	return "knolo"
}

var (
	plainInShell      = regexp.MustCompile(`^[\w./:=@+-]+$`)
	plainInPowerShell = regexp.MustCompile(`^(--)?\w[\w./:\\-]*$`) // a bare -- would not reach a script
	// PowerShell ends a string at a typographic quote too.
	powerShellQuote = regexp.MustCompile("['‘’‚‛]")
)

func (s Server) commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case s.Windows && !plainInPowerShell.MatchString(word):
			word = "'" + powerShellQuote.ReplaceAllString(word, "$0$0") + "'"
			if i == 0 {
				word = "& " + word
			}
		case !s.Windows && !plainInShell.MatchString(word):
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
