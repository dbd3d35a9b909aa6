// Package mcpserver serves the images that a config pins, as MCP tools over a
// pair of streams.
//
// [Open] verifies every mount, and [Server.Serve] then speaks line-framed
// JSON-RPC until its input ends. Each call goes through the checks of the pins,
// the agent and the policy, and is recorded before it is answered.
//
// The exported API keeps working in later releases.
package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/service"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// Options adjust a Server. The zero value is ready to use.
type Options struct {
	// Log receives messages for the operator, which may name host paths. It is
	// called from any goroutine, and must not block.
	Log func(message string)
}

// A Server holds verified mounts.
type Server struct {
	service      *service.Service
	log          func(string)
	tools        []*tools.Tool
	settings     tools.Settings // as at start, for the descriptions
	instructions string
	// holdings says what is mounted, for the clients that drop the instructions.
	holdings string
}

// Open reads a config and verifies each of its mounts. The text of an error
// starts with one of Knolo's codes. The agent, the audit folder and the list of
// tools are fixed here; the rest of the config is read again for each call.
func Open(configPath string, options Options) (*Server, error) {
	s := &Server{log: options.Log}
	if s.log == nil {
		s.log = func(string) {}
	}
	set, err := pin.Open(configPath)
	if err != nil {
		return nil, err
	}
	if s.service, err = service.New(set, service.ViaMCP, func(message string) { s.log("warning: " + message) }); err != nil {
		return nil, err
	}
	config, err := s.service.Start()
	if err != nil {
		return nil, err
	}
	for _, tool := range tools.All {
		if slices.ContainsFunc(config.Mounts, tool.OfferedBy) {
			s.tools = append(s.tools, tool)
		}
	}
	s.instructions, s.settings = instructions(config), service.SettingsOf(config)
	s.holdings = summary(config.OpenMounts(), maxHoldingsBytes)
	return s, nil
}

// Serve runs one session. It stops reading at the end of in or once ctx is
// done, answers the calls that it has accepted, and returns nil. It returns an
// error only if a stream fails. It closes neither stream.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	identity := &mcp.Implementation{Name: "knolo", Title: "Knolo", Version: release.Version()}
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	sdk := mcp.NewServer(identity, &mcp.ServerOptions{
		Instructions: s.instructions, Capabilities: capabilities,
		// What is listed names one agent's mounts.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	conn := newConnection(out)
	for _, tool := range s.tools {
		sdk.AddTool(s.describe(tool.Under(s.settings)), s.handler(tool, conn))
	}
	sdk.AddReceivingMiddleware(s.recoverPanics,
		repeatInitialize(mcp.InitializeResult{ServerInfo: identity, Capabilities: capabilities, Instructions: s.instructions}))

	session, err := sdk.Connect(context.WithoutCancel(ctx), conn, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { conn.inbox.end(nil) })()
	go conn.receive(in)
	return session.Wait()
}

func (s *Server) describe(tool *tools.Tool) *mcp.Tool {
	described := &mcp.Tool{
		Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.Input,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
	if output := tool.Output(); output != nil {
		described.OutputSchema = output
	}
	if tool.Name == "knolo_search" {
		described.Description = s.holdings + " " + tool.Description
	}
	return described
}

func (s *Server) handler(tool *tools.Tool, conn *connection) mcp.ToolHandler {
	decode := newDecoder(tool)
	return func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		request, err := decode(call.Params.Arguments)
		if err != nil {
			return s.refusal(err), nil
		}
		held := conn.inbox.running(call.ID)
		if held.batch.full() {
			return s.refusal(errBatchFull), nil
		}
		client := clientOf(call, held.client)
		answer, err := s.service.Call(ctx, service.Client{Name: client.Name, Version: client.Version, IDs: idsOf(call.Params.Meta)}, request)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			return s.refusal(err), nil
		}
		if view, isPicture := answer.Result.(*tools.ViewResult); isPicture {
			// Beside structured content, Codex drops a picture.
			picture := &mcp.ImageContent{Data: view.PNG, MIMEType: view.MIMEType}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: view.Caption()}, picture}}, nil
		}
		held.answer = answer.JSON // see encodeAnswer
		return &mcp.CallToolResult{}, nil
	}
}

var errBatchFull = fault.New(fault.QueryInvalid, "the replies of this batch have passed %d MiB, so this call was not run; send it again", maxBatchBytes>>20)

// clientOf returns who made a call. Where requests stand alone, that is whoever
// the request names, never an earlier one. Otherwise it is who last initialized.
func clientOf(call *mcp.CallToolRequest, initialized mcp.Implementation) (client mcp.Implementation) {
	meta := call.Params.Meta
	if meta[mcp.MetaKeyClientInfo] == nil && meta[mcp.MetaKeyProtocolVersion] == nil {
		return initialized
	}
	_ = json.Unmarshal(tools.Encode(meta[mcp.MetaKeyClientInfo]), &client) // a malformed one names nobody
	return client
}

// idsOf returns the ids by which a client's own logs know a call, such as Claude
// Code's claudecode/toolUseId and Codex's callId. Nothing else of _meta is kept.
func idsOf(meta mcp.Meta) map[string]string {
	ids := map[string]string{}
	for key, value := range meta {
		if id, _ := value.(string); id != "" && strings.HasSuffix(strings.ToLower(key), "id") {
			ids[key] = id
		}
	}
	return ids
}

// refusal gives the agent its wording of an error. What the operator must mend goes to the log.
func (s *Server) refusal(err error) *mcp.CallToolResult {
	f := fault.From(err)
	if f.Unwrap() != nil && f.Code != fault.AccessDenied {
		s.log(f.Error())
	}
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: f.ForAgent()}}}
}

func (s *Server) recoverPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.log(fmt.Sprintf("internal error in %s: %v", method, cause))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error; tell the operator"}
			}
		}()
		return next(ctx, method, request)
	}
}

// firstStateless is the first protocol version that has no initialize.
const firstStateless = "2026-07-28"

// repeatInitialize answers an initialize that follows another, or a
// server/discover. Clients send those, and the SDK refuses them.
func repeatInitialize(hello mcp.InitializeResult) mcp.Middleware {
	versions := slices.DeleteFunc(mcp.SupportedProtocolVersions(), func(v string) bool { return v >= firstStateless })
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			again, ok := request.(*mcp.ServerRequest[*mcp.InitializeParams])
			if !ok || again.Params == nil || again.Session.InitializeParams() == nil {
				return next(ctx, method, request)
			}
			result := hello
			if result.ProtocolVersion = again.Params.ProtocolVersion; !slices.Contains(versions, result.ProtocolVersion) {
				result.ProtocolVersion = slices.Max(versions)
			}
			return &result, nil
		}
	}
}
