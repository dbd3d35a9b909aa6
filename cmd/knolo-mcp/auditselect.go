package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

// dateFormsHelp ends a help text with the forms of a date, one a line.
var dateFormsHelp = strings.ReplaceAll(filter.WhenForms, "), ", "),\n") + "."

// auditTime is a flag that takes a day, a time or an age.
type auditTime struct {
	text string
	at   *time.Time
	end  bool // whether a day stands for its end
}

func (f *auditTime) String() string { return f.text }
func (f *auditTime) Type() string   { return "DATE" }

func (f *auditTime) Set(text string) error {
	start, end, err := filter.ParseWhen(text, time.Now())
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
	// ignoreEmpty is for the commands of release 0.1, whose scripts may count on it.
	ignoreEmpty
)

// addSelection gives cmd the flags that pick entries, and --images.
func (au *auditor) addSelection(cmd *cobra.Command, empty emptyRule) *filter.Selection {
	s, flags := new(filter.Selection), cmd.Flags()
	flags.Var(&auditTime{at: &s.Since}, "since", "only from this day (2026-03-03, in UTC), RFC 3339 time or age (7d) on")
	flags.Var(&auditTime{at: &s.Until, end: true}, "until", "only up to and including this day, time or age")
	flags.StringVar(&s.Agent, "agent", "", "only calls by the agent with this `ID`")
	flags.StringVar(&s.User, "user", "", "only entries of the operating system's user with this `NAME`")
	flags.StringVar(&s.Image, "image", "", "only calls to the mount with this `ID`, sha256 or state root")
	flags.StringVar(&s.Path, "path", "", "only calls that disclosed the file `PATH`, or one in that folder")
	flags.StringVar(&s.Run, "run", "", "only entries of the server's process with this `ID`")
	flags.StringVar(&s.Call, "call", "", "only the call that its client gave this `ID`, or that has this receipt")
	flags.StringVar(&s.Query, "query", "", "only calls that asked for all these `WORDS`, in any order")
	flags.StringVar(&s.Text, "text", "", "only calls that were shown these `WORDS`, in any case, spacing or markup")
	flags.BoolVar(&s.Stale, "stale", false, "only calls that were shown text which its document no longer has")
	flags.BoolVar(&s.Missed, "missed", false, "only calls that looked for something and did not find it")
	au.addImagesFlag(cmd)
	au.completeImages(cmd)
	ignorable := []string{"agent", "image", "path"}
	named := append([]string{"user", "run", "call", "query", "text"}, ignorable...)
	takeOnce(cmd, append([]string{"since", "until"}, named...)...)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range named {
			switch {
			case !flags.Changed(name) || cmd.Flag(name).Value.String() != "":
			case empty == refuseEmpty || !slices.Contains(ignorable, name):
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

// eachPicked visits the entries that the picker picks, by time. It lists all that
// it can, and then fails if a trail is not valid or an entry cannot be judged.
func (a *audit) eachPicked(picker *filter.Picker, trails []filter.Trail, visit func(filter.Trail, *filter.Picked) error) (result error) {
	var unjudged filter.Unjudged
	verdicts := picker.Each(a.cmd.Context(), trails, &unjudged, a.reached, func(t filter.Trail, picked *filter.Picked) error {
		if a.terminal {
			a.progress.Done() // results on the same terminal are progress enough
		} else {
			a.reached(picked.Line.Mark.Seq)
		}
		return visit(t, picked)
	})
	for i, verdict := range verdicts {
		result = cmp.Or(a.conclude(trails[i], verdict), result)
	}
	return cmp.Or(a.fail(unjudged.Lines()...), result)
}
