package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := parseAuditID(args[0])
			if err != nil {
				return err
			}
			return au.run(cmd, oneTrail, func(a *audit) error { return au.show(a, id) })
		},
	}
	au.addImagesFlag(cmd)
	return cmd
}

func (au *auditor) show(a *audit, id string) error {
	e, verdict := trail.Find(a.cmd.Context(), a.trails[0].FS, id, a.reached)
	result := a.conclude(a.trails[0], verdict)
	if e == nil {
		return fmt.Errorf("NOT_FOUND: the journal in %s does not hold %s; audit list shows what it holds", a.config.AuditDir, id)
	}
	served, err := replay.Show(a.cmd.Context(), a.images, e)
	if err != nil {
		return err
	}
	if replay.Weakest(served.Replay).Conclusion == replay.Mismatch {
		result = cli.ErrReported
	}
	var withdrawn bool
	e.SQL, withdrawn = shown.Answer(a.images, &e.Call)
	cards := new(shown.Cards)
	passages, tables := cards.Passages(a.images, &e.Call), shown.Tables(&e.Call, cards.Of(a.images, &e.Call))
	if !au.json {
		a.entry(e, served.Replay)
		a.tables(e, tables)
		if withdrawn {
			a.field("result", "(withdrawn)")
		} else {
			a.total(e, "")
		}
		for _, passage := range passages {
			a.passage(passage, "")
		}
		return result
	}
	receipts := make([]json.RawMessage, len(e.Receipts))
	for i, r := range e.Receipts {
		receipts[i] = r.JSON()
	}
	if e.Evidence != nil {
		receipts = append(receipts, e.Evidence.JSON())
	}
	if err := cli.PrintJSON(a.out, struct {
		listing.Row
		NearTerms []string          `json:"nearTerms,omitempty"`
		Receipts  []json.RawMessage `json:"receipts"`
		Passages  []shown.Passage   `json:"passages"`
		Sources   []shown.Table     `json:"sources,omitempty"`
		Withdrawn bool              `json:"withdrawn,omitempty"`
		Reply     json.RawMessage   `json:"reply,omitempty"`
		Replay    []replay.Result   `json:"replay"`
	}{listing.RowOf(e), e.NearTerms(), receipts, passages, tables, withdrawn, served.Reply, served.Replay}); err != nil {
		return err
	}
	return result
}

// field prints one line of an entry.
func (p *printer) field(name, format string, args ...any) {
	p.line(plain, "%-10s %s", name, fmt.Sprintf(format, args...))
}

