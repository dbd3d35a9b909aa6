package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/locate"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/pin"
)

// auditor is what the audit commands share.
type auditor struct {
	*app
	dirs      []string // --audit-dir
	imageDirs []string // --images
}

func (a *app) auditCommand() *cobra.Command {
	au := &auditor{app: a}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List, report on, verify and prove the record of what was served",
		Long: `Every search, read and refusal is an entry in a hash-chained journal under the
config's auditDir. These commands need nothing else from the config, so they work
while a pin is broken, and they can run while servers write. All reach one
verdict on a trail, and exit 1 if it is damaged or has lost entries.`,
		Example: `  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit show 42
  knolo-mcp audit report --out report.html
  knolo-mcp audit verify && knolo-mcp audit replay`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return cli.Usagef("audit needs a command: list, show, report, verify, checkpoint, replay, acknowledge, prune, keygen, sign, export or check")
		},
	}
	cmd.PersistentFlags().StringArrayVar(&au.dirs, "audit-dir", nil, "use `DIR` instead of the config's auditDir; no config is then needed (repeatable for list, report, verify and replay)")
	cmd.AddCommand(au.listCommand(), au.showCommand(), au.reportCommand(), au.verifyCommand(), au.checkpointCommand(), au.replayCommand(), au.acknowledgeCommand(),
		au.pruneCommand(), au.keygenCommand(), au.signCommand(), au.exportCommand(), au.checkCommand())
	return cmd
}

func (au *auditor) addImagesFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&au.imageDirs, "images", nil, "also look for old images and policies under `DIR` (repeatable)")
}

// An audit is what one command works on.
type audit struct {
	*printer
	cmd      *cobra.Command
	config   *pin.Config
	trails   []filter.Trail // each has a name if there are several
	images   *shelf.Shelf   // nil for a command that reads none
	progress *cli.Progress
}

// How many trails a command takes.
const (
	oneTrail   = 1
	manyTrails = locate.MaxTrails
)

// run is the one way in which a command opens its trails. Opening writes nothing.
func (au *auditor) run(cmd *cobra.Command, maxTrails int, work func(*audit) error) error {
	request := locate.Request{ConfigNamed: au.config != "", Dirs: slices.DeleteFunc(au.dirs, func(dir string) bool { return dir == "" })}
	if len(request.Dirs) > locate.MaxTrails {
		return cli.Usagef("--audit-dir is given %d times, over the limit of %d", len(request.Dirs), locate.MaxTrails)
	}
	var err error
	if request.Config, err = au.configPath(); err != nil && len(request.Dirs) == 0 {
		return err
	}
	a := &audit{printer: newPrinter(cmd), cmd: cmd, progress: cli.NewProgress(cmd.ErrOrStderr())}
	config, dirs, err := locate.Trails(request, a.warn)
	if err != nil {
		return err
	}
	if len(dirs) > maxTrails {
		return cli.Usagef("audit %s takes one trail, and --audit-dir names %d; run it for each", cmd.Name(), len(dirs))
	}
	a.config, config.AuditDir = config, dirs[0]
	for _, dir := range dirs {
		t := filter.Trail{FS: journal.Dir(dir)}
		if len(dirs) > 1 {
			t.Name = filepath.Clean(dir)
		}
		a.trails = append(a.trails, t)
	}
	if cmd.Flag("images") != nil {
		if a.images, err = shelf.New(config, au.imageDirs); err != nil {
			return err
		}
	}
	defer a.progress.Done()
	return a.buffered(func() error { return work(a) })
}

// reached shows how far a reading has come.
func (a *audit) reached(seq uint64) { a.progress.Update("entry %d", seq) }

func (a *audit) visit(e *trail.Entry) error {
	a.reached(e.Line.Mark.Seq)
	return nil
}

func (a *audit) warn(message string) {
	a.progress.Done()
	a.note("%s: warning: %s", a.cmd.Root().Name(), message)
}

// fail prints why the command fails, and returns the error that makes it exit 1.
func (a *audit) fail(messages ...string) (err error) {
	a.progress.Done()
	for _, message := range messages {
		a.note("%s: %s", a.cmd.Root().Name(), message)
		err = cli.ErrReported
	}
	return err
}

// mention prints on standard error what a verdict warns of, and which spans it did not see.
func (a *audit) mention(t filter.Trail, v *trail.Verdict) {
	a.progress.Done()
	for _, line := range v.Warnings.Lines() {
		a.warn(t.Label(line))
	}
	if note := v.PrunedNote(); note != "" {
		a.note("%s: note: %s", a.cmd.Root().Name(), t.Label(note))
	}
}

// conclude prints a verdict on standard error, and fails unless it is valid.
func (a *audit) conclude(t filter.Trail, v *trail.Verdict) error {
	a.mention(t, v)
	if v.Valid {
		return nil
	}
	if v.Problems.Count > 1 {
		for _, line := range v.Problems.Lines() {
			a.note("%s: problem: %s", a.cmd.Root().Name(), t.Label(line))
		}
	}
	return a.fail(t.Label(v.Err().Error()))
}

// The kinds of file that the audit commands replace. Sign keeps the same rule by
// reading the checkpoint that it extends.
var (
	pageOutput   = replace.Kind{Name: "page that an audit command wrote", Starts: report.StartsAsPage}
	bundleOutput = replace.Kind{Name: "bundle", Starts: proof.StartsAsBundle}
)

func mayReplace(kind replace.Kind, path string) error {
	if err := kind.MayReplace(path); err != nil {
		return cli.Usagef("%w", err)
	}
	return nil
}

// replaceFailedPage keeps an earlier page from being taken for the result of a run that failed.
func replaceFailedPage(path string, isBundle bool, failure error) error {
	if err := replace.File(path, replace.Private, func(w io.Writer) error { return report.WriteFailure(w, isBundle) }); err != nil {
		if _, gone := os.Stat(path); gone == nil {
			return errors.Join(failure, fmt.Errorf("%s is still the page of an earlier run: %w", path, err))
		}
	}
	return failure
}
