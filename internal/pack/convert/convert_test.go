package convert

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// pagedText returns a file's warnings and its Markdown, with a line before each page, slide or sheet.
func pagedText(t testing.TB, name string, data []byte) string {
	t.Helper()
	doc, err := Convert(name, data, encoding.Nop)
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	for _, warning := range doc.Warnings {
		fmt.Fprintf(&text, "[warning: %s]\n", warning)
	}
	for _, part := range doc.Parts {
		switch {
		case part.Page > 0:
			fmt.Fprintf(&text, "[page %d]\n", part.Page)
		case part.Slide > 0:
			fmt.Fprintf(&text, "[slide %d]\n", part.Slide)
		case part.Sheet != "":
			fmt.Fprintf(&text, "[sheet %s]\n", part.Sheet)
		}
		text.Write(part.Markdown)
	}
	return text.String()
}

func wantText(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	if got := pagedText(t, name, data); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func wantSkipped(t *testing.T, name string, data []byte, cause Cause, words string) {
	t.Helper()
	_, err := Convert(name, data, encoding.Nop)
	if skip, ok := errors.AsType[*SkipError](err); !ok || skip.Cause != cause || !strings.Contains(skip.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, cause, words)
	}
}

func wantTitle(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	if doc, err := Convert(name, data, encoding.Nop); err != nil || doc.Title != want {
		t.Errorf("got %+v, %v, want the title %q", doc, err, want)
	}
}

// checkCleanOrSkipped fails if a reader panics, or writes what no Part may hold.
func checkCleanOrSkipped(t *testing.T, name string, data []byte) {
	doc, err := Convert(name, data, encoding.Nop)
	if err != nil {
		if skip, ok := errors.AsType[*SkipError](err); !ok || strings.Contains(skip.Detail, "its reader failed") {
			t.Fatal(err)
		}
		return
	}
	for _, part := range doc.Parts {
		text := string(part.Markdown)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("unclean text %q", text)
		}
	}
}

// parts holds the files of a zip by their names.
type parts map[string]string

// zipOf stores the parts of each layer over those of the last, and leaves out any that is "".
func zipOf(t testing.TB, layers ...parts) []byte {
	all := parts{}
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

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }
