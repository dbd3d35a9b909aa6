package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// A batch's replies must all be held until the last is ready, so both their
// number and their bytes are bounded.
const (
	maxBatchSize  = 512
	maxBatchBytes = 32 << 20
)

// A connection is line-framed JSON-RPC for the SDK. The SDK's own ends the
// session at the first bad line; this one answers with an error and goes on.
type connection struct {
	inbox *inbox
	mu    sync.Mutex // guards out, and every batch
	out   io.Writer
	// client is who sent the latest initialize. Only receive uses it.
	client mcp.Implementation
}

// A batch gathers the replies to one line's messages, for protocol 2025-03-26.
type batch struct {
	pending int
	replies [][]byte
	bytes   atomic.Int64
}

// full reports whether a call of the batch, which may be nil, must not be run.
func (b *batch) full() bool { return b != nil && b.bytes.Load() > maxBatchBytes }

func newConnection(out io.Writer) *connection { return &connection{inbox: newInbox(), out: out} }

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.inbox.close(nil)
	return nil
}

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	request, err := c.inbox.next()
	if err != nil {
		return nil, err
	}
	return request, nil
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	var answered *call
	response, ok := message.(*jsonrpc.Response)
	if ok {
		answered = c.inbox.answering(response.ID)
	}
	if answered == nil {
		line, err := jsonrpc.EncodeMessage(message)
		c.send(line, nil)
		return err
	}
	defer c.inbox.finish(answered)
	line, err := answered.encode(response)
	c.send(line, answered.batch)
	return err
}

// encode returns the call's reply, or nil if it is to get none.
func (c *call) encode(response *jsonrpc.Response) ([]byte, error) {
	switch {
	case c.cancelled:
		return nil, nil
	case c.answer != nil && response.Error == nil:
		return encodeAnswer(response, c.answer)
	default:
		return jsonrpc.EncodeMessage(response)
	}
}

