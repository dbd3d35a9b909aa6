package main

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

// dateFormsHelp ends a help text with the forms of a date, one a line.
var dateFormsHelp = strings.ReplaceAll(trail.WhenForms, "), ", "),\n") + "."

// auditTime is a flag that takes a day, a time or an age.
type auditTime struct {
	text string
	at   *time.Time
	end  bool // whether a day stands for its end
}

func (f *auditTime) String() string { return f.text }
func (f *auditTime) Type() string   { return "DATE" }

func (f *auditTime) Set(text string) error {
	start, end, err := trail.ParseWhen(text, time.Now())
	f.text, *f.at = text, start
	if f.end {
		*f.at = end
	}
	return err
}

// An emptyRule says what a command does with an empty --agent, --image or --path.
type emptyRule int

const (
	// refuseEmpty keeps an unset shell variable from widening a file for others to everyone's calls.
	refuseEmpty emptyRule = iota
	// ignoreEmpty is for the commands of the first release, whose scripts may count on it.
	ignoreEmpty
)

// addSelection gives cmd the flags that pick entries, and --images.
func (au *auditor) addSelection(cmd *cobra.Command, empty emptyRule) *report.Selection {
	s, flags := new(report.Selection), cmd.Flags()
	flags.Var(&auditTime{at: &s.Since}, "since", "only from this day (2026-03-03, in UTC), RFC 3339 time or age (7d) on")
	flags.Var(&auditTime{at: &s.Until, end: true}, "until", "only up to and including this day, time or age")
	flags.StringVar(&s.Agent, "agent", "", "only calls by the agent with this `ID`")
	flags.StringVar(&s.User, "user", "", "only entries of the operating system's user with this `NAME`")
	flags.StringVar(&s.Image, "image", "", "only calls to the mount with this `ID`, sha256 or state root")
	flags.StringVar(&s.Path, "path", "", "only calls that disclosed the file `PATH`, or one in that folder")
	flags.StringVar(&s.Text, "text", "", "only calls that were shown these `WORDS`, in any case or spacing")
	flags.BoolVar(&s.Stale, "stale", false, "only calls that were shown text which its document no longer has")
	flags.BoolVar(&s.Missed, "missed", false, "only searches with no hit, or with words that no document had")
	au.addImagesFlag(cmd)
	au.completeImages(cmd)
	takeOnce(cmd, "since", "until", "agent", "user", "image", "path", "text")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range []string{"agent", "user", "image", "path", "text"} {
			switch {
			case !flags.Changed(name) || cmd.Flag(name).Value.String() != "":
			case empty == refuseEmpty || name == "user" || name == "text":
				return cli.Usagef("--%s cannot be empty", name)
			default:
				cli.Warn(cmd, "--"+name+" is empty, so it keeps every entry")
			}
		}
		if err := s.Check(); err != nil {
			return cli.Usagef("%w", err)
		}
		return nil
	}
	return s
}

// eachPicked visits the entries that picker picks, by time. It reports damage
// and what cannot be judged, and goes on so that the rest can be seen, but
// fails at the end.
func eachPicked(cmd *cobra.Command, picker *report.Picker, trails []report.Trail, visit func(report.Trail, *report.Picked) error) (result error) {
	progress := cli.NewProgress(cmd.ErrOrStderr())
	toTerminal := cli.IsTerminal(cmd.OutOrStdout())
	defer progress.Done()
	var unjudged report.Unjudged
	for listed := range report.Merge(cmd.Context(), trails...) {
		if listed.Err != nil {
			progress.Done()
			cli.Report(cmd, listed.Trail.Wrap(listed.Err))
			result = cli.ErrReported
			continue
		}
		if listed.Entry.Type == trail.TypeLost { // which a filter would hide
			progress.Done()
			cli.Warn(cmd, cli.EscapeLine(listed.Trail.Wrap(errors.New("entries are missing: "+listed.Entry.Loss())).Error()))
		}
		picked, err := picker.Pick(cmd.Context(), listed.Entry)
		if err != nil {
			unjudged.Add(listed.Trail, listed.Entry, err)
		}
		if picked != nil && toTerminal {
			progress.Done() // results on the same terminal are progress enough
		} else {
			progress.Update("entry %d", listed.Entry.Line.Mark.Seq)
		}
		if picked == nil {
			continue
		}
		if err := visit(listed.Trail, picked); err != nil {
			return err
		}
	}
	progress.Done()
	for _, line := range unjudged.Lines() {
		cli.Report(cmd, errors.New(cli.EscapeLine(line)))
		result = cli.ErrReported
	}
	return cmp.Or(cmd.Context().Err(), result)
}
