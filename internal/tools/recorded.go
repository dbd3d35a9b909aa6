package tools

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// This file is what an audit needs to know of a recorded call's arguments.

// maxSubjects bounds the items that the subject of a batch names.
const maxSubjects = 10

// requestOf returns nil for a call to a tool that this release lacks.
func requestOf(call *entry.Call) Request {
	tool, known := Named(call.Tool)
	if !known {
		return nil
	}
	request := tool.New()
	_ = json.Unmarshal(call.Arguments, request) // they may be why it was refused
	return request
}

// ImagesNamed returns the mounts that a recorded call's arguments name.
func ImagesNamed(call *entry.Call) []string {
	if request := requestOf(call); request != nil {
		return request.Images()
	}
	return nil
}

// IsSearch reports whether a call was a search that was answered.
func IsSearch(call *entry.Call) bool { return call.Tool == searchTool.Name && len(call.Receipts) > 0 }

// Subject says what a recorded call asked for: in the caller's words if it has
// any, or else by the documents that it was shown or the images that it named.
func Subject(call *entry.Call) string {
	if len(call.Receipts) > 0 {
		return call.Receipts[0].Query
	}
	shown := joinSubjects(call.Disclosed, func(d entry.Disclosure) string { return d.Path })
	request := requestOf(call)
	if request == nil {
		return shown
	}
	return cmp.Or(request.Subject(), shown, strings.Join(request.Images(), "; "))
}

func joinSubjects[T any](items []T, subject func(T) string) string {
	var named []string
	for _, item := range items {
		name := subject(item)
		if name != "" && len(named) < maxSubjects && !slices.Contains(named, name) {
			named = append(named, name)
		}
	}
	return strings.Join(named, "; ")
}
