package mcpserver

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK starts a goroutine for every request that it reads, so the inbox
// decides when it may read one. Tool calls past the bound wait here as a few
// bytes each, while pings, cancellations and quick tools overtake them. Only a
// client with more than maxHeldBytes unanswered is made to wait in turn.
const (
	maxRunningTools  = 8
	maxRunningOthers = 32
	maxHeldBytes     = 32 << 20
	// overheadBytes is about what a held message takes beside its params.
	overheadBytes = 512
)

// A call is a request that awaits its reply.
type call struct {
	request   *jsonrpc.Request
	batch     *batch             // nil if it came alone
	client    mcp.Implementation // of the latest initialize before it
	slow      bool               // whether it waits for a place among the tools
	started   bool
	cancelled bool
	answer    []byte // the tool's JSON, once it has succeeded
}

func weight(r *jsonrpc.Request) int { return overheadBytes + len(r.Method) + len(r.Params) }

// A lane lets a bounded number of calls run, in the order they came.
type lane struct {
	free    int
	waiting []*call
}

// An inbox holds messages between the input and the SDK, and knows which calls
// are still unanswered.
type inbox struct {
	mu      sync.Mutex
	changed sync.Cond

	ready         []*jsonrpc.Request // for the SDK to read
	tools, others lane
	open          map[jsonrpc.ID]*call
	unanswered    int // open calls, and those whose reply is being written
	heldBytes     int

	ended  bool  // nothing more is accepted
	closed bool  // nothing more is delivered
	cause  error // why the input ended, if not by design
}

func newInbox() *inbox {
	b := &inbox{tools: lane{free: maxRunningTools}, others: lane{free: maxRunningOthers}, open: map[jsonrpc.ID]*call{}}
	b.changed.L = &b.mu
	return b
}

func (b *inbox) laneOf(c *call) *lane {
	if c.slow {
		return &b.tools
	}
	return &b.others
}

// update runs change under the lock, and then lets waiting calls start.
func (b *inbox) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	for _, l := range [...]*lane{&b.others, &b.tools} {
		for ; l.free > 0 && len(l.waiting) > 0; l.free-- {
			l.waiting[0].started = true
			b.ready = append(b.ready, l.waiting[0].request)
			l.waiting[0], l.waiting = nil, l.waiting[1:]
		}
	}
	b.changed.Broadcast()
}

// awaitRoom waits until another line may be read, and reports false once none will be.
func (b *inbox) awaitRoom() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.heldBytes > maxHeldBytes && !b.ended {
		b.changed.Wait()
	}
	return !b.ended
}

// accept takes a request or notification. It refuses a request whose id is
// already in use, and anything once the inbox has ended.
func (b *inbox) accept(c *call) (accepted bool) {
	request := c.request
	b.update(func() {
		if accepted = !b.ended && b.open[request.ID] == nil; !accepted {
			return
		}
		b.heldBytes += weight(request)
		if !request.IsCall() {
			b.ready = append(b.ready, request)
			return
		}
		b.open[request.ID] = c
		b.unanswered++
		b.laneOf(c).waiting = append(b.laneOf(c).waiting, c)
	})
	return accepted
}

// cancel marks a call as needing no reply. If it has not started it never will,
// and it is returned for the caller to finish.
func (b *inbox) cancel(id jsonrpc.ID) (dropped *call) {
	b.update(func() {
		c := b.open[id]
		if c == nil {
			return
		}
		if c.cancelled = true; !c.started {
			l := b.laneOf(c)
			l.waiting = slices.DeleteFunc(l.waiting, func(other *call) bool { return other == c })
			delete(b.open, id)
			dropped = c
		}
	})
	return dropped
}

// running returns a call that is under way.
func (b *inbox) running(id jsonrpc.ID) *call {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open[id]
}

// answering returns the call that a reply is for, or nil. Its id is free from
// here on, since the client may reuse it as soon as it has the reply.
func (b *inbox) answering(id jsonrpc.ID) *call {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.open[id]
	delete(b.open, id)
	return c
}

// finish frees the place of a call whose reply has been written or dropped.
func (b *inbox) finish(c *call) {
	b.update(func() {
		if c.started {
			b.laneOf(c).free++
		}
		b.unanswered--
		b.heldBytes -= weight(c.request)
	})
}

// next waits for a message. It reports the end of the input only when every
// call is answered, because the SDK drops the replies that are under way then.
func (b *inbox) next() (*jsonrpc.Request, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for !b.closed && len(b.ready) == 0 && (!b.ended || b.unanswered > 0) {
		b.changed.Wait()
	}
	if b.closed || len(b.ready) == 0 {
		return nil, cmp.Or(b.cause, io.EOF)
	}
	request := b.ready[0]
	b.ready[0], b.ready = nil, b.ready[1:]
	if !request.IsCall() {
		b.heldBytes -= weight(request)
		b.changed.Broadcast()
	}
	return request, nil
}

// end stops accepting messages. Those already accepted are still delivered.
func (b *inbox) end(cause error) {
	b.update(func() { b.ended, b.cause = true, cmp.Or(b.cause, cause) })
}

// close stops delivering messages too.
func (b *inbox) close(cause error) {
	b.update(func() { b.ended, b.closed, b.cause = true, true, cmp.Or(b.cause, cause) })
}