func (p *printer) entry(e *trail.Entry, results []replay.Result) {
	p.field("entry", "%d, in %s", e.Line.Mark.Seq, e.Line.Place.File)
	switch e.Type {
	case trail.TypeImport:
		p.field("imported", "%s; the receipt dates itself %s, which proves nothing", e.Time, e.ClaimedTime())
	case trail.TypeCall:
		p.field("time", "%s, via %s, in run %s", e.Time, e.Via, e.Run)
	default:
		p.field("time", "%s, in run %s", e.Time, e.Run)
		p.field("event", "%s", listing.Describe(e))
		for _, loss := range e.Losses {
			p.field("loss", "%s", loss)
		}
		return
	}
	for _, who := range [][2]string{
		{"agent", e.Caller.AgentID}, {"user", e.User}, {"host", e.Host}, {"session", e.Caller.SessionID}, {"version", e.ClientVersion},
	} {
		if who[1] != "" {
			p.field(who[0], "%s", who[1])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(e.ClientIDs)) {
		p.field("client id", "%s: %s", key, e.ClientIDs[key])
	}
	p.field("tool", "%s", e.Tool)
	if e.Type == trail.TypeImport && len(e.Receipts) > 0 {
		p.field("query", "%s", e.Receipts[0].Query)
	} else {
		p.field("arguments", "%s", listing.Arguments(e))
	}
	p.field("outcome", "%s", listing.Outcome(e))
	for _, pin := range e.Pins {
		p.field("image", "%s, as %s", pin.ImageID, pin.Principal)
		p.field("", "sha256 %s", pin.ByteSHA256)
		p.field("", "state root %s", pin.StateRoot)
	}
	for _, r := range results {
		p.field("replay", "%s", describeReplay(r))
	}
	if terms := e.NearTerms(); len(terms) > 0 {
		p.field("near terms", "%s", strings.Join(terms, ", "))
	}
	if e.Evidence != nil {
		p.field("evidence", "%s, which is not replayed: %s", e.Evidence.ReceiptID, e.Evidence.Outcome)
	}
}

// tables prints all that an entry records of the tables that its query read.
func (p *printer) tables(e *trail.Entry, tables []shown.Table) {
	if e.SQL == nil {
		return
	}
	for _, t := range e.SQL.Tables {
		if t.Path == "" {
			p.field("table", "%s, from the catalog of %s", t.Name, t.ImageID)
		}
	}
	for _, t := range tables {
		p.field("table", "%s, from %s: %s", t.Name, t.ImageID, strings.TrimSuffix(t.Path+", "+t.Locator, ", "))
		if t.Heading != "" {
			p.field("heading", "%s", t.Heading)
		}
		if t.Start < t.End {
			p.field("bytes", "%d-%d, with the digest %s", t.Start, t.End, t.Digest)
		}
		if t.SourceSHA256 != "" {
			p.field("source", "sha256 %s", t.SourceSHA256)
		}
	}
}

// total prints what a query of tables was told.
func (p *printer) total(e *trail.Entry, margin string) {
	if e.SQL == nil {
		return
	}
	for _, note := range e.SQL.Notes {
		p.field("note", "%s", note)
	}
	if e.SQL.Error != "" {
		p.field("error", "%s", e.SQL.Error)
		return
	}
	p.field("result", "%s", text.Count(len(e.SQL.Rows), "row"))
	for _, row := range append([][]string{e.SQL.Columns}, shown.Rows(e.SQL)...) {
		p.line(plain, "%s%s", margin, strings.Join(row, " | "))
	}
	if e.SQL.Truncated {
		p.line(plain, "(there were more rows, which were not returned)")
	}
}

// passage prints its text with a margin before each line.
func (p *printer) passage(passage shown.Passage, margin string) {
	name := strings.TrimSuffix(passage.ImageID+": "+passage.Path, ": ")
	if passage.HasObject() {
		name += " " + passage.ObjectID.String()
	}
	if passage.Start == passage.End {
		p.field("named", "%s", name)
	} else {
		fmt.Fprintln(p.out)
		p.line(plain, "--- %s, bytes %d-%d", name, passage.Start, passage.End)
	}
	for _, label := range [][2]string{
		{"title", passage.Title}, {"heading", passage.Heading}, {"place", cmp.Or(passage.Place, passage.Locator)}, {"url", passage.URL}, {"columns", passage.Columns},
	} {
		if label[1] != "" {
			p.field(label[0], "%s", label[1])
		}
	}
	if passage.SourceSHA256 != "" {
		p.field("source", "sha256 %s", passage.SourceSHA256)
	} else if passage.Text != nil && margin == bundleMargin {
		p.field("source", "not known, since the bundle has no card for this document")
	}
	if passage.OCR {
		p.field("ocr", "true: it was read from a scan, so a digit may be wrong")
	}
	switch {
	case passage.Withdrawn:
		p.line(plain, "(withdrawn)")
	case passage.Error != "":
		p.line(plain, "(the text is unavailable: %s)", passage.Error)
	case passage.PNG != nil:
		p.line(plain, "(a picture of %d bytes, which --json and the page have)", len(passage.PNG))
	case passage.Text != nil:
		p.text(*passage.Text, margin)
	}
}

func (p *printer) text(lines, margin string) {
	fmt.Fprintln(p.out, margin+strings.ReplaceAll(strings.TrimSuffix(cli.Escape(lines), "\n"), "\n", "\n"+margin))
}
