package main_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// The segment is nearly full and the cap is low, so that the kills fall among
// appends, evictions and a seal.
func TestAuditEightServersKilledAtRandom(t *testing.T) {
	s := newAuditSite(t, 8)
	s.Settings["maxAuditRecords"] = 30
	s.Save()
	s.pad(segmentBytes-500<<10, journal.Options{})
	const servers, lives, longestLife = 8, 4, 16
	var answered sync.Map
	var group sync.WaitGroup
	for server := range servers {
		random := rand.New(rand.NewPCG(1, uint64(server)))
		clients := make([]*testenv.Client, lives)
		for i := range clients {
			clients[i] = testenv.Connect(t, s.Config)
		}
		group.Go(func() {
			for _, client := range clients {
				doomed, delay := longestLife/2+random.IntN(longestLife/2), time.Duration(random.Int64N(int64(30*time.Millisecond)))
				for call := 0; ; call++ {
					if call == doomed {
						time.AfterFunc(delay, func() { _ = client.Server.Process.Kill() })
					}
					reply, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "knolo_search", Arguments: testenv.Args{"query": "leave"}})
					if err != nil && call >= doomed {
						break
					}
					var result tools.SearchResult
					if err != nil || json.Unmarshal([]byte(reply.Content[0].(*mcp.TextContent).Text), &result) != nil {
						t.Errorf("a live server gave %v, %v", reply, err)
						return
					}
					answered.Store(result.Receipts[0].ReceiptID, true)
				}
			}
		})
	}
	defer group.Wait()
	s.says(0, "ok: ", "audit", "verify") // while they write
	group.Wait()

	s.search("leave")
	s.says(0, "ok: ", "audit", "verify")
	for i, line := range s.list() {
		if line.Seq != i+1 || line.Type == "lost" {
			t.Fatalf("line %d is %+v", i+1, line)
		}
		for _, id := range line.ReceiptIDs {
			answered.Delete(id)
		}
	}
	for id := range answered.Range {
		t.Errorf("%s was answered, but is not in the journal", id)
	}
	if _, err := os.Stat(s.firstSegment() + ".zst"); err != nil {
		t.Errorf("nothing was sealed: %v", err)
	}
}
