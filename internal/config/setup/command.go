package setup

import "runtime"

// CommandLine quotes words for this system's shell.
func CommandLine(words ...string) string {
	return Server{Windows: runtime.GOOS == "windows"}.commandLine(words...)
}