// send writes a reply, or adds it to its batch and writes that when complete.
// A nil reply stands for a message that gets none.
func (c *connection) send(reply []byte, within *batch) {
	if reply == nil && within == nil {
		return // without waiting for a write that the client is slow to take
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if within != nil {
		if reply != nil {
			within.replies = append(within.replies, reply)
			within.bytes.Add(int64(len(reply)))
		}
		if within.pending--; within.pending > 0 || len(within.replies) == 0 {
			return
		}
		reply = make([]byte, 0, int(within.bytes.Load())+len(within.replies)+len("]\n"))
		for _, part := range within.replies {
			reply = append(append(reply, ','), part...)
		}
		reply[0] = '['
		reply = append(reply, ']')
	}
	if _, err := c.out.Write(append(reply, '\n')); err != nil {
		c.inbox.close(fmt.Errorf("cannot write to the client: %w", err))
	}
}

// receive feeds the inbox until the input ends.
func (c *connection) receive(in io.Reader) {
	lines := bufio.NewReaderSize(in, 64<<10)
	for c.inbox.awaitRoom() {
		switch line, err := readLine(lines); {
		case errors.Is(err, errLineTooLong):
			c.send(errorReply(nil, jsonrpc.CodeInvalidRequest, err.Error()), nil)
		case errors.Is(err, io.EOF):
			c.inbox.end(nil)
		case err != nil:
			c.inbox.end(fmt.Errorf("cannot read from the client: %w", err))
		case len(line) == 0:
		case !json.Valid(line):
			c.send(errorReply(nil, jsonrpc.CodeParseError, "the line is not valid JSON"), nil)
		case line[0] == '[':
			c.receiveBatch(line)
		default:
			c.receiveMessage(line, nil)
		}
	}
}

func (c *connection) receiveBatch(line []byte) {
	// Decoding into an array keeps no more than fits, however many there are.
	var first [maxBatchSize + 1]json.RawMessage
	err := json.Unmarshal(line, &first)
	messages := slices.DeleteFunc(first[:], func(m json.RawMessage) bool { return m == nil })
	if err != nil || len(messages) == 0 || len(messages) > maxBatchSize {
		c.send(errorReply(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch must hold 1 to %d messages", maxBatchSize)), nil)
		return
	}
	within := &batch{pending: len(messages)}
	for _, message := range messages {
		c.receiveMessage(message, within)
	}
}

// receiveMessage sees to it that send is called once for the message, now or when it is answered.
func (c *connection) receiveMessage(data []byte, within *batch) {
	message, err := jsonrpc.DecodeMessage(data)
	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case err != nil || !isRequest && !isResponse(message):
		c.send(errorReply(idOf(data), jsonrpc.CodeInvalidRequest, "the message is not a JSON-RPC 2.0 request"), within)
	case !isRequest:
		c.send(nil, within) // this server asks nothing, so a response is a stray
	case !request.IsCall() && rawID(data) != nil:
		c.send(errorReply(nil, jsonrpc.CodeInvalidRequest, "an id must not be null; a notification leaves it out"), within)
	case !request.IsCall():
		if request.Method == "notifications/cancelled" {
			c.cancel(request.Params)
		}
		c.inbox.accept(&call{request: request})
		c.send(nil, within)
	case !keptID(request.ID, data):
		c.send(errorReply(idOf(data), jsonrpc.CodeInvalidRequest, "an id must be a string or a 64-bit integer"), within)
	case !c.inbox.accept(c.newCall(request, within)):
		c.send(errorReply(nil, jsonrpc.CodeInvalidRequest, "a request's id is still in use, or the server is stopping"), within)
	}
}

// newCall notes what must be known of a request before it waits its turn.
func (c *connection) newCall(request *jsonrpc.Request, within *batch) *call {
	var params struct {
		Name       string             `json:"name"`
		ClientInfo mcp.Implementation `json:"clientInfo"`
	}
	_ = json.Unmarshal(request.Params, &params) // the SDK refuses what is malformed
	if request.Method == "initialize" {
		c.client = params.ClientInfo
	}
	tool, known := tools.Named(params.Name)
	return &call{request: request, batch: within, client: c.client, slow: request.Method == "tools/call" && (!known || !tool.Quick)}
}

func isResponse(message jsonrpc.Message) bool {
	response, ok := message.(*jsonrpc.Response)
	return ok && (response.Result != nil || response.Error != nil)
}

// cancel drops a call that is still waiting. The SDK cancels one that has started.
func (c *connection) cancel(params json.RawMessage) {
	var cancelled mcp.CancelledParams
	decoder := json.NewDecoder(bytes.NewReader(params))
	decoder.UseNumber()
	if decoder.Decode(&cancelled) != nil {
		return
	}
	id, err := jsonrpc.MakeID(cancelled.RequestID)
	if err != nil {
		return
	}
	if dropped := c.inbox.cancel(id); dropped != nil {
		c.send(nil, dropped.batch)
		c.inbox.finish(dropped)
	}
}

// rawID returns a message's id as it was sent, or nil if it has none.
func rawID(data []byte) json.RawMessage {
	var message struct {
		ID json.RawMessage `json:"id"`
	}
	_ = json.Unmarshal(data, &message) // what is no object has no id
	return message.ID
}

// idOf returns the id of a message that is otherwise unusable, if it is a string or a number.
func idOf(data []byte) json.RawMessage {
	id := rawID(data)
	if len(id) == 0 || !bytes.ContainsAny(id[:1], `"-0123456789`) {
		return nil
	}
	return bytes.ToValidUTF8(id, []byte("\uFFFD"))
}

// keptID reports whether id is the message's own. The SDK rounds a number to fit an int64.
func keptID(id jsonrpc.ID, data []byte) bool {
	n, isNumber := id.Raw().(int64)
	if !isNumber {
		return true
	}
	sent, _ := strconv.ParseFloat(string(idOf(data)), 64)
	return sent == float64(n)
}

// errorReply leaves out an id that is nil, as MCP asks: its clients reject the
// null that plain JSON-RPC has there.
func errorReply(id json.RawMessage, code int, message string) []byte {
	reply := []byte(`{"jsonrpc":"2.0",`)
	if id != nil {
		reply = fmt.Appendf(reply, `"id":%s,`, id)
	}
	return fmt.Appendf(reply, `"error":{"code":%d,"message":%q}}`, code, message)
}
