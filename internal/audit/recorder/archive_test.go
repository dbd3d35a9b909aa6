package recorder

import (
	"archive/zip"
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

func (d *desk) zipped() *zip.Reader {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	check(d.t, w.AddFS(os.DirFS(d.dir)))
	check(d.t, w.Close())
	return must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len())))
}

func TestAnArchiveVerifiesAsItsFolderDoes(t *testing.T) {
	d := newDesk(t, small)
	ids := d.searches(8)
	wantSame := func(valid bool, warnings int) {
		t.Helper()
		got := trail.Read(t.Context(), d.zipped(), ignore)
		if want := d.verify(); !reflect.DeepEqual(got, want) || got.Valid != valid || got.Warnings.Count != warnings {
			t.Fatalf("the archive gives %+v, and the folder %+v", got, want)
		}
	}
	wantSame(true, 0)
	found := find(t, d.zipped(), ids[4])
	if head := d.verify().Head; found.Line.Mark.Seq != 5 || head.Seq != 8 {
		t.Fatalf("found entry %d of %d, want 5 of 8", found.Line.Mark.Seq, head.Seq)
	}
	rewrite(t, d.active(), func(s string) string { return s + `{"seq":9` })
	wantSame(true, 1)
	rewrite(t, d.loose.path(ids[4]), func(s string) string { return strings.Replace(s, "annual", "unpaid", 1) })
	wantSame(false, 1)
}
