// Package demo takes a new user through the product in one command. Nothing in
// it is staged: it starts the real server, and reports what a client got back.
package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/fixtures"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/receipt"
)

const (
	mountID  = "handbook"
	question = "can I carry over unused annual leave?"
	truth    = "up to 5 unused days"
	forgery  = "up to 9 unused days"

	timeout = time.Minute
)

// A Tour is what the demo did and saw.
type Tour struct {
	Dir    string   `json:"dir"`
	Config string   `json:"config"`
	Tools  []string `json:"tools"`

	Query string `json:"query"`
	Hits  []Hit  `json:"hits"`
	// Read is the text of the first hit, from knolo_get.
	Read string `json:"read"`

	// Receipt is that of the search, read back from ReceiptPath and checked.
	Receipt     *receipt.Receipt `json:"receipt"`
	ReceiptPath string           `json:"receiptPath"`

	// Refusal is what the server said of an image with Truth changed to Forgery.
	Truth   string `json:"truth"`
	Forgery string `json:"forgery"`
	Refusal string `json:"refusal"`

	// Server is a path of the program that outlasts this run.
	Server   string `json:"server"`
	Register string `json:"register"`
}

// A Hit is the part of a search hit that the demo uses.
type Hit struct {
	Path      string `json:"path"`
	Locator   string `json:"locator"`
	Heading   string `json:"heading"`
	ObjectID  string `json:"objectId"`
	StateRoot string `json:"stateRoot"`
	ReceiptID string `json:"receiptId"`
}

// Run unpacks the sample into dir, or into the user's cache if dir is empty,
// and serves it with the knolo-mcp program at the path server.
func Run(ctx context.Context, server, dir string) (*Tour, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	t := &Tour{Query: question, Truth: truth, Forgery: forgery}
	var err error
	if t.Dir, err = unpack(dir); err != nil {
		return nil, err
	}
	if t.Server, err = lastingCopy(server, t.Dir); err != nil {
		return nil, err
	}
	t.Config = filepath.Join(t.Dir, filepath.FromSlash(configName))
	t.Register = configedit.Registration(mountID, t.Server, t.Config)
	if err := t.ask(ctx); err != nil {
		return nil, err
	}
	t.ReceiptPath = filepath.Join(t.Dir, auditName, t.Hits[0].ReceiptID+".json")
	if t.Receipt, err = receipt.ReadFile(t.ReceiptPath); err != nil {
		return nil, err
	}
	if t.Refusal, err = tamper(ctx, t.Server); err != nil {
		return nil, err
	}
	return t, nil
}

// ask searches and reads as an agent's client would.
func (t *Tour) ask(ctx context.Context) (err error) {
	var log bytes.Buffer
	server := exec.CommandContext(ctx, t.Server, "--config", t.Config)
	server.Stderr = &log
	client := mcp.NewClient(&mcp.Implementation{Name: "knolo-demo", Version: release.Version()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return fmt.Errorf("the server did not start: %w\n%s", err, &log)
	}
	defer func() {
		if err = errors.Join(err, session.Close()); err != nil {
			err = fmt.Errorf("%w\n%s", err, &log)
		}
	}()

	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		t.Tools = append(t.Tools, tool.Name)
	}
	found, err := call[struct{ Hits []Hit }](ctx, session, "knolo_search", map[string]any{"query": question, "limit": 2})
	if err != nil {
		return err
	}
	if t.Hits = found.Hits; len(t.Hits) == 0 {
		return errors.New("knolo_search found nothing in the sample")
	}
	read, err := call[struct{ Content string }](ctx, session, "knolo_get",
		map[string]any{"imageId": mountID, "objectId": t.Hits[0].ObjectID, "stateRoot": t.Hits[0].StateRoot})
	t.Read = read.Content
	return err
}

func call[T any](ctx context.Context, session *mcp.ClientSession, tool string, arguments map[string]any) (result T, err error) {
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return result, fmt.Errorf("%s: %w", tool, err)
	}
	var text string
	for _, content := range reply.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	if reply.IsError {
		return result, fmt.Errorf("%s: %s", tool, text)
	}
	err = json.Unmarshal([]byte(text), &result)
	return result, err
}

// tamper changes one byte in a scratch copy of the sample, and returns the
// server's refusal to start on it.
func tamper(ctx context.Context, server string) (refusal string, err error) {
	dir, err := os.MkdirTemp("", "knolo-demo-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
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
