// Package readtest holds what the tests of all readers share. It imports every
// reader, so it is for their external test packages.
package readtest

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

// Read reads a file in the format that its name gives.
func Read(name string, data []byte, options doc.Options) (*read.Document, error) {
	return read.File(context.Background(), read.DocumentFormat(name), name, data, options)
}

// Windows1252 returns the options of --encoding windows-1252.
func Windows1252(t testing.TB) doc.Options {
	encoding, err := charset.ParseEncoding("windows-1252")
	if err != nil {
		t.Fatal(err)
	}
	return doc.Options{Encoding: encoding}
}

// PagedText returns a file's warnings and its Markdown, with a line before each page, slide or sheet.
// It reads speaker notes, and passes over the warning of hidden text.
func PagedText(t testing.TB, name string, data []byte) string {
	t.Helper()
	got, err := Read(name, data, doc.Options{SpeakerNotes: true})
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	for _, warning := range got.Warnings {
		if !strings.HasPrefix(warning, doc.HiddenWarning) {
			fmt.Fprintf(&text, "[warning: %s]\n", warning)
		}
	}
	for _, part := range got.Parts {
		switch {
		case part.Page > 0:
			fmt.Fprintf(&text, "[page %d]\n", part.Page)
		case part.Slide > 0:
			fmt.Fprintf(&text, "[slide %d]\n", part.Slide)
		case part.Sheet != "":
			fmt.Fprintf(&text, "[sheet %s]\n", part.Sheet)
		}
		text.Write(part.Text)
	}
	return text.String()
}

// WantText compares the [PagedText] of a file.
func WantText(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	if got := PagedText(t, name, data); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// WantSkipped wants a file skipped for a cause, with some words in the message.
func WantSkipped(t *testing.T, name string, data []byte, cause doc.Cause, words string) {
	t.Helper()
	_, err := Read(name, data, doc.Options{})
	if skip, ok := errors.AsType[*doc.SkipError](err); !ok || skip.Cause != cause || !strings.Contains(skip.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, cause, words)
	}
}

// WantTitle compares the title that a file states.
func WantTitle(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	if got, err := Read(name, data, doc.Options{}); err != nil || got.Title != want {
		t.Errorf("got %+v, %v, want the title %q", got, err, want)
	}
}

// CheckCleanOrSkipped fails if a reader panics, or writes what no Part may hold.
func CheckCleanOrSkipped(t *testing.T, name string, data []byte) {
	got, err := Read(name, data, doc.Options{})
	if err != nil {
		if skip, ok := errors.AsType[*doc.SkipError](err); !ok || skip.Cause == doc.PackerFault {
			t.Fatal(err)
		}
		return
	}
	for _, part := range got.Parts {
		text := string(part.Text)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("unclean text %q", text)
		}
	}
}

// Parts holds the files of a zip by their names.
type Parts map[string]string

// Zip stores the parts of each layer over those of the last, and leaves out any that is "".
func Zip(t testing.TB, layers ...Parts) []byte {
	all := Parts{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name] == "" {
			continue
		}
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.WriteString(part, all[name])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
