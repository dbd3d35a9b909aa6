// Package fault defines the errors that reach users. Each has one of Knolo's
// codes and two wordings, because an agent must learn neither host paths nor
// how to move a pin, while the operator needs both.
package fault

import (
	"errors"
	"fmt"
)

// A Code names a kind of refusal.
type Code string

// The codes of @knolo/mcp.
const (
	AccessDenied      Code = "ACCESS_DENIED"
	AuditUnavailable  Code = "AUDIT_UNAVAILABLE"
	ImageInvalid      Code = "IMAGE_INVALID"
	ImageUnavailable  Code = "IMAGE_UNAVAILABLE"
	NotFound          Code = "NOT_FOUND"
	QueryInvalid      Code = "QUERY_INVALID"
	StateRootMismatch Code = "STATE_ROOT_MISMATCH"
)

// An Error is a refusal with a code.
type Error struct {
	Code    Code
	message string
	detail  error
}

// New returns an error whose message is fit for an agent to read.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, message: fmt.Sprintf(format, args...)}
}

// Detail returns a copy of e with the operator's wording, which replaces the
// agent's on terminals and in logs. The format may wrap an error with %w.
func (e *Error) Detail(format string, args ...any) *Error {
	return &Error{Code: e.Code, message: e.message, detail: fmt.Errorf(format, args...)}
}

// Error returns the code and the operator's wording.
func (e *Error) Error() string {
	if e.detail == nil {
		return e.ForAgent()
	}
	return string(e.Code) + ": " + e.detail.Error()
}

// ForAgent returns the code and the agent's wording.
func (e *Error) ForAgent() string { return string(e.Code) + ": " + e.message }

// Unwrap returns the operator's wording, or nil if there is none.
func (e *Error) Unwrap() error { return e.detail }

// From returns the Error within err. Any other error is unforeseen, so its text
// is kept from the agent.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return New(ImageUnavailable, "the server could not complete this call; tell the operator").Detail("%w", err)
}

// CodeOf returns the code of the Error within err, or "" if there is none.
func CodeOf(err error) Code {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return ""
}
