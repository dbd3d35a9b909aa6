package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// auditor is what the audit commands share.
type auditor struct {
	*app
	dir       string   // --audit-dir
	imageDirs []string // --images
}

func (a *app) auditCommand() *cobra.Command {
	au := &auditor{app: a}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List, show, verify, replay and prune the record of what was served",
		Long: `Every search, read and refusal is an entry in a hash-chained journal under the
config's auditDir. These commands need nothing else from the config, so they work
while a pin is broken, and they can run while servers write.`,
		Example: `  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit show 42
  knolo-mcp audit verify && knolo-mcp audit replay`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return cli.Usagef("audit needs a command: list, show, verify, checkpoint, replay or prune")
		},
	}
	cmd.PersistentFlags().StringVar(&au.dir, "audit-dir", "", "use `DIR` instead of the config's auditDir; no config is then needed")
	cmd.AddCommand(au.listCommand(), au.showCommand(), au.verifyCommand(), au.checkpointCommand(), au.replayCommand(), au.pruneCommand())
	return cmd
}

// open returns the config, as far as an audit needs it. A folder that holds
// only Knolo's receipts is taken over first.
func (au *auditor) open(cmd *cobra.Command) (*pin.Config, error) {
	config, err := au.findConfig(cmd)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(config.AuditDir); os.IsNotExist(err) && au.dir == "" {
		cli.Warn(cmd, fmt.Sprintf("%s does not exist: nothing has been recorded there, or it was deleted", config.AuditDir))
	} else if err != nil {
		return nil, err
	}
	return config, trail.TakeOver(cmd.Context(), config.AuditDir, func(message string) { cli.Warn(cmd, message) })
}

func (au *auditor) findConfig(cmd *cobra.Command) (*pin.Config, error) {
	path, err := au.configPath()
	if err != nil && au.dir != "" {
		return &pin.Config{AuditDir: au.dir}, nil
	} else if err != nil {
		return nil, err
	}
	config, err := pin.ReadConfig(path)
	if err != nil {
		config = &pin.Config{AuditDir: configedit.AuditDir(path)}
		if config.AuditDir == "" {
			return nil, err
		}
		cli.Warn(cmd, fmt.Sprintf("only the config's auditDir is used: %v", err))
	}
	if au.dir != "" {
		config.AuditDir = au.dir
	}
	return config, nil
}

func (au *auditor) addImagesFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&au.imageDirs, "images", nil, "also look for old images and policies under `DIR` (repeatable)")
}

func (au *auditor) openWithImages(cmd *cobra.Command) (auditDir string, shelf *replay.Shelf, err error) {
	config, err := au.open(cmd)
	if err != nil {
		return "", nil, err
	}
	shelf, err = replay.NewShelf(config, au.imageDirs)
	return config.AuditDir, shelf, err
}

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

// addFilter gives cmd the flags that pick entries.
func (au *auditor) addFilter(cmd *cobra.Command) *trail.Filter {
	filter, flags := &trail.Filter{ImagesNamed: tools.ImagesNamed}, cmd.Flags()
	flags.Var(&auditTime{at: &filter.Since}, "since", "only from this day (2026-03-03, in UTC), RFC 3339 time or age (7d) on")
	flags.Var(&auditTime{at: &filter.Until, end: true}, "until", "only up to and including this day, time or age")
	flags.StringVar(&filter.Agent, "agent", "", "only calls by the agent with this `ID`")
	flags.StringVar(&filter.Image, "image", "", "only calls to the mount with this `ID`, sha256 or state root")
	flags.StringVar(&filter.Path, "path", "", "only calls that disclosed the file `PATH`, or one in that folder")
	au.completeImages(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !filter.Until.IsZero() && !filter.Since.Before(filter.Until) {
			return cli.Usagef("--since is after --until")
		}
		return nil
	}
	return filter
}

// eachAuditEntry visits the entries that filter picks. It reports damage as it
// meets it and goes on, so that the rest can be seen, but fails at the end.
func eachAuditEntry(cmd *cobra.Command, auditDir string, filter *trail.Filter, visit func(*trail.Entry) error) (result error) {
	// Results on the same terminal are progress enough.
	progress := cli.NewProgress(cmd.ErrOrStderr())
	toTerminal := cli.IsTerminal(cmd.OutOrStdout())
	defer progress.Done()
	for e, err := range trail.Entries(cmd.Context(), journal.Dir(auditDir)) {
		switch {
		case trail.AsDamage(err) != nil:
			progress.Done()
			cli.Report(cmd, err)
			result = cli.ErrReported
		case err != nil:
			return err
		case filter.Match(e):
			if toTerminal {
				progress.Done()
			} else {
				progress.Update("entry %d", e.Line.Mark.Seq)
			}
			if err := visit(e); err != nil {
				return err
			}
		default:
			progress.Update("entry %d", e.Line.Mark.Seq)
		}
	}
	return result
}
