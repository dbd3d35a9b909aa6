package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/pin"
)

const (
	module     = "github.com/knolomcp/knolo-mcp"
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"0"}}}` + "\n"
)

// A site is the built server with a config that mounts the corpus.
type site struct{ binary, config, image string }

func newSite(dir string, c *corpus) (*site, error) {
	s := &site{filepath.Join(dir, "knolo-mcp.exe"), filepath.Join(dir, "config.json"), filepath.Join(dir, "go.knolo")}
	// From its own module, so that Bleve's requirements move none of its versions.
	root, err := goCommand("list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return nil, err
	}
	if _, err := goCommand("build", "-C", root, "-o", s.binary, "./cmd/knolo-mcp"); err != nil {
		return nil, err
	}
	mount := pin.Mount{
		ID: "go", Path: s.image, SHA256: image.Digest(sha256.Sum256(c.file)).Hex(), StateRoot: c.img.StateRoot(),
		PolicyPath: filepath.Join(dir, "policy.json"), Agents: []string{"mcp"}, Principal: "reader",
	}
	config, err := json.Marshal(struct {
		AuditDir string      `json:"auditDir"`
		Mounts   []pin.Mount `json:"mounts"`
	}{filepath.Join(dir, "audit"), []pin.Mount{mount}})
	if err != nil {
		return nil, err
	}
	return s, errors.Join(
		os.WriteFile(s.image, c.file, 0o600),
		os.WriteFile(mount.PolicyPath, []byte(allowAll), 0o600),
		os.WriteFile(s.config, config, 0o600))
}

// start times the server from its launch to its reply to initialize.
func (s *site) start() (time.Duration, error) {
	server := exec.Command(s.binary, "--config", s.config)
	server.Stderr = os.Stderr
	requests, err := server.StdinPipe()
	if err != nil {
		return 0, err
	}
	replies, err := server.StdoutPipe()
	if err != nil {
		return 0, err
	}
	begun := time.Now()
	if err := server.Start(); err != nil {
		return 0, err
	}
	err = handshake(requests, replies)
	elapsed := time.Since(begun)
	return elapsed, errors.Join(err, requests.Close(), server.Wait())
}

func handshake(requests io.Writer, replies io.Reader) error {
	if _, err := io.WriteString(requests, initialize); err != nil {
		return err
	}
	line, err := bufio.NewReader(replies).ReadBytes('\n')
	if err != nil {
		return fmt.Errorf("no reply to initialize: %w", err)
	}
	var reply struct{ Result json.RawMessage }
	if json.Unmarshal(line, &reply) != nil || reply.Result == nil {
		return fmt.Errorf("initialize failed: %s", line)
	}
	return nil
}

// hash times one read and SHA-256 of the image: the least that a start must do.
func (s *site) hash() (time.Duration, error) {
	begun := time.Now()
	file, err := os.Open(s.image)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(sha256.New(), file)
	return time.Since(begun), errors.Join(err, file.Close())
}
