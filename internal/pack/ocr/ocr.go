// Package ocr reads the text in a bitmap with the installed Tesseract.
//
// Tesseract is given only pixels that our own decoders made, on its standard
// input, so it sees no stranger's file and no file name, and writes no file.
package ocr

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/pack/program"
)

// DPI is the resolution to render a page at. 300 costs nearly twice as much,
// and read no better.
const DPI = 200

// PageLimit is how long Tesseract may take over one page, held one way up.
const PageLimit = 3 * time.Minute

var tesseract = program.Spec{
	Command: "tesseract",
	Places: map[string][]string{
		"darwin":  {"/opt/homebrew/bin/tesseract", "/usr/local/bin/tesseract", "/opt/local/bin/tesseract"},
		"windows": {`${ProgramFiles}\Tesseract-OCR\tesseract.exe`, `${LOCALAPPDATA}\Programs\Tesseract-OCR\tesseract.exe`},
	},
	Install: program.Install{
		Debian:  "sudo apt install tesseract-ocr",
		MacOS:   "brew install tesseract",
		Windows: "winget install UB-Mannheim.TesseractOCR",
	},
}

var languageName = regexp.MustCompile(`\A(script/)?[A-Za-z][A-Za-z0-9_]*\z`)

// An Engine runs Tesseract on as many pages at once as there are cores. It
// looks for the program only when a page needs it. It is safe for concurrent use.
type Engine struct {
	languages string
	limit     time.Duration
	slots     chan struct{}

	found   sync.Once
	program program.Program
	release string
	missing error
}

// New returns an engine for languages as Tesseract names them: "eng", or "eng+deu".
func New(languages string) (*Engine, error) {
	for language := range strings.SplitSeq(languages, "+") {
		if !languageName.MatchString(language) {
			return nil, fmt.Errorf("%q is no list of languages for OCR; expected Tesseract's names, as in eng or eng+deu", languages)
		}
	}
	return &Engine{languages: languages, limit: PageLimit, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}, nil
}

// Languages returns what [New] was given.
func (e *Engine) Languages() string { return e.languages }

// Release names the installed program, as in "tesseract 5.3.0". If it or one
// of the languages is not installed, the error is a [*program.MissingError].
func (e *Engine) Release(ctx context.Context) (string, error) {
	e.found.Do(func() { e.missing = e.find(context.WithoutCancel(ctx)) })
	return e.release, e.missing
}

func (e *Engine) find(ctx context.Context) (err error) {
	if e.program, err = program.Find(tesseract); err != nil {
		return err
	}
	if e.release, err = e.program.Release(ctx); err != nil {
		return err
	}
	// Tesseract goes on without a language that it lacks, if it has another.
	out, err := e.program.Run(ctx, program.Call{Args: []string{"--list-langs"}, Limit: time.Minute})
	if err != nil {
		return fmt.Errorf("cannot list the languages for OCR: %s", err.Error())
	}
	_, list, _ := strings.Cut(string(out.Stdout), "\n")
	installed := strings.Fields(strings.ReplaceAll(list, `\`, "/"))
	for language := range strings.SplitSeq(e.languages, "+") {
		if !slices.Contains(installed, language) {
			return missingLanguage(language, installed)
		}
	}
	return nil
}

func missingLanguage(language string, installed []string) error {
	return &program.MissingError{
		Problem: fmt.Sprintf("tesseract lacks the language %q (it has: %s)", language, strings.Join(installed, ", ")),
		Install: program.Install{
			Debian:  "sudo apt install tesseract-ocr-" + strings.NewReplacer("_", "-", "/", "-").Replace(strings.ToLower(language)),
			MacOS:   "brew install tesseract-lang",
			Windows: `run Tesseract's installer again, and tick it under "Additional language data"`,
		},
	}
}

// A Job is a page that is being read.
type Job struct {
	done chan struct{}
	page Page
	err  error
}

// Start begins to read a bitmap, whose resolution is dpi, or 0 if unknown. It
// waits for a free core first, so a caller that starts page after page holds
// few bitmaps. The caller may reuse the bitmap when Start has returned.
func (e *Engine) Start(ctx context.Context, bitmap image.Image, dpi int) (*Job, error) {
	if _, err := e.Release(ctx); err != nil {
		return nil, err
	}
	select {
	case e.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	job, pixels := &Job{done: make(chan struct{})}, grayOf(bitmap)
	go func() {
		eraseRules(pixels)
		job.page, job.err = e.read(ctx, pixels, dpi)
		<-e.slots
		close(job.done)
	}()
	return job, nil
}

// Wait returns the page. A crash or a hang is a [*program.Failure].
func (j *Job) Wait() (Page, error) {
	<-j.done
	return j.page, j.err
}

// read finds the way up from the first attempt's own words, so that an upright
// page costs one run, and no result depends on Tesseract's optional data for
// orientation. Tesseract reads lines that run to the right or downwards.
func (e *Engine) read(ctx context.Context, pixels *image.Gray, dpi int) (Page, error) {
	first, err := e.recognize(ctx, pixels, dpi)
	if err != nil || len(first.Lines) == 0 {
		return first, err
	}
	page, quarters := first.upright(), 2
	if first.sideways() {
		quarters = 1
	}
	if first.confidence() >= sureConfidence {
		return page.judged(), nil
	}
	// Tables and faint print are as doubtful, so a few lines are tried before the whole page.
	sample, area := first.sample()
	trial, err := e.recognize(ctx, turnedRight(grayOf(pixels.SubImage(area)), quarters), dpi)
	if err != nil || trial.confidence() <= sample.confidence() {
		return page.judged(), err
	}
	second, err := e.recognize(ctx, turnedRight(pixels, quarters), dpi)
	if second.confidence() > first.confidence() {
		page = second.upright()
	}
	return page.judged(), err
}

func (e *Engine) recognize(ctx context.Context, pixels *image.Gray, dpi int) (Page, error) {
	args := []string{"stdin", "stdout", "-l", e.languages, "-c", "tessedit_create_tsv=1"}
	if dpi > 0 {
		args = append(args, "--dpi", strconv.Itoa(dpi))
	}
	size := pixels.Rect.Size()
	pgm := append(fmt.Appendf(nil, "P5\n%d %d\n255\n", size.X, size.Y), pixels.Pix...)
	// Tesseract's own threads gain little, and fight those of the other pages.
	call := program.Call{Args: args, Env: []string{"OMP_THREAD_LIMIT=1"}, Stdin: bytes.NewReader(pgm), Limit: e.limit}
	out, err := e.program.Run(ctx, call)
	if err != nil {
		return Page{}, err
	}
	lines, ok := parseTSV(string(out.Stdout))
	if !ok {
		return Page{}, &program.Failure{Command: tesseract.Command, What: "did not print its table of words"}
	}
	return Page{Size: size, Lines: lines}, nil
}
