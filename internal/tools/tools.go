// Package tools computes each tool's answer from verified mounts. It does no
// I/O and keeps no record: the service decides which mounts a call may use, and
// records the answer before anyone sees it.
//
// An answer depends on nothing but its request and its Job, so that an audit
// can compute it again. The journal holds the digest of each
// reply, so a change to those replies needs a new release.ReplyVersion.
package tools

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/knolomcp/knolo-mcp/pin"
)

// A Tool is all that the rest of the program knows of one kind of request.
type Tool struct {
	Name string
	// Title, Description and Input are what a model is told.
	Title, Description string
	Input              *Schema
	// Action is how a report words a call, before its [Subject].
	Action string
	// OptIn is the word that a mount's tools must hold, or empty if none is needed.
	OptIn string
	// NeedsGraph lists the tool only if some mount has a graph.
	NeedsGraph bool
	// Verbatim says that the request reads the bytes of its arguments itself, and
	// that its Check validates them. Input then only describes them.
	Verbatim bool
	Record   Record
	// FromDisk makes the service hash the images again.
	FromDisk bool
	// Quick lets a call go ahead of those that wait for slow ones to end.
	Quick bool
	// New returns an empty request to decode arguments into.
	New func() Request

	result Result // any value of the result's type, or nil if the reply is a picture
	// adapt, if set, changes what a model is told under some settings.
	adapt func(*Tool, Settings)
}

// A Record is the way in which a tool's calls are recorded and replayed.
type Record int

// The ways.
const (
	// ByReply records the reply's digest, and a replay runs the tool again.
	ByReply Record = iota
	// ByEvidence records an evidence receipt, and a replay leaves the call out.
	ByEvidence
	// Unrecorded is for the tools that disclose no content.
	Unrecorded
)

// Under returns the tool as a model is told of it under some settings.
func (t Tool) Under(s Settings) *Tool {
	if t.adapt != nil {
		t.adapt(&t, s)
	}
	return &t
}

// OfferedBy reports whether a mount is a reason to list the tool.
func (t *Tool) OfferedBy(m pin.Mount) bool {
	return (t.OptIn == "" || slices.Contains(m.Tools, t.OptIn)) && (!t.NeedsGraph || m.KAR != nil)
}

// Output returns the schema of the tool's result, or nil if its reply is not structured.
func (t *Tool) Output() *Schema {
	if t.result == nil {
		return nil
	}
	return schemaOf(reflect.TypeOf(t.result), nil)
}

// All lists the tools in the order that clients see.
var All = []*Tool{
	searchTool, getTool, verifyTool, statusTool, listTool, readTool, grepTool, citeTool, sqlTool, viewTool, queryTool,
	karEvaluateTool, karVerifyTool, cortexVerifyTool,
}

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
	// Subject says what is asked for, in the caller's words. It may be empty.
	Subject() string
	// Permit refuses a mount whose policy denies the request, whatever it would find.
	Permit(*Mount) error
	// Run returns the result, and notes in the Job all that it discloses.
	Run(context.Context, *Job) (Result, error)
}

// UseImage names an image wherever a request must name one and does not. The
// request is recorded as it then stands, so a replay needs no config.
func UseImage(request Request, id string) {
	needy, needsImage := request.(interface{ imageIDs() []*string })
	if !needsImage {
		return
	}
	for _, named := range needy.imageIDs() {
		*named = cmp.Or(*named, id)
	}
}

// A Result is one of this package's result types.
type Result interface{ isResult() }
