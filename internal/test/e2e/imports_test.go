package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

const module = "github.com/knolomcp/knolo-mcp/"

// layers lists every package, top first. A package imports only from later rows.
var layers = []string{
	"internal/test/e2e internal/test/testenv cmd/knolo-mcp cmd/knolo-pack",
	"internal/demo",
	"mcpserver internal/config/checkup",
	"internal/pack internal/pack/*",
	"internal/audit/report",
	"internal/audit/proof",
	"internal/config/configedit internal/audit/replay",
	"internal/service",
	"internal/tools",
	"pin",
	"internal/audit/trail",
	"internal/knolo/evidence internal/knolo/kar",
	"receipt",
	"internal/find/sql",
	"internal/find/table internal/find/links internal/find/docdate",
	"internal/find/table/cell",
	"internal/find/search internal/find/eql internal/find/grep internal/find/quote",
	"internal/find/analysis internal/find/document internal/find/markup",
	"policy",
	"internal/files/imagefile internal/knolo/jsonfile",
	"image",
	"internal/audit/journal internal/base/cbor internal/cli internal/files/jsondoc",
	"internal/files/configpath internal/base/fault internal/base/hashing internal/base/heap internal/knolo/jcs internal/base/parallel internal/base/release internal/base/text internal/files/textfile",
	"fixtures",
}

// layerOf prefers the row that names a package to one whose tree holds it.
func layerOf(name string) int {
	if named := slices.IndexFunc(layers, func(row string) bool { return slices.Contains(strings.Fields(row), name) }); named >= 0 {
		return named
	}
	return slices.IndexFunc(layers, func(row string) bool {
		return slices.ContainsFunc(strings.Fields(row), func(p string) bool {
			folder, isTree := strings.CutSuffix(p, "*")
			return isTree && strings.HasPrefix(name, folder)
		})
	})
}

func inPack(name string) bool { return strings.HasPrefix(name, "internal/pack") }

func goList(t *testing.T, arguments ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, arguments...)...)
	cmd.Dir, cmd.Stderr = testenv.Root(), t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportOrder(t *testing.T) {
	// Who alone may import these. The server opens no socket and starts no program.
	restricted := map[string][]string{
		"github.com/modelcontextprotocol/go-sdk": {"mcpserver", "internal/demo", "internal/test/testenv"},
		"net/http":                               nil,
		"net":                                    nil,
		"os/exec":                                {"cmd/knolo-pack", "internal/demo", "internal/test/testenv"},
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		imports := strings.Fields(line)
		name := strings.TrimPrefix(imports[0], module)
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, imported := range imports[1:] {
			if ours, found := strings.CutPrefix(imported, module); found && layerOf(ours) <= layerOf(name) && !(inPack(name) && inPack(ours)) {
				t.Errorf("%s must not import %s", name, ours)
			}
			for path, allowed := range restricted {
				if (imported == path || path != "net" && strings.HasPrefix(imported, path+"/")) && !slices.Contains(allowed, name) {
					t.Errorf("%s must not import %s", name, imported)
				}
			}
			if (name == "image" || name == "policy") && (imported == "os" || imported == "io/fs") {
				t.Errorf("%s must do no I/O, but imports %s", name, imported)
			}
		}
	}
	linked := goList(t, "-deps", "./cmd/knolo-mcp")
	if !slices.Contains(linked, module+"image") || slices.Contains(linked, module+"internal/pack/imagewriter") {
		t.Error("the server must link the image reader, and not the writer")
	}
	if slices.Contains(goList(t, "-deps", "./mcpserver"), "github.com/spf13/cobra") {
		t.Error("a program that embeds the server must not have to link the command line")
	}
}

func TestServerLinksNoDocumentReader(t *testing.T) {
	server, packer := goList(t, "-deps", "./cmd/knolo-mcp"), goList(t, "-deps", "./cmd/knolo-pack")
	for _, reader := range []string{"github.com/klippa-app/go-pdfium", "github.com/tetratelabs/wazero", "golang.org/x/net/html"} {
		isReader := func(name string) bool { return strings.HasPrefix(name, reader) }
		if slices.ContainsFunc(server, isReader) || !slices.ContainsFunc(packer, isReader) {
			t.Errorf("the packer must link %s, and the server must not", reader)
		}
	}
}
