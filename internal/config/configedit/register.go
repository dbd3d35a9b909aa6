package configedit

import (
	"regexp"
	"runtime"
	"strings"
)

// Registration returns the command line that points a client at a config. Both
// paths must be absolute, as a client has its own PATH and working folder.
func Registration(name, server, config string) string {
	// Claude Code takes no dots in a server's name, and without a scope it
	// registers the server for the current folder alone.
	return commandLine("claude", "mcp", "add", "--scope", "user", strings.ReplaceAll(name, ".", "-"), "--", server, "--config", config)
}

var plainWord = regexp.MustCompile(`^[\w./:=@+-]+$`)

// commandLine quotes words for the system's usual shell.
func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case plainWord.MatchString(word):
			quoted[i] = word
		case runtime.GOOS == "windows":
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
