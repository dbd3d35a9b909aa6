package soffice

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/pack/program"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
)

// The stand-in does what each file says, or else zips it. It notes each start in the file STARTS.
func TestMain(m *testing.M) {
	programtest.Main(m, "soffice", func(args []string) int {
		if slices.Contains(args, "--version") {
			fmt.Println("LibreOffice 9.9 build")
			return 0
		}
		starts, _ := os.ReadFile(os.Getenv("STARTS"))
		_ = os.WriteFile(os.Getenv("STARTS"), append(starts, '.'), 0o600)
		at := slices.Index(args, "--outdir")
		extension, _, _ := strings.Cut(args[at-1], ":")
		for _, name := range args[at+2:] {
			data, _ := os.ReadFile(name)
			out := filepath.Join(args[at+1], strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))+"."+extension)
			if os.Getenv("NO_WRITER") != "" {
				data = []byte("refuse")
			}
			switch string(data) {
			case "crash":
				_ = os.WriteFile(out, []byte("PK\x03\x04 cut short"), 0o600)
				return 139
			case "hang":
				time.Sleep(time.Minute)
			case "refuse":
				fmt.Fprintln(os.Stderr, "Error: source file could not be loaded")
			case "vanish":
			default:
				var file bytes.Buffer
				archive := zip.NewWriter(&file)
				_ = archive.SetComment(string(data))
				_ = archive.Close()
				_ = os.WriteFile(out, file.Bytes(), 0o600)
			}
		}
		return 0
	})
}

// convertAll queues every file before the first run starts. It returns what became of each, and the number of runs.
func convertAll(t *testing.T, limit time.Duration, files ...string) (fates []string, runs int) {
	programtest.StandIn(t, "soffice")
	starts, temp := filepath.Join(t.TempDir(), "starts"), t.TempDir()
	t.Setenv("STARTS", starts)
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	c := New()
	c.limit = limit
	c.turn <- struct{}{}
	fates = make([]string, len(files))
	var calls sync.WaitGroup
	for i, file := range files {
		calls.Go(func() {
			converted, err := c.Convert(t.Context(), []byte(file), ".doc", Word)
			if _, failed := errors.AsType[*program.Failure](err); failed {
				fates[i] = "failure"
			} else if err != nil {
				fates[i] = err.Error()
			} else if archive, err := zip.NewReader(bytes.NewReader(converted), int64(len(converted))); err == nil {
				fates[i] = archive.Comment
			}
		})
		for queued := 0; queued <= i; time.Sleep(time.Millisecond) {
			c.mu.Lock()
			queued = len(c.waiting)
			c.mu.Unlock()
		}
	}
	<-c.turn
	calls.Wait()
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
	log, _ := os.ReadFile(starts)
	return fates, len(log)
}

func TestFilesShareARun(t *testing.T) {
	fates, runs := convertAll(t, time.Minute, "a", "b", "c")
	if want := []string{"a", "b", "c"}; !slices.Equal(fates, want) || runs != 1 {
		t.Errorf("got %q in %d runs", fates, runs)
	}
}

func TestAMissingPartIsNoFaultOfTheFile(t *testing.T) {
	if fates, _ := convertAll(t, time.Minute, "refuse"); fates[0] != ErrRefused.Error() {
		t.Errorf("got %q", fates)
	}
	t.Setenv("NO_WRITER", "1")
	if fates, _ := convertAll(t, time.Minute, "a"); !strings.Contains(fates[0], "apt install libreoffice-writer") {
		t.Errorf("got %q", fates)
	}
}

func TestACrashCostsOneFile(t *testing.T) {
	fates, _ := convertAll(t, time.Minute, "a", "refuse", "crash", "b", "vanish", "c")
	if want := []string{"a", ErrRefused.Error(), "failure", "b", "failure", "c"}; !slices.Equal(fates, want) {
		t.Errorf("got %q", fates)
	}
}

func TestAHangCostsOneFile(t *testing.T) {
	fates, _ := convertAll(t, 2*time.Second, "a", "hang", "b")
	if want := []string{"a", "failure", "b"}; !slices.Equal(fates, want) {
		t.Errorf("got %q", fates)
	}
}

func TestLibreOfficeFollowsNoLink(t *testing.T) {
	c := New()
	_, err := c.Release(t.Context())
	programtest.Need(t, err)

	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	private := filepath.Join(t.TempDir(), "private.txt")
	if err := os.WriteFile(private, []byte("marmalade"), 0o600); err != nil {
		t.Fatal(err)
	}
	flat := func(kind, body string) []byte {
		namespaces := `xmlns:xlink="http://www.w3.org/1999/xlink"`
		for prefix, name := range map[string]string{"office": "office", "text": "text", "table": "table", "draw": "drawing", "svg": "svg-compatible"} {
			namespaces += fmt.Sprintf(` xmlns:%s="urn:oasis:names:tc:opendocument:xmlns:%s:1.0"`, prefix, name)
		}
		return fmt.Appendf(nil, `<?xml version="1.0"?><office:document office:mimetype="application/vnd.oasis.opendocument.%[1]s" office:version="1.2" %[2]s>
			<office:body><office:%[1]s>%[3]s</office:%[1]s></office:body></office:document>`, kind, namespaces, body)
	}
	picture := `<draw:frame svg:width="5cm" svg:height="5cm"><draw:image xlink:href="` + server.URL + `/a.png" xlink:type="simple"/></draw:frame>`
	section := `<text:section text:name="s"><text:section-source xlink:href="` + fileURL(private) + `" text:filter-name="Text"/><text:p>as saved</text:p></text:section>`

	sheet := flat("spreadsheet", `<table:table table:name="S"><table:shapes>`+picture+`</table:shapes><table:table-row/></table:table>`)
	if _, err := c.Convert(t.Context(), sheet, ".fods", Excel); err != nil {
		t.Fatal(err)
	}
	converted, err := c.Convert(t.Context(), flat("text", section+"<text:p>"+picture+"</text:p>"), ".fodt", Word)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(converted), int64(len(converted)))
	if err != nil {
		t.Fatal(err)
	}
	body, err := fs.ReadFile(archive, "word/document.xml")
	if err != nil || !bytes.Contains(body, []byte("as saved")) || bytes.Contains(body, []byte("marmalade")) {
		t.Errorf("got %s, %v", body, err)
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("LibreOffice made %d requests", n)
	}
}
