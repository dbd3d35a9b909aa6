package mcpserver

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// BenchmarkRoundTrip measures all that a search costs beside ranking: eight hits
// of a kilobyte, with their synced record. It runs in process, for -cpuprofile.
func BenchmarkRoundTrip(b *testing.B) {
	var chunks []imagewriter.Object
	for n := range 8 {
		chunks = append(chunks, testenv.Chunk(strings.Repeat("\tif leave < 0 { return \"none\" }\n", 32), "path", fmt.Sprint(n)))
	}
	site := testenv.NewSite(b)
	site.Mount("guide", testenv.AllowAll, chunks...)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	server, replies := open(b, site), bufio.NewReaderSize(fromServer, 1<<20)
	go func() { _ = server.Serve(b.Context(), in, out) }()
	ask := func(line, want string) {
		fmt.Fprint(toServer, line)
		if reply, err := replies.ReadSlice('\n'); err != nil || !bytes.Contains(reply, []byte(want)) {
			b.Fatalf("got %s, %v", reply, err)
		}
	}
	ask(hello, "capabilities")
	b.ReportAllocs()
	for b.Loop() {
		ask(toolCall(1, "knolo_search", `{"query":"leave"}`), "excerpt")
	}
}
