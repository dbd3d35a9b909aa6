package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// Settings are the parts of the config that shape answers.
type Settings struct {
	entry.Limits
	// Ranked is false for Knolo's substring search.
	Ranked bool
}

// A Job is what one request runs in, and what it leaves for the record.
type Job struct {
	Settings
	Caller receipt.Caller
	Mounts []*Mount
	// ID is the receiptId of a reply that has no query receipt, and ReceiptIDs are
	// those of the query receipts, in order. Run makes them up unless a replay has set them.
	ID         string
	ReceiptIDs []string

	Disclosed   []entry.Disclosure
	FailedItems []entry.FailedItem
	Match       entry.Match
	SQL         *entry.SQL
	Receipts    []*receipt.Receipt
	Evidence    *evidence.Receipt
}

// An Answer is a result with its JSON, exactly as that must be sent.
type Answer struct {
	Result Result
	JSON   []byte
}

// Answer runs a request that has been checked and permitted.
func (j *Job) Answer(ctx context.Context, request Request) (Answer, error) {
	result, err := request.Run(ctx, j)
	if err != nil {
		// Of a failed call's work, only what its error says gets out: the paths
		// that it suggests, or the names and values of a table.
		j.Receipts, j.Evidence, j.FailedItems, j.Match, j.ID = nil, nil, nil, "", ""
		if fault.CodeOf(err) != fault.NotFound && j.SQL == nil {
			j.Disclosed = nil
		}
		return Answer{}, err
	}
	return Answer{result, Encode(result)}, nil
}

// readID returns the call's id, for a tool that leaves no query receipt.
func (j *Job) readID() string {
	if j.ID == "" {
		j.ID = entry.NewReadID()
	}
	return j.ID
}

// mount returns one of the mounts that the request named.
func (j *Job) mount(id string) *Mount {
	return j.Mounts[slices.IndexFunc(j.Mounts, func(m *Mount) bool { return m.ID == id })]
}

// disclose notes that the reply holds o.Bytes[start:end], and some of o's labels.
func (j *Job) disclose(m *Mount, o image.Object, start, end int, labels document.Source) {
	whole := document.DescribeFully(o)
	j.Disclosed = append(j.Disclosed, entry.Disclosure{
		ImageID: m.ID, ObjectID: o.ID, Path: text.Clip(whole.Path, MaxNameBytes), Start: start, End: end, Labels: entry.LabelsOf(whole, labels),
	})
}

// noLabels is for an object of which a reply shows no metadata but the path.
var noLabels document.Source

// disclosePath notes that the reply names a document.
func (j *Job) disclosePath(m *Mount, path string) {
	j.Disclosed = append(j.Disclosed, entry.Disclosure{ImageID: m.ID, Path: path})
}

func (j *Job) disclosePathOnce(m *Mount, path string) {
	if !slices.Contains(j.Disclosed, entry.Disclosure{ImageID: m.ID, Path: path}) {
		j.disclosePath(m, path)
	}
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
	maxLabelBytes   = 400
	maxColumnsBytes = 1000
	MaxNameBytes    = 4096
)

// A Source says where a piece of text came from, as far as its metadata tells.
type Source struct {
	Path    string `json:"path,omitempty"`
	Heading string `json:"heading,omitempty"`
	Locator string `json:"locator,omitempty"`
	URL     string `json:"url,omitempty"`
	// Columns is the header row of a table that the text is from the middle of.
	Columns string `json:"columns,omitempty"`
	Media
}

// labels returns what a source shows of its object's metadata. Line numbers
// follow from the range, and are not among it.
func (s Source) labels() document.Source {
	if document.ParseLocator(s.Locator).First > 0 {
		s.Locator = ""
	}
	return document.Source{Heading: s.Heading, Locator: s.Locator, URL: s.URL, Columns: s.Columns}
}

func (j *Job) sourceOf(o image.Object) Source {
	s := document.DescribeFully(o)
	return Source{
		text.Clip(s.Path, MaxNameBytes), text.Clip(s.Heading, maxLabelBytes), text.Clip(s.Locator, maxLabelBytes), text.Clip(s.URL, MaxNameBytes),
		ClipColumns(s.Columns, j.Limits), mediaOf(o),
	}
}

// ClipColumns returns as much of a table's header row as a reply shows.
func ClipColumns(columns string, limits entry.Limits) string {
	return text.Clip(columns, max(min(maxColumnsBytes, limits.MaxReplyBytes/10), 0))
}

func invalid(format string, args ...any) error { return fault.New(fault.QueryInvalid, format, args...) }
