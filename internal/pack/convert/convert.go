// Package convert turns PDF, Office, OpenDocument and other files into Markdown.
//
// [Convert] is a function of a file's name and bytes, and of nothing else: the
// text goes into an image whose digest is pinned. A reader returns the whole
// text of a file or an error, and names in a warning what it could not read.
package convert

import (
	"errors"
	"fmt"
	"path"

	"golang.org/x/text/encoding"
)

// A Document is the text of one file.
type Document struct {
	Title    string   // plain text on one line; empty if the file gives none
	Warnings []string // what was left out, and what to do about it
	Parts    []Part   // in reading order; at least one, and none is empty
}

// A Place is where a person finds a part in the original. At most one field is set.
type Place struct {
	Page  int    // from 1
	Slide int    // from 1
	Sheet string // its name
}

// A Part is a page, a slide, a sheet, or the whole of a file that has none.
type Part struct {
	Place
	Markdown []byte // UTF-8 that ends in LF; no control characters but LF and tab
}

// A source is the file that a reader is given.
type source struct {
	name     string // without its folder
	data     []byte
	encoding encoding.Encoding // of text that has no byte order mark
}

// Convert reads a file in the format that its extension names. Text with no
// byte order mark is in the encoding unmarked, where encoding.Nop is UTF-8.
//
// A [*SkipError] is a fault of the file, and the same on every machine. Any
// other error is not, and must stop the run. Convert is safe for concurrent use.
func Convert(name string, data []byte, unmarked encoding.Encoding) (*Document, error) {
	format := FormatOf(name)
	switch {
	case format == nil:
		return nil, fmt.Errorf("no reader for the extension of %s", name)
	case format.Old():
		return nil, &SkipError{OldFormat, "it is in the binary format of Office 97-2003", "save it as " + format.saveAs}
	case len(data) > MaxFileBytes:
		return nil, ErrFileTooLarge
	}
	return run(format.read, source{path.Base(name), data, unmarked})
}

func run(read reader, src source) (doc *Document, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *SkipError:
			doc, err = nil, cause
		default:
			doc, err = nil, damaged("its reader failed: %v", cause)
		}
	}()
	var w writer
	err = read(src, &w)
	if skip, ok := errors.AsType[*SkipError](err); ok {
		return nil, skip
	}
	if err != nil {
		return nil, err
	}
	return w.finish()
}
