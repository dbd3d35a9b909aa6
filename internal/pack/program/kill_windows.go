package program

import (
	"os/exec"
	"strconv"
)

// killAsTree matters for soffice, which is a launcher: its child does the work.
func killAsTree(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}
