package replay_test

import (
	"encoding/json"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestAForgedTotalIsAMismatch(t *testing.T) {
	o := office{Site: testenv.NewSite(t), t: t}
	o.Mount("kb", testenv.AllowAll, testenv.Chunk("| Item | Fee |\n|-|-|\n| Tea | 2 |\n| Jam | 5 |\n", "path", "fees.md")).Tools = []string{"sql"}
	o.Save()
	total := func() *trail.Entry {
		e, _ := o.call("sql", `{"sql":"SELECT sum(Fee) FROM fees"}`)
		return e
	}
	want(t, o.shelf(), total(), "rerun", replay.Match)
	for reason, forge := range map[string]func(*trail.Entry){
		"other rows":        func(e *trail.Entry) { e.SQL.Rows[0][0] = json.RawMessage("8") },
		"other tables":      func(e *trail.Entry) { e.SQL.Tables[0].Digest[0]++ },
		"no such range":     func(e *trail.Entry) { e.ReplyVersion, e.SQL.Tables[0].End = 2, 5000 },
		"does not have":     func(e *trail.Entry) { e.Type, e.Disclosed[0].Path, e.SQL = "call2", "other.md", nil },
		"lists text":        func(e *trail.Entry) { e.Outcome, e.ReadID, e.Disclosed[0].End = "NOT_FOUND", "", 5 },
		"list as disclosed": func(e *trail.Entry) { e.ReplyVersion, e.Disclosed = 2, nil },
	} {
		e := total()
		forge(e)
		want(t, o.shelf(), e, reason, replay.Mismatch)
	}
}
