// Package pack turns a folder of documents into a pinned image.
//
// [Build] is a function of the documents' paths and content, the policy and the
// options that shape the text, and of nothing else. [Publish] writes its result
// and moves the pin. [Request.Update] does both by a mount's recipe, and stops
// between them at a surprise.
package pack

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
	"github.com/knolomcp/knolo-mcp/policy"
)

// actor is the author of every image's commit. It carries no version, so that
// an upgrade alone moves no pin.
const actor = "knolo-pack"

// maxProblems is how many bad files and secrets one run names.
const maxProblems = 20

// A Packed is a verified image that is not yet on the disk.
type Packed struct {
	Bytes  []byte
	SHA256 image.Digest
	Image  *image.Image
	Policy *policy.Policy

	Documents int            // that have text
	Chunks    int            // that have text, which cards do not
	Omissions []Omission     // sorted by path
	Formats   map[string]int // documents by the name of their format
	TextBytes int64
	// Figures counts those that were met, and Pictures those that are stored.
	Figures, Pictures int
	// Carried counts the files whose text is a program's, taken from the pinned image.
	Carried  int
	Warnings []string
	Skipped  []folder.Skip // sorted by path
	Unused   []folder.Glob
	Rules    folder.Rules

	withdrawnByDigest []recipe.Withdrawal // with the paths that they have now
}

// Build packs the documents of a folder.
func Build(ctx context.Context, src Source) (*Packed, error) {
	if src.Progress == nil {
		src.Progress = func(string, ...any) {}
	}
	listing, err := folder.List(src.Dir, src.Selection)
	if err != nil {
		return nil, err
	}
	p := &Packed{Policy: src.Policy, Formats: map[string]int{}, Skipped: listing.Skipped, Unused: listing.Unused}
	objects, err := p.readAll(ctx, src, listing.Files)
	if err != nil {
		return nil, err
	}
	p.Rules = listing.Rules()
	slices.SortFunc(p.Skipped, func(a, b folder.Skip) int { return strings.Compare(a.Path, b.Path) })
	if p.Documents == 0 {
		return nil, &NoDocumentsError{src.Dir, p.Skipped, p.Warnings}
	}

	src.Progress("Building an image of %d chunks", p.Chunks)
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
	Dir      string
	Skipped  []folder.Skip
	Warnings []string
}

func (e *NoDocumentsError) Error() string {
	var names []string
	for _, format := range Formats() {
		names = append(names, format.Name)
	}
	return fmt.Sprintf("%s has no documents to pack: expected %s, or files named by --include", e.Dir, strings.Join(names, ", "))
}

func explainSize(err error) error {
	if errors.Is(err, imagewriter.ErrTooLarge) {
		return fmt.Errorf("%w; drop files with --exclude, or pack the subfolders apart, each with its own --id", err)
	}
	return err
}

// readAll goes on past a bad file, so that one run names all that need mending.
func (p *Packed) readAll(ctx context.Context, src Source, files []folder.File) ([]imagewriter.Object, error) {
	r := newReader(src)
	outcomes, err := r.readEach(ctx, files)
	if err != nil {
		return nil, explainSize(err)
	}
	var passedOver []outcome
	for _, skip := range p.Skipped {
		if skip.Warning != "" {
			o := r.leftOut(skip.Path, skip.Reason, skip.Warning)
			passedOver, p.Warnings = append(passedOver, o), append(p.Warnings, o.warnings...)
		}
	}
	if err := problemsOf(append(passedOver, outcomes...)); err != nil {
		return nil, err
	}
	var objects [][]imagewriter.Object
	for i, o := range outcomes {
		p.Warnings = append(p.Warnings, o.warnings...)
		objects = append(objects, o.objects)
		if c := o.card; c != nil && len(c.LeftOut)+len(c.Gaps) > 0 {
			p.Omissions = append(p.Omissions, Omission{c.Path, c.LeftOut, c.Gaps, c.UnreadPages})
		}
		if o.card != nil {
			p.Figures, p.Pictures = p.Figures+o.card.Figures, p.Pictures+o.card.Pictures
		}
		if o.carried {
			p.Carried++
		}
		if o.withdrawn != "" {
			p.withdrawnByDigest = append(p.withdrawnByDigest, recipe.Withdrawal{Path: files[i].Path, SHA256: o.withdrawn})
		}
		if o.skip != "" {
			p.Skipped = append(p.Skipped, folder.Skip{Path: files[i].Path, Reason: o.skip, Warning: o.why})
			continue
		}
		p.Chunks += o.chunks
		p.Documents++
		p.Formats[o.card.Format]++
		p.TextBytes += int64(o.size)
	}
	return slices.Concat(objects...), nil
}

// readEach reads files side by side. Those that LibreOffice converts wait for
// it and not for a core, and share its slow start if they come together.
func (r *reader) readEach(ctx context.Context, files []folder.File) ([]outcome, error) {
	var alone, batched []int
	for i, f := range files {
		if r.Reading.LibreOffice != nil && f.Format != nil && f.Format.Batched {
			batched = append(batched, i)
		} else {
			alone = append(alone, i)
		}
	}
	var done atomic.Int64
	outcomes := make([]outcome, len(files))
	readFile := func(i int) (err error) {
		r.Progress("Reading %d of %d: %s", done.Add(1), len(files), files[i].Path)
		outcomes[i], err = r.read(ctx, files[i])
		return err
	}
	for batch := range slices.Chunk(batched, soffice.BatchSize) {
		jobs := make([]func() error, len(batch))
		for n, i := range batch {
			jobs[n] = func() error { return readFile(i) }
		}
		if err := parallel.All(jobs...); err != nil {
			return nil, err
		}
	}
	return outcomes, parallel.For(len(alone), func(n int) error { return readFile(alone[n]) })
}

func problemsOf(outcomes []outcome) error {
	var lines []string
	secrets := false
	for _, o := range outcomes {
		lines, secrets = append(append(lines, o.problems...), o.secrets...), secrets || len(o.secrets) > 0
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
