package pack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/media"
	"github.com/knolomcp/knolo-mcp/internal/pack/program"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/text"
	"github.com/knolomcp/knolo-mcp/internal/pack/secret"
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
	for _, f := range read.Formats {
		if !f.Refused {
			formats = append(formats, Format{f.Name, f.Extensions})
		}
	}
	return formats
}

// An outcome is what became of one file: objects, a reason to skip it, or problems.
type outcome struct {
	objects      []imagewriter.Object
	card         *document.Card
	size, chunks int // of its text
	// carried says that its text is a program's, and was taken from the pinned image.
	carried   bool
	skip      folder.Reason
	why       string // of a skip that the user would not expect
	withdrawn string // the digest by which it stays out
	warnings  []string
	problems  []string
	secrets   []string
}

// A reader turns files into outcomes. It is safe for concurrent use.
type reader struct {
	Source
	textBytes atomic.Int64
	// held counts the bytes of the files being converted, so that more cores
	// take no more memory for large ones.
	held      *semaphore.Weighted
	stored    map[fileKey]*storedFile
	withdrawn map[string]bool // by digest
}

func newReader(src Source) *reader {
	r := &reader{Source: src, held: semaphore.NewWeighted(doc.MaxFileBytes)}
	r.stored, r.withdrawn = storedFilesOf(src.Pinned), map[string]bool{}
	for _, withdrawal := range src.Withdrawn {
		r.withdrawn[withdrawal.SHA256] = withdrawal.SHA256 != ""
	}
	return r
}

// reserve counts text against what an image can hold.
func (r *reader) reserve(size int64) error {
	if r.textBytes.Add(size) > image.MaxBytes {
		return fmt.Errorf("%w: the documents alone are larger", imagewriter.ErrTooLarge)
	}
	return nil
}

// read fails only where the run cannot go on to the other files.
func (r *reader) read(ctx context.Context, f folder.File) (outcome, error) {
	d, err := r.load(ctx, f)
	skip, skipped := errors.AsType[*doc.SkipError](err)
	_, missing := errors.AsType[*program.MissingError](err)
	switch _, namedAsText := chunk.FormatOf(f.Path); {
	case ctx.Err() != nil:
		return outcome{}, ErrInterrupted
	case r.withdrawn[d.sha256]:
		return outcome{skip: folder.Withdrawn, withdrawn: d.sha256}, nil
	case err == nil && d.stored != nil:
		return r.reuse(d)
	case err == nil:
		o := r.outcomeOf(d)
		r.scan(d, &o)
		return o, nil
	case errors.Is(err, folder.ErrLFSPointer):
		return r.leftOut(f.Path, folder.LFSPointer, err.Error()), nil
	case errors.Is(err, imagewriter.ErrTooLarge):
		return outcome{}, err
	case errors.Is(err, read.ErrTooSlow):
		return outcome{}, fmt.Errorf("nothing was packed: reading %s takes more than %v; split the file, or name it in .knoloignore", f.Path, r.Reading.Patience)
	case missing:
		return outcome{}, fmt.Errorf("nothing was packed, since %s cannot be read: %w", f.Path, err)
	case skipped && skip.Cause == doc.Unpublished:
		return outcome{skip: folder.Reason(skip.Cause)}, nil
	case skipped:
		return r.leaveOut(f, d, folder.Reason(skip.Cause), skip.Error()), nil
	case errors.Is(err, errEmpty):
		return outcome{skip: folder.Empty}, nil
	case errors.Is(err, charset.ErrBinary) && namedAsText:
		return r.leaveOut(f, d, folder.Binary, "it is named like a document, but holds NUL bytes or other binary data; "+
			"if it is UTF-16 without a byte order mark, pass --encoding utf-16le or utf-16be, or else save it as UTF-8"), nil
	case errors.Is(err, charset.ErrBinary):
		return outcome{skip: folder.Binary}, nil
	}
	return outcome{problems: []string{f.Path + ": " + err.Error()}}, nil
}

