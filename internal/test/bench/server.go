package main

import (
	"bufio"
	"bytes"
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

// A session is what one run of the server took.
type session struct {
	start    time.Duration // from its launch to its reply to initialize
	searches timings       // the first of which builds the index
	peak     int64         // bytes of memory, or 0 where the system does not say
}

// A question is the arguments of one search.
type question struct {
	Query        string   `json:"query"`
	Alternatives []string `json:"alternatives,omitempty"`
}

// serve starts the server, and sends it the questions one at a time.
func (s *site) serve(questions []question) (result session, err error) {
	server := exec.Command(s.binary, "--config", s.config)
	server.Stderr = os.Stderr
	requests, err := server.StdinPipe()
	if err != nil {
		return result, err
	}
	output, err := server.StdoutPipe()
	if err != nil {
		return result, err
	}
	replies := bufio.NewReaderSize(output, 1<<20)
	begun := time.Now()
	if err := server.Start(); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, requests.Close(), server.Wait()) }()
	if err := ask(requests, replies, initialize, `"serverInfo"`); err != nil {
		return result, err
	}
	result.start = time.Since(begun)
	for _, q := range questions {
		arguments, _ := json.Marshal(q)
		request := fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"knolo_search","arguments":%s}}`+"\n", arguments)
		begun = time.Now()
		if err := ask(requests, replies, request, `"receiptId"`); err != nil {
			return result, err
		}
		result.searches = append(result.searches, time.Since(begun))
	}
	result.peak = peakMemory(server.Process.Pid)
	return result, nil
}

// ask sends a request, and waits for a reply that must hold want.
func ask(requests io.Writer, replies *bufio.Reader, request, want string) error {
	if _, err := io.WriteString(requests, request); err != nil {
		return err
	}
	line, err := replies.ReadSlice('\n')
	if err == nil && !bytes.Contains(line, []byte(want)) {
		err = fmt.Errorf("%s got the reply %s", request, line)
	}
	return err
}

func peakMemory(pid int) (size int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	_, _ = fmt.Sscan(string(rest), &size)
	return size << 10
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
