package trail

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// maxFindings bounds each list in a [Report].
const maxFindings = 20

// NoEntries is the warning for a folder that holds no trail.
const NoEntries = "there are no entries: nothing was recorded here, or the journal was deleted"

// Report is what [Verify] found.
type Report struct {
	Valid      bool         `json:"valid"`
	Entries    int          `json:"entries"`
	Imported   int          `json:"imported"`
	Receipts   int          `json:"receipts"`
	LooseFiles int          `json:"looseFiles"`
	FirstSeq   uint64       `json:"firstSeq"` // above 1 after a prune
	Head       journal.Head `json:"head"`
	Problems   Findings     `json:"problems"` // each makes the trail invalid
	Warnings   Findings     `json:"warnings"`
}

// AddProblem makes the trail invalid, for a check that was made beside [Verify].
func (r *Report) AddProblem(problem error) {
	r.Problems.add(journal.Place{}, "%v", problem)
	r.Valid = false
}

// Findings are the first few of a kind, in the order found, and their number.
type Findings struct {
	Count int       `json:"count"`
	First []Finding `json:"first"`
}

// Finding is something amiss, and where.
type Finding struct {
	Seq     uint64 `json:"seq,omitempty"`
	File    string `json:"file,omitempty"` // within the audit folder
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"` // names the place too
}

func (f *Findings) add(at journal.Place, format string, args ...any) {
	f.Count++
	if len(f.First) >= maxFindings {
		return
	}
	message := fmt.Sprintf(format, args...)
	if place := at.String(); place != "" {
		message = place + ": " + message
	}
	f.First = append(f.First, Finding{at.Seq, at.File, at.Line, message})
}

// Verify checks the chain, every receipt's digests and the loose files, and
// that the journal still holds each checkpoint. It calls progress with the
// number of entries read. An error means that it could not finish.
func Verify(ctx context.Context, fsys fs.FS, checkpoints []journal.Head, progress func(int)) (*Report, error) {
	read := 0
	return VerifyEach(ctx, fsys, checkpoints, func(*Entry) error {
		read++
		progress(read)
		return nil
	})
}

// VerifyEach is [Verify] for a caller that needs the entries too. It passes
// each one that can be read to visit, whose error ends it.
func VerifyEach(ctx context.Context, fsys fs.FS, checkpoints []journal.Head, visit func(*Entry) error) (*Report, error) {
	v := &verifier{unmet: slices.Clone(checkpoints)}
	v.Problems.First, v.Warnings.First = []Finding{}, []Finding{}
	// In this order, so that the view holds the entry of every file listed,
	// and is no older than the last head written.
	written, note := journal.LastWritten(fsys)
	loose, err := listLoose(fsys, note, &v.Report)
	if err != nil {
		return nil, err
	}
	view, err := journal.Open(fsys)
	if err != nil {
		return nil, err
	}
	for e, err := range scan(ctx, view.Read(journal.Mark{}), nil) {
		if damage := AsDamage(err); damage != nil {
			v.Problems.add(damage.Place, "%s", damage.Reason)
			continue
		}
		if err != nil {
			return nil, err
		}
		v.entry(e)
		loose.entry(e)
		if err := visit(e); err != nil {
			return nil, err
		}
	}
	switch {
	case v.Entries > 0 || v.Problems.Count > 0:
	case Deleted(fsys):
		v.Problems.add(journal.ErrDeleted.Place, "%s", journal.ErrDeleted.Reason)
	default:
		v.Warnings.add(journal.Place{}, NoEntries)
	}
	v.checkEnds(view, written)
	loose.finish()
	v.noteImports()
	v.Valid = v.Problems.Count == 0
	return &v.Report, nil
}

type verifier struct {
	Report
	unmet []journal.Head // checkpoints not yet passed
	// start is the entry before the first, which a prune must vouch for.
	start      journal.Head
	startPlace journal.Place
	vouched    bool
	pruned     uint64 // the last entry that a prune says it removes
}

