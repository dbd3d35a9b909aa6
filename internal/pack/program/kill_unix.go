//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// killAsTree matters for soffice, which is a launcher: its child does the work.
func killAsTree(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
