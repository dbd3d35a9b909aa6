package tools

import (
	"context"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

var statusTool = &Tool{
	Name: "knolo_status", Title: "List images", Record: Unrecorded, Quick: true,
	Description: "List the images that you may use: what each holds, its state root, its size and its reading tools. " +
		"unread counts the files of which some or all text could not be read, so a search cannot find it. " +
		"One with searchByDefault false is searched, listed and grepped only when you name it.",
	Input: inputOf[Status](),
	New:   func() Request { return new(Status) }, result: new(StatusResult),
}

// Status is the request of knolo_status.
type Status struct{}

// StatusResult is the result of knolo_status.
type StatusResult struct {
	Mounts []MountStatus `json:"mounts"`
}

// A MountStatus describes one mount. Its counts need the query permission.
type MountStatus struct {
	ImageID     string       `json:"imageId"`
	StateRoot   image.Digest `json:"stateRoot"`
	Source      string       `json:"source"`
	Status      string       `json:"status"`
	Description string       `json:"description,omitempty"`
	Tools       []string     `json:"tools"`
	Documents   *int         `json:"documents,omitempty"`
	Chunks      *int         `json:"chunks,omitempty"`
	// Unread counts the files that have no text here, or lack that of some pages.
	Unread *int `json:"unread,omitempty"`
	// SearchByDefault is there only if it is false.
	SearchByDefault *bool `json:"searchByDefault,omitempty"`
}

func (*StatusResult) isResult() {}

// Tool implements Request.
func (*Status) Tool() *Tool { return statusTool }

// Subject implements Request.
func (*Status) Subject() string { return "" }

// Images implements Request.
func (*Status) Images() []string { return nil }

// Permit implements Request.
func (*Status) Permit(*Mount) error { return nil }

// Check implements Request.
func (*Status) Check(Settings) error { return nil }

// Run implements Request.
func (*Status) Run(ctx context.Context, j *Job) (Result, error) {
	result := &StatusResult{Mounts: []MountStatus{}}
	for _, m := range j.Mounts {
		status := MountStatus{
			ImageID: m.ID, StateRoot: m.Image.StateRoot(), Source: "local", Status: "ready",
			Description: m.Description, Tools: append([]string{}, m.Tools...),
		}
		if m.NeedsNaming() {
			status.SearchByDefault = m.SearchByDefault
		}
		if m.allows(policy.Query, document.ChunkKind) {
			catalog, err := m.Catalog(ctx)
			if err != nil {
				return nil, err
			}
			status.count(catalog)
		}
		result.Mounts = append(result.Mounts, status)
	}
	return result, nil
}

func (s *MountStatus) count(catalog *document.Catalog) {
	documents, unread := 0, 0
	for _, doc := range catalog.Documents {
		if len(doc.Chunks) > 0 {
			documents++
		}
		if unreadOf(doc.Card()).Reason != "" {
			unread++
		}
	}
	s.Documents, s.Chunks, s.Unread = &documents, new(catalog.Chunks()), &unread
}
