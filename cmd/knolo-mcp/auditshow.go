package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

var auditID = regexp.MustCompile(`^(?:[qre]r_[0-9a-f]{24}|[0-9]{1,19})$`)

func (au *auditor) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show one entry, and the exact text that was served",
		Long: `Show the entry with a receipt id (qr_…), a read id (rr_…), the id of an evidence
check (er_…) or a sequence number.
The text that was served is read from the image that was pinned then, which is
found by its digest beside the mounted images or under --images. The call is also
replayed, and a mismatch exits 1.`,
		Example: `  knolo-mcp audit show 42
  knolo-mcp audit show qr_850f042660e64f20b38aee5b --images /backup/images`,
		Args: cobra.ExactArgs(1),
		RunE: au.show,
	}
	au.addImagesFlag(cmd)
	return cmd
}

func (au *auditor) show(cmd *cobra.Command, args []string) (result error) {
	id, err := parseAuditID(args[0])
	if err != nil {
		return err
	}
	dir, shelf, err := au.openWithImages(cmd)
	if err != nil {
		return err
	}
	progress := cli.NewProgress(cmd.ErrOrStderr())
	e, err := trail.Find(cmd.Context(), journal.Dir(dir), id, func(damage *journal.Damage) {
		progress.Done()
		cli.Report(cmd, damage)
		result = cli.ErrReported
	}, func(seq uint64) { progress.Update("entry %d", seq) })
	progress.Done()
	if errors.Is(err, trail.ErrNoEntry) {
		return fmt.Errorf("NOT_FOUND: the journal in %s does not hold %s; audit list shows what it holds, and what was pruned", dir, id)
	} else if err != nil {
		return err
	}
	served, err := shelf.Show(cmd.Context(), e)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(served.Replay, func(r replay.Result) bool { return r.Verdict == replay.Mismatch }) {
		result = cli.ErrReported
	}
	if !au.json {
		printAuditEntry(cmd.OutOrStdout(), e, served)
		return result
	}
	receipts := make([]json.RawMessage, len(e.Receipts))
	for i, r := range e.Receipts {
		receipts[i] = r.JSON()
	}
	if e.Evidence != nil {
		receipts = append(receipts, e.Evidence.JSON())
	}
	if err := cli.PrintJSON(cmd.OutOrStdout(), struct {
		report.Row
		NearTerms []string          `json:"nearTerms,omitempty"`
		Receipts  []json.RawMessage `json:"receipts"`
		*replay.Served
	}{report.RowOf(cmd.Context(), shelf, e), proof.NearTerms(e), receipts, served}); err != nil {
		return err
	}
	return result
}

func printAuditEntry(out io.Writer, e *trail.Entry, served *replay.Served) {
	field := func(name, format string, args ...any) {
		fmt.Fprintf(out, "%-10s %s\n", name, cli.EscapeLine(fmt.Sprintf(format, args...)))
	}
	field("entry", "%d, in %s", e.Line.Mark.Seq, e.Line.Place.File)
	switch e.Type {
	case trail.TypeImport:
		field("imported", "%s; the receipt dates itself %s, which proves nothing", e.Time, e.ClaimedTime())
	case trail.TypeCall:
		field("time", "%s, via %s, in run %s", e.Time, e.Via, e.Run)
	default:
		field("time", "%s, in run %s", e.Time, e.Run)
		field("event", "%s", report.Describe(e))
		return
	}
	for _, who := range [][2]string{
		{"agent", e.Caller.AgentID}, {"user", e.User}, {"host", e.Host}, {"session", e.Caller.SessionID}, {"version", e.ClientVersion},
	} {
		if who[1] != "" {
			field(who[0], "%s", who[1])
		}
	}
	field("tool", "%s", e.Tool)
	if e.Type == trail.TypeImport && len(e.Receipts) > 0 {
		field("query", "%s", e.Receipts[0].Query)
	} else {
		field("arguments", "%s", report.Arguments(e))
	}
	field("outcome", "%s", report.Outcome(e))
	for _, p := range e.Pins {
		field("image", "%s, as %s", p.ImageID, p.Principal)
		field("", "sha256 %s", p.ByteSHA256)
		field("", "state root %s", p.StateRoot)
	}
	for _, r := range served.Replay {
		field("replay", "%s", describeReplay(r))
	}
	if terms := proof.NearTerms(e); len(terms) > 0 {
		field("near terms", "%s", strings.Join(terms, ", "))
	}
	if e.Evidence != nil {
		field("evidence", "%s, which is not replayed: %s", e.Evidence.ReceiptID, e.Evidence.Outcome)
	}
	for _, passage := range served.Passages {
		printAuditPassage(out, passage)
	}
}

func printAuditPassage(out io.Writer, p replay.Passage) {
	name := strings.TrimSuffix(p.ImageID+": "+p.Path, ": ")
	if p.ObjectID != (image.Digest{}) {
		name += " " + p.ObjectID.String()
	}
	if name = cli.EscapeLine(name); p.Start == p.End {
		fmt.Fprintf(out, "%-10s %s\n", "named", name)
		return
	}
	fmt.Fprintf(out, "\n--- %s, bytes %d-%d\n", name, p.Start, p.End)
	if p.Columns != "" {
		fmt.Fprintf(out, "%-10s %s\n", "columns", cli.EscapeLine(p.Columns))
	}
	if p.Text == nil {
		fmt.Fprintf(out, "(the text is unavailable: %s)\n", cli.EscapeLine(p.Error))
		return
	}
	fmt.Fprintln(out, strings.TrimSuffix(cli.Escape(*p.Text), "\n"))
}
