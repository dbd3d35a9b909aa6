package testenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Client is the SDK's MCP client, connected to the built server over stdio.
type Client struct {
	*mcp.ClientSession
	t testing.TB
	// Server is the running process.
	Server *exec.Cmd
}

// Args are a tool's arguments.
type Args map[string]any

// Connect starts the server on a config. It stops when the test ends.
func Connect(t testing.TB, configPath string) *Client {
	t.Helper()
	server := exec.Command(Binary(t, "knolo-mcp"), "--config", configPath)
	server.Stderr = t.Output()
	client := mcp.NewClient(&mcp.Implementation{Name: "test-client", Version: "0"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() }) // the test may have ended the process
	return &Client{session, t, server}
}

// A Reply is the outcome of a tool call.
type Reply struct {
	// Code is empty on success.
	Code string
	// Text is the JSON result, or the error's text.
	Text string
}

// Call calls a tool, and checks the shape that all results have: one text
// block, and on success the same value as structured content.
func (c *Client) Call(tool string, args Args) Reply {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	if tool == "knolo_view" && !result.IsError {
		if _, isPicture := result.Content[1].(*mcp.ImageContent); !isPicture || result.StructuredContent != nil {
			c.t.Fatalf("%s gave %+v", tool, result)
		}
		return Reply{Text: result.Content[0].(*mcp.TextContent).Text}
	}
	if len(result.Content) != 1 {
		c.t.Fatalf("%s gave %d content blocks", tool, len(result.Content))
	}
	reply := Reply{Text: result.Content[0].(*mcp.TextContent).Text}
	var fromText any
	decoder := json.NewDecoder(strings.NewReader(reply.Text))
	decoder.UseNumber() // as the SDK does
	if result.IsError {
		reply.Code, _, _ = strings.Cut(reply.Text, ":")
	} else if err := decoder.Decode(&fromText); err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	if !reflect.DeepEqual(fromText, result.StructuredContent) {
		c.t.Fatalf("%s: text is %s, but structured content is %v", tool, reply.Text, result.StructuredContent)
	}
	return reply
}

// Result calls a tool that must succeed, and decodes its result.
func Result[T any](c *Client, tool string, args Args) T {
	c.t.Helper()
	reply := c.Call(tool, args)
	if reply.Code != "" {
		c.t.Fatalf("%s %v: %s", tool, args, reply.Text)
	}
	return Decode[T](c.t, reply.Text)
}

// Decode reads text that must be JSON.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return value
}

// An Exit is how a command ended.
type Exit struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the built knolo-mcp to its end, with the given standard input.
func Run(t testing.TB, stdin string, args ...string) Exit {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Binary(t, "knolo-mcp"), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return Exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}
