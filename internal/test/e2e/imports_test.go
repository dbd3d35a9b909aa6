package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

const module = "github.com/knolomcp/knolo-mcp/"

// folders lists the top-level packages and the folders of internal, top first. A
// package imports from its own folder and from later ones, and from no other.
var folders = strings.Fields(`
	test cmd demo mcpserver service pack config audit tools entry
	pin knolo receipt find policy files image cli base fixtures`)

func folderOf(name string) string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(name, "internal/"), "/")
	return folder
}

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
	// The folders that alone may import these. The server opens no socket and starts no program.
	restricted := map[string][]string{
		"github.com/modelcontextprotocol/go-sdk": {"mcpserver", "demo", "test"},
		"net/http":                               nil,
		"net":                                    nil,
		"os/exec":                                {"pack", "demo", "test"},
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		imports := strings.Fields(line)
		name := strings.TrimPrefix(imports[0], module)
		place, role := slices.Index(folders, folderOf(name)), folderOf(name)
		if place < 0 {
			t.Errorf("%s is in no known folder", name)
		}
		if name == "cmd/knolo-pack" {
			role = "pack"
		}
		for _, imported := range imports[1:] {
			if ours, found := strings.CutPrefix(imported, module); found && slices.Index(folders, folderOf(ours)) < place {
				t.Errorf("%s must not import %s", name, ours)
			}
			for path, allowed := range restricted {
				isUnder := imported == path || path != "net" && strings.HasPrefix(imported, path+"/")
				if isUnder && !slices.Contains(allowed, role) {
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
