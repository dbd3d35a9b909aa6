package receipt_test

import (
	"bytes"
	"fmt"
	"log"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func Example() {
	rules, err := policy.Parse([]byte(`{"version": 1, "default": "allow"}`))
	if err != nil {
		log.Fatal(err)
	}
	stateRoot, chunk := image.Digest{1}, image.Digest{2}
	plan := []byte(`{"version":1,"source":"knowledge-image-v5","kind":"chunk","filters":[],"search":"refund","limit":8}`)
	result, err := receipt.NewQueryResult(stateRoot, plan, []receipt.Hit{{ObjectID: chunk, Kind: "chunk"}})
	if err != nil {
		log.Fatal(err)
	}
	made := &receipt.Receipt{
		ImageID: "handbook", StateRoot: stateRoot, Caller: receipt.Caller{AgentID: "mcp"}, Query: "refund",
		QueryResult:   result,
		Authorization: receipt.Authorize(result, rules, "crew", policy.Query),
		Returned:      []receipt.Range{{ObjectID: chunk, Start: 0, End: 120}},
	}
	if err := made.Seal(); err != nil {
		log.Fatal(err)
	}

	read, err := receipt.Parse(made.JSON())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Query, read.Authorization.Decision, read.Returned[0].End)

	_, err = receipt.Parse(bytes.Replace(made.JSON(), []byte(`"end":120`), []byte(`"end":12`), 1))
	fmt.Println("after an edit, this is wrong:", strings.Fields(err.Error())[0])
	// Output:
	// refund allow 120
	// after an edit, this is wrong: recordDigest
}
