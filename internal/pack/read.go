package pack

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/convert"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
)

// maxFileTime bounds the conversion of one file. Passing it stops the run: to
// skip the file would make the image depend on the machine's speed.
const maxFileTime = 10 * time.Minute

// A Format is a kind of file that is read by default.
type Format struct {
	Name       string
	Extensions []string
}

// Formats lists them all.
func Formats() (formats []Format) {
	for _, f := range chunk.Formats {
		formats = append(formats, Format{f.Name, f.Extensions})
	}
	for _, f := range convert.Formats {
		if !f.Old() {
			formats = append(formats, Format{f.Name, f.Extensions})
		}
	}
	return formats
}

// An outcome is what became of one file: objects, a reason to skip it, or problems.
type outcome struct {
	objects  []imagewriter.Object
	format   string
	size     int
	skip     folder.Reason
	warnings []string
	problems []string
	secrets  bool
}

// A reader turns files into outcomes. It is safe for concurrent use.
type reader struct {
	Source
	textBytes atomic.Int64
	// held counts the bytes of the files being converted, so that more cores
	// take no more memory for large ones.
	held     *semaphore.Weighted
	patience time.Duration
}

func newReader(src Source) *reader {
	return &reader{Source: src, held: semaphore.NewWeighted(convert.MaxFileBytes), patience: maxFileTime}
}

// reserve counts text against what an image can hold.
func (r *reader) reserve(size int64) error {
	if r.textBytes.Add(size) > image.MaxBytes {
		return fmt.Errorf("%w: the documents alone are larger", imagewriter.ErrTooLarge)
	}
	return nil
}

// read fails only where the run cannot go on to the other files.
func (r *reader) read(f folder.File) (outcome, error) {
	read := r.readText
	if f.Format != nil {
		read = r.readConverted
	}
	doc, err := read(f)
	skip, skipped := errors.AsType[*convert.SkipError](err)
	switch _, namedAsText := chunk.FormatOf(f.Path); {
	case err == nil:
		return r.outcomeOf(doc), nil
	case errors.Is(err, imagewriter.ErrTooLarge), errors.Is(err, errTooSlow):
		return outcome{}, err
	case skipped:
		return r.leaveOut(f, folder.Reason(skip.Cause), skip.Error()), nil
	case errors.Is(err, errEmpty):
		return outcome{skip: folder.Empty}, nil
	case errors.Is(err, folder.ErrBinary) && namedAsText:
		return r.leaveOut(f, folder.Binary, "it is named like a document, but holds NUL bytes or other binary data; "+
			"if it is UTF-16 without a byte order mark, pass --encoding utf-16le or utf-16be, or else save it as UTF-8"), nil
	case errors.Is(err, folder.ErrBinary):
		return outcome{skip: folder.Binary}, nil
	}
	return outcome{problems: []string{f.Path + ": " + err.Error()}}, nil
}

// leaveOut is the outcome of a document that the user would expect to be packed.
func (r *reader) leaveOut(f folder.File, reason folder.Reason, why string) outcome {
	if r.Strict {
		return outcome{problems: []string{f.Path + ": " + why}}
	}
	return outcome{skip: reason, warnings: []string{fmt.Sprintf("%q is left out: %s", f.Path, why)}}
}

var (
	errEmpty   = errors.New("the file is empty")
	errTooSlow = errors.New("nothing was packed")
)

func (r *reader) readText(f folder.File) (*sourceDocument, error) {
	text, err := f.Read(r.Encoding, r.reserve)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errEmpty
	}
	markup, _ := chunk.FormatOf(f.Path)
	return &sourceDocument{Document: convert.Document{Parts: []convert.Part{{Markdown: text}}}, path: f.Path, format: markup.Name, markup: markup}, nil
}

func (r *reader) readConverted(f folder.File) (*sourceDocument, error) {
	var held int64
	defer func() { r.held.Release(held) }()
	data, err := f.ReadBytes(func(size int64) error {
		switch {
		case size == 0 && !f.Format.Binary:
			return errEmpty
		case f.Format.Old():
			_, remedy := convert.Convert(f.Path, nil, nil)
			return remedy
		case size > convert.MaxFileBytes:
			return convert.ErrFileTooLarge
		}
		held = size
		return r.held.Acquire(context.Background(), size)
	})
	if err != nil {
		return nil, err
	}
	converted, err := r.convertInTime(f.Path, data)
	if err != nil {
		return nil, err
	}
	doc := &sourceDocument{Document: *converted, path: f.Path, format: f.Format.Name, markup: chunk.Converted}
	if f.Format.Binary {
		sum := sha256.Sum256(data)
		doc.sourceSHA256 = hex.EncodeToString(sum[:])
	}
	for _, part := range doc.Parts {
		if err := r.reserve(int64(len(part.Markdown))); err != nil {
			return nil, err
		}
	}
	return doc, nil
}

// convertInTime cannot stop a conversion, and leaves a slow one to end with the process.
func (r *reader) convertInTime(name string, data []byte) (*convert.Document, error) {
	var doc *convert.Document
	done := make(chan error, 1)
	go func() {
		var err error
		doc, err = convert.Convert(name, data, r.Encoding.Of(data))
		done <- err
	}()
	select {
	case err := <-done:
		return doc, err
	case <-time.After(r.patience):
		return nil, fmt.Errorf("%w: reading %s takes more than %v; split the file, or name it in .knoloignore", errTooSlow, name, r.patience)
	}
}