func (v *verifier) entry(e *Entry) {
	line := &e.Line
	if line.First {
		v.FirstSeq, v.startPlace = line.Mark.Seq, line.Place
		v.start = startOf(e)
		v.vouched = v.start.Seq == 0
		v.pass(v.start, line.Place)
	}
	v.Entries++
	v.Receipts += len(e.stored())
	v.Head = line.Mark.Head
	v.pass(v.Head, line.Place)
	switch e.Type {
	case TypeImport:
		v.Imported++
	case TypeTorn:
		v.Warnings.add(line.Place, "at %s an interrupted write of %d bytes was set aside in journal/%s", e.Time, e.Torn.Bytes, e.Torn.File)
	case TypeLost:
		v.Warnings.add(line.Place, "%s", e.Loss())
	case TypePrune:
		v.vouched = v.vouched || e.vouchesFor(v.start)
		for _, segment := range e.Prune.Segments {
			v.pruned = max(v.pruned, segment.Last.Seq)
		}
	}
}

// noteImports comes first among the warnings, so that no others can crowd it out.
func (v *verifier) noteImports() {
	if v.Imported == 0 {
		return
	}
	note := Finding{Message: fmt.Sprintf("%d of the entries were imported from receipt files, and not recorded as they were served: "+
		"nothing shows when those were written, or that none is missing", v.Imported)}
	v.Warnings.Count++
	v.Warnings.First = slices.Insert(v.Warnings.First[:min(len(v.Warnings.First), maxFindings-1)], 0, note)
}

// pass tests the checkpoints for an entry.
func (v *verifier) pass(head journal.Head, at journal.Place) {
	v.unmet = slices.DeleteFunc(v.unmet, func(checkpoint journal.Head) bool {
		if checkpoint.Seq == head.Seq && checkpoint != head {
			v.Problems.add(at, "the journal has %s where the checkpoint has %s: it was rewritten at or before this entry, or is another journal", head, checkpoint)
		}
		return checkpoint.Seq == head.Seq
	})
}

func (v *verifier) checkEnds(view *journal.View, written journal.Mark) {
	if v.start.Seq > 0 && !v.vouched {
		v.Problems.add(v.startPlace, "%s", unaccounted(v.start))
	}
	if v.FirstSeq > 0 && v.pruned >= v.FirstSeq {
		v.Warnings.add(v.startPlace, "a prune of the entries up to %d has not finished; if none is running, run it again", v.pruned)
	}
	end := journal.Place{Seq: v.Head.Seq + 1}
	for _, checkpoint := range v.unmet {
		switch at := (journal.Place{Seq: checkpoint.Seq}); {
		case checkpoint == journal.Head{}: // taken of an empty journal
		case checkpoint.Seq > v.Head.Seq:
			v.Problems.add(end, "the journal ends at entry %d, but the checkpoint is of entry %d: its tail was cut off", v.Head.Seq, checkpoint.Seq)
		case checkpoint.Seq < v.start.Seq && v.vouched:
			v.Problems.add(at, "the checkpoint's entry was pruned, so it proves nothing now; use one taken at entry %d or later", v.start.Seq)
		default:
			v.Problems.add(at, "the checkpoint's entry is missing or damaged")
		}
	}
	// A copy taken while servers ran may have a hint that is a few lines ahead of its segment.
	switch segments := view.Segments(); {
	case written.Seq > 0 && (len(segments) == 0 || slices.Max(segments) < written.Segment):
		v.Problems.add(end, "the last segment is missing: journal.state says that entries %d to %d were written to it", written.Segment, written.Seq)
	case written.Seq > v.Head.Seq && v.Problems.Count == 0:
		v.Warnings.add(end, "the journal ends at entry %d, although journal.state says that entry %d was written", v.Head.Seq, written.Seq)
	}
	if torn := view.TornBytes(); torn > 0 {
		v.Warnings.add(end, "the journal ends in an interrupted write of %d bytes, which the next call sets aside", torn)
	}
}

// Checkpoint returns the journal's head. Kept elsewhere, it shows later
// whether anything up to here was rewritten or cut off.
func Checkpoint(fsys fs.FS) (journal.Head, error) {
	if Deleted(fsys) {
		return journal.Head{}, journal.ErrDeleted
	}
	view, err := journal.Open(fsys)
	if err != nil {
		return journal.Head{}, err
	}
	return view.Head()
}
