package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List entries, oldest first",
		Long: `List the journal's entries, oldest first. With --json, print one JSON object a
line, for a log collector. Times are in UTC. A date is
` + dateFormsHelp,
		Example: `  knolo-mcp audit list --since 7d
  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit list --image handbook --path people/ --json`,
		Args: cobra.NoArgs,
	}
	filter := au.addFilter(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := au.open(cmd)
		if err != nil {
			return err
		}
		return withAuditOutput(cmd, func(out io.Writer) error {
			return eachAuditEntry(cmd, config.AuditDir, filter, func(e *trail.Entry) error {
				if au.json {
					return cli.PrintJSON(out, auditRowOf(e))
				}
				_, err := fmt.Fprintln(out, cli.EscapeLine(fmt.Sprintf("%6d  %s  %s", e.Line.Mark.Seq, e.Time, describeAuditEntry(e))))
				return err
			})
		})
	}
	return cmd
}

// withAuditOutput buffers a long listing, unless someone is watching it.
func withAuditOutput(cmd *cobra.Command, write func(io.Writer) error) error {
	if cli.IsTerminal(cmd.OutOrStdout()) {
		return write(cmd.OutOrStdout())
	}
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	return cmp.Or(write(out), out.Flush())
}

// auditRow is an entry in JSON output. The first nine keys are always there.
type auditRow struct {
	Seq        uint64     `json:"seq"`
	Time       string     `json:"time"`
	Type       trail.Type `json:"type"`
	AgentID    string     `json:"agentId"`
	Tool       string     `json:"tool"`
	Outcome    string     `json:"outcome"`
	ReceiptIDs []string   `json:"receiptIds"`
	Run        string     `json:"run"`
	Checkpoint string     `json:"checkpoint"`

	Imported     bool               `json:"imported,omitempty"`
	ClaimedTime  string             `json:"claimedTime,omitempty"`
	SessionID    string             `json:"sessionId,omitempty"`
	Via          string             `json:"via,omitempty"`
	Query        string             `json:"query,omitempty"`
	Arguments    json.RawMessage    `json:"arguments,omitempty"`
	ArgumentsCut *trail.Cut         `json:"argumentsCut,omitempty"`
	Pins         []trail.Pin        `json:"pins,omitempty"`
	Disclosed    []trail.Disclosure `json:"disclosed,omitempty"`
	DeniedItems  []int              `json:"deniedItems,omitempty"`
	Repin        *trail.Repin       `json:"repin,omitempty"`
	Torn         *trail.Torn        `json:"torn,omitempty"`
	LostHead     *journal.Head      `json:"lostHead,omitempty"`
	Prune        *trail.Pruned      `json:"prune,omitempty"`
}

func auditRowOf(e *trail.Entry) auditRow {
	row := auditRow{
		Seq: e.Line.Mark.Seq, Time: e.Time, Type: e.Type, AgentID: e.Caller.AgentID, Tool: e.Tool,
		Outcome: cmp.Or(e.Outcome, trail.OK), ReceiptIDs: e.IDs(), Run: e.Run, Checkpoint: e.Line.Mark.String(),
		SessionID: e.Caller.SessionID, Via: e.Via, Arguments: e.Arguments, ArgumentsCut: e.ArgumentsCut,
		Pins: e.Pins, Disclosed: e.Disclosed, DeniedItems: e.DeniedItems,
		Repin: e.Repin, Torn: e.Torn, LostHead: e.LostHead, Prune: e.Prune,
	}
	if len(e.Receipts) > 0 {
		row.Query = e.Receipts[0].Query
	}
	if e.Type == trail.TypeImport {
		row.Imported, row.ClaimedTime = true, e.Receipts[0].CreatedAt
	}
	return row
}

// describeAuditEntry says in a line what an entry records.
func describeAuditEntry(e *trail.Entry) string {
	const width = 100
	switch e.Type {
	case trail.TypeCall, trail.TypeImport:
		asked := text.Clip(auditArguments(e), width)
		if len(e.Receipts) > 0 {
			asked = `"` + text.Clip(e.Receipts[0].Query, width) + `"`
		}
		if e.Type == trail.TypeImport {
			asked = "imported  " + asked
		}
		return strings.Join([]string{e.Caller.AgentID, e.Tool, auditOutcome(e), cmp.Or(strings.Join(e.IDs(), ","), "-"), asked}, "  ")
	case trail.TypeRepin:
		from, to := e.Repin.From, e.Repin.To
		return fmt.Sprintf("repin: %s moved from sha256 %.12s (as %s) to %.12s (as %s)", to.ImageID, from.ByteSHA256, from.Principal, to.ByteSHA256, to.Principal)
	case trail.TypeTorn:
		return fmt.Sprintf("torn: an interrupted write of %d bytes was set aside in journal/%s", e.Torn.Bytes, e.Torn.File)
	case trail.TypeLost:
		return fmt.Sprintf("lost: the journal was found gone or cut short, without entry %s", e.LostHead)
	case trail.TypePrune:
		return "prune: " + describePruned(e.Prune)
	}
	return string(e.Type)
}

func auditOutcome(e *trail.Entry) string {
	if len(e.DeniedItems) > 0 {
		return fmt.Sprintf("%s (items %v denied)", e.Outcome, e.DeniedItems)
	}
	return e.Outcome
}

func auditArguments(e *trail.Entry) string {
	if cut := e.ArgumentsCut; cut != nil {
		return fmt.Sprintf("(%d bytes, cut) %s", cut.Bytes, cut.Prefix)
	}
	return string(e.Arguments)
}