// scan looks for secrets. Leave to pack them is remembered, and so must not
// pass in silence over a file that is new since.
func (r *reader) scan(d *sourceDocument, o *outcome) {
	if !r.AllowSecrets {
		o.secrets = d.secrets()
	} else if r.Pinned != nil && r.storedFileOf(d) == nil {
		for _, found := range d.secrets() {
			o.warnings = append(o.warnings, found+", and is packed because secrets are allowed")
		}
	}
}

// leftOut is the outcome of a document that the user would expect to be packed.
func (r *reader) leftOut(name string, reason folder.Reason, why string) outcome {
	if reason == folder.Reason(doc.PictureOnly) { // nobody expects text of a photograph
		return outcome{skip: reason}
	}
	if r.Strict {
		return outcome{problems: []string{name + ": " + why}}
	}
	return outcome{skip: reason, why: why, warnings: []string{fmt.Sprintf("%q is left out: %s", name, why)}}
}

// leaveOut is leftOut with a card, which tells an agent that the file exists.
func (r *reader) leaveOut(f folder.File, d *sourceDocument, reason folder.Reason, why string) outcome {
	if d.sha256 == "" { // it was refused before it was read
		sum := sha256.New()
		size, err := f.CopyTo(sum)
		if err != nil {
			return outcome{problems: []string{f.Path + ": cannot read it: " + err.Error()}}
		}
		d.sha256, d.size = hex.EncodeToString(sum.Sum(nil)), size
	}
	o := r.leftOut(f.Path, reason, why)
	o.objects = media.Objects(f.Path, &d.Document)
	card := r.cardOf(d)
	card.Unread, card.Date, card.Warnings = string(reason), "", nil
	// The other messages may quote the file or a library, or vary with an option.
	if doc.Cause(reason).IsLasting() && len(secret.Scan([]byte(why), 1)) == 0 {
		card.Warnings = []string{why}
	}
	o.addCard(card)
	return o
}

var errEmpty = errors.New("the file is empty")

// load reads a file. Even with an error, it returns what is known of it.
func (r *reader) load(ctx context.Context, f folder.File) (*sourceDocument, error) {
	d := &sourceDocument{path: f.Path, format: f.Format}
	if f.Format != nil {
		return d, r.loadConverted(ctx, f, d)
	}
	d.format = text.FormatOf(f.Path)
	d.markup, _ = chunk.FormatOf(f.Path)
	content, err := f.Read(r.Reading.Encoding, r.reserve)
	if err != nil {
		return d, err
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return d, errEmpty
	}
	d.identify(content)
	d.settings = read.Settings(d.format, d.path, content, r.Reading)
	decoded := *d.format
	decoded.Decode = nil // that is done
	return d, r.convert(ctx, d, &decoded, content, r.Reading)
}

func (r *reader) loadConverted(ctx context.Context, f folder.File, d *sourceDocument) error {
	var held int64
	defer func() { r.held.Release(held) }()
	data, err := f.ReadBytes(func(size int64) error {
		switch {
		case size == 0 && !f.Format.IsBinary():
			return errEmpty
		case size > doc.MaxFileBytes:
			return doc.ErrFileTooLarge
		}
		if err := r.held.Acquire(ctx, size); err != nil {
			return err
		}
		held = size
		return nil
	})
	if err != nil {
		return err
	}
	options := r.optionsFor(f)
	d.identify(f.Format.Content(doc.Source{Name: path.Base(f.Path), Data: data}, options))
	d.settings = read.Settings(f.Format, f.Path, data, options)
	if d.stored = r.reusable(d); d.stored != nil || r.withdrawn[d.sha256] {
		return nil
	}
	err = r.convert(ctx, d, f.Format, data, options)
	size := 0
	for _, part := range d.Parts {
		size += len(part.Text)
	}
	for _, picture := range d.Pictures {
		size += len(picture.PNG)
	}
	return cmp.Or(r.reserve(int64(size)), err)
}

func (r *reader) convert(ctx context.Context, d *sourceDocument, format *doc.Format, data []byte, options doc.Options) error {
	got, err := read.File(ctx, format, d.path, data, options)
	d.Document = *got
	return err
}

func (r *reader) optionsFor(f folder.File) doc.Options {
	options := r.Reading
	options.Ignores = f.Ignores
	if r.Progress != nil {
		options.Progress = func(step string) { r.Progress("%s: %s", f.Path, step) }
	}
	return options
}
