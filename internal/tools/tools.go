// Package tools computes each tool's answer from verified mounts. It does no
// I/O and keeps no record: the service decides which mounts a call may use, and
// records the answer before anyone sees it.
//
// An answer depends on nothing but its request and its Call, so that an audit
// can compute it again. The journal holds the digest of each reading tool's
// reply, so a change to those replies needs the old form kept for replays.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A Tool says how the service must treat one kind of request.
type Tool struct {
	Name string
	// OptIn is the word that a mount's tools must hold, or empty if none is needed.
	OptIn string
	// Unrecorded is set for the tools that disclose no content.
	Unrecorded bool
	// FromDisk makes the service hash the images again.
	FromDisk bool
	// New returns an empty request to decode arguments into.
	New func() Request
}

// All lists the tools in the order that clients see.
var All = []*Tool{searchTool, getTool, verifyTool, statusTool, listTool, readTool, grepTool, citeTool, queryTool}

// Named returns the tool with the given name.
func Named(name string) (*Tool, bool) {
	i := slices.IndexFunc(All, func(t *Tool) bool { return t.Name == name })
	if i < 0 {
		return nil, false
	}
	return All[i], true
}

// A Request is a tool's arguments. The service calls Check, then Images, then
// Permit for each mount, and only then Run.
type Request interface {
	Tool() *Tool
	// Check normalizes and validates the arguments, without looking at any image.
	Check(Settings) error
	// Images returns the distinct mounts that the request names. None means
	// all that are open to it.
	Images() []string
	// Permit refuses a mount whose policy denies the request, whatever it would find.
	Permit(*Mount) error
	// Run returns the result, and notes in the Call all that it discloses.
	Run(context.Context, *Call) (Result, error)
}

// A Result is one of this package's result types.
type Result interface{ isResult() }

// Settings are the parts of the config that shape answers.
type Settings struct {
	trail.Limits
	// Ranked is false for Knolo's substring search.
	Ranked bool
}

// A Call is what one request runs in, and what it leaves for the record.
type Call struct {
	Settings
	Caller receipt.Caller
	Mounts []*Mount
	// ID is the receiptId of a reply that has only one. Run makes it up unless
	// a replay has set it.
	ID string

	Disclosed   []trail.Disclosure
	DeniedItems []int
	Receipts    []*receipt.Receipt
}

// readID returns the call's id, for a tool that leaves no query receipt.
func (c *Call) readID() string {
	if c.ID == "" {
		c.ID = trail.NewReadID()
	}
	return c.ID
}

// mount returns one of the mounts that the request named.
func (c *Call) mount(id string) *Mount {
	return c.Mounts[slices.IndexFunc(c.Mounts, func(m *Mount) bool { return m.ID == id })]
}

// disclose notes that the reply holds o.Bytes[start:end], or just o's metadata.
func (c *Call) disclose(m *Mount, o image.Object, start, end int) {
	c.Disclosed = append(c.Disclosed, trail.Disclosure{ImageID: m.ID, ObjectID: o.ID, Path: sourceOf(o).Path, Start: start, End: end})
}

// disclosePath notes that the reply names a document.
func (c *Call) disclosePath(m *Mount, path string) {
	c.Disclosed = append(c.Disclosed, trail.Disclosure{ImageID: m.ID, Path: path})
}

// Encode returns the JSON of a result, a request or a part of one.
func Encode[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // this package's types hold nothing that JSON cannot
	}
	return out.Bytes()[:out.Len()-1]
}

// Bounds on metadata in replies, and on names in requests. An image may hold
// metadata of any size.
const (
	maxLabelBytes = 400
	maxNameBytes  = 4096
)

// A Source says where a piece of text came from, as far as its metadata tells.
type Source struct {
	Path    string `json:"path,omitempty"`
	Heading string `json:"heading,omitempty"`
	Locator string `json:"locator,omitempty"`
	URL     string `json:"url,omitempty"`
}

func sourceOf(o image.Object) Source {
	s := document.Describe(o)
	return Source{text.Clip(s.Path, maxNameBytes), text.Clip(s.Heading, maxLabelBytes), text.Clip(s.Locator, maxLabelBytes), text.Clip(s.URL, maxNameBytes)}
}

func invalid(format string, args ...any) error { return fault.New(fault.QueryInvalid, format, args...) }
