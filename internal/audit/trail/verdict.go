package trail

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// maxFindings bounds each list in a [Verdict].
const maxFindings = 20

// A Status is a verdict in a word.
type Status string

// The statuses.
const (
	Sound     Status = "sound"
	Unchecked Status = "unchecked" // nothing was found amiss, but not all could be checked
	Missing   Status = "missing"   // entries were lost, and the rest are as they were written
	Damaged   Status = "damaged"
)

// Worse returns the graver of two statuses.
func Worse(a, b Status) Status {
	order := []Status{Sound, Unchecked, Missing, Damaged}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// A Verdict is what [Read] found.
type Verdict struct {
	// Valid says that there are no Problems. The Status is then [Missing] if losses
	// were acknowledged, and [Unchecked] if no journal vouches for some receipts.
	Valid      bool         `json:"valid"`
	Status     Status       `json:"status"`
	Entries    int          `json:"entries"`
	Imported   int          `json:"imported"`
	Receipts   int          `json:"receipts"`
	LooseFiles int          `json:"looseFiles"`
	FirstSeq   uint64       `json:"firstSeq"` // above 1 after a prune
	Head       journal.Head `json:"head"`     // zero if there is no journal
	// Pruned is the last segment that was pruned before the first entry.
	Pruned   *PrunedSegment `json:"-"`
	Losses   []Loss         `json:"losses,omitempty"`
	Problems Findings       `json:"problems"`
	Warnings Findings       `json:"warnings"`
	// ClockWentBack is one of the Warnings, for a page that words it anew.
	ClockWentBack bool `json:"-"`

	// beyondLosses is the first problem that no acknowledgement would settle.
	beyondLosses string
	cause        error // why the reading did not finish
}

func newVerdict() *Verdict {
	return &Verdict{Valid: true, Status: Sound, Problems: Findings{First: []Finding{}}, Warnings: Findings{First: []Finding{}}}
}

// AddProblem makes the trail invalid, for a check that was made beside [Read].
func (v *Verdict) AddProblem(status Status, problem error) {
	v.problem(status, journal.Place{}, "%v", problem)
}

func (v *Verdict) problem(status Status, at journal.Place, format string, args ...any) {
	v.fail(status)
	finding := findingAt(at, format, args...)
	v.beyondLosses = cmp.Or(v.beyondLosses, finding.Message)
	v.Problems.add(finding)
}

// fail lets the status of an invalid trail name why it is invalid, whatever else is known of it.
func (v *Verdict) fail(status Status) {
	if v.Valid {
		v.Valid, v.Status = false, status
	}
	v.Status = Worse(v.Status, status)
}

// qualify sets the status of a trail that is valid all the same.
func (v *Verdict) qualify(status Status) {
	if v.Valid {
		v.Status = Worse(v.Status, status)
	}
}

func (v *Verdict) warn(at journal.Place, format string, args ...any) {
	v.Warnings.add(findingAt(at, format, args...))
}

// Unfinished returns the error that cut the reading short, or nil.
func (v *Verdict) Unfinished() error { return v.cause }

// Err says why the trail is not valid. It is nil if it is.
func (v *Verdict) Err() error {
	switch {
	case v.Valid:
		return nil
	case v.cause != nil:
		return v.cause
	case v.beyondLosses != "" && v.Status == Missing && len(v.OpenLosses()) > 0:
		return fmt.Errorf("the audit trail does not verify: %s; also, %s", v.Problems.First[0].Message, v.beyondLosses)
	case v.beyondLosses != "":
		return fmt.Errorf("the audit trail does not verify: %s", v.beyondLosses)
	}
	return fmt.Errorf("the audit trail does not verify: %s; %s", v.Problems.First[0].Message, acknowledgeAdvice)
}

// RequireJournal fails for a folder that holds only receipts, since that has no head to vouch for.
func (v *Verdict) RequireJournal() error {
	if v.Head.Seq == 0 {
		return errors.New("the folder holds only receipts; a server's first call imports them into a journal")
	}
	return nil
}

// acknowledgeAdvice is for the operator of a trail whose only problems are losses.
const acknowledgeAdvice = "once you know why, run knolo-mcp audit acknowledge --reason TEXT"

// OnlyLosses reports whether an acknowledgement would settle every problem.
func (v *Verdict) OnlyLosses() bool { return v.beyondLosses == "" }

// OpenLosses returns those that nobody has acknowledged.
func (v *Verdict) OpenLosses() []Loss {
	return slices.DeleteFunc(slices.Clone(v.Losses), func(l Loss) bool { return l.Acknowledged != nil })
}

// PrunedNote says which span a prune has taken out of sight, or is empty.
func (v *Verdict) PrunedNote() string {
	if v.Pruned == nil {
		return ""
	}
	return fmt.Sprintf("the entries up to number %d, the latest from %s, were pruned and are not covered", v.Pruned.Last.Seq, v.Pruned.Newest)
}

// Findings are the first few of a kind, and their number.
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

func findingAt(at journal.Place, format string, args ...any) Finding {
	message := fmt.Sprintf(format, args...)
	if place := at.String(); place != "" {
		message = place + ": " + message
	}
	return Finding{at.Seq, at.File, at.Line, message}
}

func (f *Findings) add(finding Finding) {
	f.Count++
	if len(f.First) < maxFindings {
		f.First = append(f.First, finding)
	}
}

// addFirst is for a finding that no others may crowd out.
func (f *Findings) addFirst(finding Finding) {
	f.Count++
	f.First = slices.Insert(f.First[:min(len(f.First), maxFindings-1)], 0, finding)
}

// Lines gives each finding a line, and those that are not listed one more.
func (f Findings) Lines() (lines []string) {
	for _, finding := range f.First {
		lines = append(lines, finding.Message)
	}
	if more := f.Count - len(f.First); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
