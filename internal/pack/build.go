// Package pack turns a folder of documents into a pinned image.
//
// [Build] is a function of the documents' paths and text, the policy and the
// base URL, and of nothing else. [Publish] writes its result and moves the pin.
package pack

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/secret"
	"github.com/knolomcp/knolo-mcp/policy"
)

// actor is the author of every image's commit. It carries no version, so that
// an upgrade alone moves no pin.
const actor = "knolo-pack"

// maxProblems is how many bad files and secrets one run names.
const maxProblems = 20

// A Source says what to pack.
type Source struct {
	Dir string
	folder.Selection
	Encoding     folder.Encoding
	BaseURL      *url.URL // nil for none
	AllowSecrets bool
	Policy       *policy.Policy
	// Progress, if set, is told of each step, from several goroutines.
	Progress func(format string, args ...any)
}

// A Packed is a verified image that is not yet on the disk.
type Packed struct {
	Bytes  []byte
	SHA256 image.Digest
	Image  *image.Image
	Policy *policy.Policy

	Documents int
	TextBytes int64
	Skipped   []folder.Skip // sorted by path
	Unused    []folder.Glob
}

// Build packs the documents of a folder.
func Build(src Source) (*Packed, error) {
	if src.Progress == nil {
		src.Progress = func(string, ...any) {}
	}
	listing, err := folder.List(src.Dir, src.Selection)
	if err != nil {
		return nil, err
	}
	p := &Packed{Policy: src.Policy, Skipped: listing.Skipped, Unused: listing.Unused}
	objects, err := p.readAll(src, listing.Files)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(p.Skipped, func(a, b folder.Skip) int { return strings.Compare(a.Path, b.Path) })
	if p.Documents == 0 {
		return nil, &NoDocumentsError{src.Dir, p.Skipped}
	}

	src.Progress("Building an image of %d chunks", len(objects))
	// The image is one allocation, too large to reuse the parser's garbage.
	debug.FreeOSMemory()
	if p.Bytes, err = imagewriter.Build(actor, src.Policy.Root(), objects); err != nil {
		return nil, explainSize(err)
	}
	src.Progress("Verifying the image")
	err = parallel.All(
		func() (err error) { p.Image, err = image.Open(p.Bytes, image.MaxBytes); return err },
		func() error { p.SHA256 = sha256.Sum256(p.Bytes); return nil },
	)
	if err != nil {
		return nil, fmt.Errorf("the new image does not verify, which is a fault in knolo-pack: %w", err)
	}
	return p, nil
}

// A NoDocumentsError reports a folder with nothing to pack. An empty image is
// refused because a wrong path would replace a good one with it.
type NoDocumentsError struct {
	Dir     string
	Skipped []folder.Skip
}

func (e *NoDocumentsError) Error() string {
	return fmt.Sprintf("%s has no documents to pack: expected Markdown, MDX, text, reStructuredText or AsciiDoc, or files named by --include", e.Dir)
}

func explainSize(err error) error {
	if errors.Is(err, imagewriter.ErrTooLarge) {
		return fmt.Errorf("%w; drop files with --exclude, or pack the subfolders apart, each with its own --id", err)
	}
	return err
}

// An outcome is what became of one file: objects, a reason to skip it, or problems.
type outcome struct {
	objects  []imagewriter.Object
	size     int
	skip     folder.Reason
	problems []string
	secrets  bool
}

// readAll goes on past a bad file, so that one run names all that need mending.
func (p *Packed) readAll(src Source, files []folder.File) ([]imagewriter.Object, error) {
	var done, reserved atomic.Int64
	reserve := func(size int64) error {
		if reserved.Add(size) > image.MaxBytes {
			return fmt.Errorf("%w: the documents alone are larger", imagewriter.ErrTooLarge)
		}
		return nil
	}
	outcomes := make([]outcome, len(files))
	err := parallel.For(len(files), func(i int) error {
		src.Progress("Reading %d of %d: %s", done.Add(1), len(files), files[i].Path)
		switch text, err := files[i].Read(src.Encoding, reserve); {
		case errors.Is(err, imagewriter.ErrTooLarge):
			return err
		case errors.Is(err, folder.ErrBinary):
			outcomes[i].skip = folder.Binary
		case err != nil:
			outcomes[i].problems = []string{files[i].Path + ": " + err.Error()}
		default:
			outcomes[i] = src.document(files[i].Path, text)
		}
		return nil
	})
	if err != nil {
		return nil, explainSize(err)
	}
	if err := problemsOf(outcomes); err != nil {
		return nil, err
	}
	var objects [][]imagewriter.Object
	for i, o := range outcomes {
		if o.skip != "" {
			p.Skipped = append(p.Skipped, folder.Skip{Path: files[i].Path, Reason: o.skip})
			continue
		}
		objects = append(objects, o.objects)
		p.Documents++
		p.TextBytes += int64(o.size)
	}
	return slices.Concat(objects...), nil
}

func problemsOf(outcomes []outcome) error {
	var lines []string
	secrets := false
	for _, o := range outcomes {
		lines, secrets = append(lines, o.problems...), secrets || o.secrets
	}
	if len(lines) == 0 {
		return nil
	}
	if len(lines) > maxProblems {
		lines = append(lines[:maxProblems], "and more")
	}
	message := "nothing was packed:\n  " + strings.Join(lines, "\n  ")
	if secrets {
		message += "\nAn agent could read these secrets. Remove them, drop their files with --exclude, or pass --allow-secrets."
	}
	return errors.New(message)
}

func (src Source) document(name string, text []byte) outcome {
	if len(bytes.TrimSpace(text)) == 0 {
		return outcome{skip: folder.Empty}
	}
	o := outcome{size: len(text)}
	if !src.AllowSecrets {
		for _, found := range secret.Scan(text, maxProblems+1) {
			o.problems = append(o.problems, fmt.Sprintf("%s:%d: this looks like %s", name, found.Line, found.Kind))
			o.secrets = true
		}
	}
	format, _ := chunk.FormatOf(name)
	title, chunks := chunk.Split(text, format)
	fields := []imagewriter.Field{imagewriter.Text("path", name), imagewriter.Text("title", cmp.Or(title, path.Base(name)))}
	if src.BaseURL != nil {
		fields = append(fields, imagewriter.Text("url", documentURL(*src.BaseURL, name)))
	}
	shared := len(fields)
	o.objects = make([]imagewriter.Object, len(chunks))
	for i, c := range chunks {
		fields = append(fields[:shared],
			imagewriter.Text("locator", fmt.Sprintf("lines %d-%d", c.FirstLine, c.LastLine)),
			imagewriter.Int("offset", int64(c.Start)))
		if c.Heading != "" {
			fields = append(fields, imagewriter.Text("heading", c.Heading))
		}
		o.objects[i] = imagewriter.Object{Kind: document.ChunkKind, Bytes: text[c.Start:c.End], Meta: imagewriter.NewMeta(fields...)}
	}
	return o
}

// ParseBaseURL reads the address under which the documents are published.
func ParseBaseURL(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	switch {
	case err != nil || u.Scheme == "" || u.Opaque != "" || u.Host == "" && u.Scheme != "file":
		return nil, fmt.Errorf("%q is not a whole address, such as https://example.com/docs/", s)
	case u.User != nil:
		return nil, errors.New("the address has a user name or password, which every hit would show")
	}
	return u, nil
}

func documentURL(base url.URL, name string) string {
	escaped := (&url.URL{Path: "/" + name}).EscapedPath()
	base.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + escaped
	base.Path = strings.TrimSuffix(base.Path, "/") + "/" + name
	return base.String()
}
