package mcpserver_test

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/knolomcp/knolo-mcp/mcpserver"
)

func Example() {
	server, err := mcpserver.Open("../fixtures/knowledge/knolo-mcp.json", mcpserver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// A real server reads os.Stdin.
	in := strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`)
	if err := server.Serve(context.Background(), in, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output: {"jsonrpc":"2.0","id":1,"result":{}}
}
