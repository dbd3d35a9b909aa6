// Package e2e holds the tests that drive the built binaries as clients and
// operators do. It has no other code.
package e2e
