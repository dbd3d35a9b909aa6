package image_test

import (
	"fmt"
	"io/fs"
	"log"

	"github.com/knolomcp/knolo-mcp/fixtures"
	"github.com/knolomcp/knolo-mcp/image"
)

func ExampleOpen() {
	names, _ := fs.Glob(fixtures.Handbook(), "knowledge/*.knolo")
	data, err := fs.ReadFile(fixtures.Handbook(), names[0])
	if err != nil {
		log.Fatal(err)
	}
	img, err := image.Open(data, image.MaxBytes)
	if err != nil {
		log.Fatal(err)
	}
	for i := range img.Len() {
		o := img.Object(i)
		if heading, _ := o.Meta.Text("heading"); heading == "Leave > Carrying leave over" {
			path, _ := o.Meta.Text("path")
			fmt.Printf("a %s of %s: %.22s\n", o.Kind, path, o.Bytes)
		}
	}

	_, err = image.Open(data[:100], image.MaxBytes)
	fmt.Println(err)
	// Output:
	// a chunk of people/leave.md: ## Carrying leave over
	// the file is truncated: it has 100 bytes, and the header alone takes 272
}
