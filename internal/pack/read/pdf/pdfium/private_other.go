//go:build !unix

package pdfium

// isPrivate relies on Windows to keep a user's local application data private.
func isPrivate(string) bool { return true }
