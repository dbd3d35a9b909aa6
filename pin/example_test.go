package pin_test

import (
	"fmt"
	"log"

	"github.com/knolomcp/knolo-mcp/pin"
)

func Example() {
	set, err := pin.Open("../fixtures/knowledge/knolo-mcp.json")
	if err != nil {
		log.Fatal(err)
	}
	// Take a snapshot for each use, and the pins are followed as they move.
	snapshot, err := set.Snapshot()
	if err != nil {
		log.Fatal(err)
	}
	mount, err := snapshot.Load("handbook")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mount.ID, "is read as", mount.Principal)

	_, err = snapshot.Load("payroll")
	fmt.Println(err)
	// Output:
	// handbook is read as reader
	// IMAGE_UNAVAILABLE: no image is mounted as "payroll"; the status lists those that are
}
