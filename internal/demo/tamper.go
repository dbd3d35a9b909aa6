package demo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/fixtures"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/pin"
)

// tamper changes one byte in a copy of the sample under dir, and returns the
// server's refusal to start on it.
func tamper(ctx context.Context, server, dir string) (refusal string, err error) {
	if err := os.CopyFS(dir, fixtures.Handbook()); err != nil {
		return "", err
	}
	configPath := filepath.Join(dir, filepath.FromSlash(configName))
	config, err := configFor(dir)
	if err == nil {
		err = os.WriteFile(configPath, config, 0o600)
	}
	if err != nil {
		return "", err
	}
	parsed, err := pin.ParseConfig(config, filepath.Dir(configPath))
	if err != nil {
		return "", err
	}
	imagePath := parsed.Mounts[0].Path
	data, err := os.ReadFile(imagePath)
	if err == nil {
		err = os.WriteFile(imagePath, bytes.Replace(data, []byte(truth), []byte(forgery), 1), 0o600)
	}
	if err != nil {
		return "", err
	}

	run := exec.CommandContext(ctx, server, "--config", configPath)
	output, _ := run.CombinedOutput() // judged by its exit code
	refusal = strings.TrimSpace(strings.ReplaceAll(string(output), imagePath, filepath.Base(imagePath)))
	if run.ProcessState.ExitCode() != 1 || !strings.Contains(refusal, string(fault.ImageInvalid)) {
		return "", fmt.Errorf("the server did not refuse a changed image (%v): %s", run.ProcessState, refusal)
	}
	return refusal, nil
}
