package text_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/text"
)

var drafts = []string{
	"---\ndraft: true\n---\n", "\ufeff---\r\nDraft: 'Yes' # not yet\r\n---\r\n", "\n---\ntitle: A: b\npublished: false\n...\n",
	"+++\ndraft = true\n[params]\ndraft = false\n+++\n", "{\n  \"title\": \"A\",\n  \"draft\": true,\n  \"x\": 1\n}\n", "---\nstatus: Draft\n---\n",
}

func TestDraftsAreSkipped(t *testing.T) {
	for _, header := range drafts {
		readtest.WantSkipped(t, "a.md", []byte(header+"Text\n"), doc.Unpublished, "front matter")
	}
	readtest.WantSkipped(t, "a.mdx", []byte(drafts[0]), doc.Unpublished, "draft: true")
	readtest.WantSkipped(t, "a.rst", []byte("Title\n=====\n\n:status: draft\n\nText\n"), doc.Unpublished, "status: draft")
	readtest.WantSkipped(t, "a.adoc", []byte("= Title\n:draft: true\n\nText\n"), doc.Unpublished, "draft: true")
}

func TestOtherPagesAreNoDrafts(t *testing.T) {
	for _, page := range []string{
		"---\ndraft: false\npublished: true\n---\n", "---\nrelease:\n  draft: true\n---\n", "---\nnote: |\n  draft: true\n---\n",
		"+++\na = 1\n[params]\ndraft = true\n+++\n", "Set\ndraft: true\n", "---\nTo hide a page, write\ndraft: true\n\n---\n", "---\ndraft: true\n",
	} {
		readtest.WantText(t, "a.md", []byte(page), page)
	}
	if _, err := read.File(t.Context(), text.FormatOf("a.yaml"), "a.yaml", []byte(drafts[0]), doc.Options{}); err != nil {
		t.Errorf("a file of data: %v", err)
	}
}

func TestDates(t *testing.T) {
	for value, want := range map[string]string{
		"2024-03-01": "2024-03-01", `"2024-03-01T23:30:00-08:00"`: "2024-03-01", "2024/3/1 10:00": "2024-03-01",
		"March 1, 2024": "2024-03-01", "Fri, 1st Mar 2024": "2024-03-01", "Friday March 1 2024": "2024-03-01", "25.12.2024": "2024-12-25", "12/25/2024": "2024-12-25",
		"03/07/2025": "", "2024-02-30": "", "2024": "", "{{date}}": "", "2024-03-011": "",
	} {
		if got, err := readtest.Read("a.md", []byte("---\ndate: "+value+"\n---\nText\n"), doc.Options{}); err != nil || got.Date != want {
			t.Errorf("%s: got %q, %v", value, got.Date, err)
		}
	}
}

func TestPandocTitleBlock(t *testing.T) {
	got, err := readtest.Read("a.md", []byte("% Staff\n  handbook\n% Ann\n% June 15, 2006\n\n# Leave\n"), doc.Options{})
	if err != nil || got.Title != "Staff handbook" || got.Date != "2006-06-15" {
		t.Errorf("got %+v, %v", got.Facts, err)
	}
	readtest.WantTitle(t, "a.md", []byte("%% a comment %%\n"), "")
}

func TestHiddenHTMLGoesAndLinesKeepTheirNumbers(t *testing.T) {
	readtest.WantText(t, "a.md", []byte("a <div hidden>b\n<div>c</div>\nd</div> e\n"), "a <div hidden>\n\n</div> e\n")
}

func TestAStyleElementHidesText(t *testing.T) {
	const page = "<style>\n.own, .note i {display: none}\n@media print {.web {display: none}}\n</style>\n\n```\n<style>\n.web {display: none}\n</style>\n```\n\n" +
		`<div class="note">one <i>secret</i></div> <i>two</i> <b class="own">private</b> <b class="web">three</b> <b STYLE="display:none">unseen</b>`
	readtest.WantAccounted(t, "a.md", []byte(page), []string{"one", "two", "three"}, []string{"secret", "private", "unseen"})
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	showing := []string{"%s", "# %s", "- [ ] %s", "`<b hidden>%s</b>`", "```\n<p hidden>%s</p>\n```", `<b style="color:white">%s</b>`, "<div role=tabpanel hidden>%s</div>",
		`<p style="visibility:hidden"><b style="visibility:visible">%s</b></p>`}
	hiding := []string{`<span style="display:none">%s</span>`, "<p hidden>\n\n%s\n\n</p>", `<i style="font-size:0">%s</i>`, `<p style="visibility:hidden"><b>%s</b></p>`}
	readtest.ForMixes(showing, hiding, func(pieces, visible, unseen []string) {
		readtest.WantAccounted(t, "a.md", []byte(strings.Join(pieces, "\n\n")), visible, unseen)
	})
	readtest.ForMixes([]string{"%s"}, []string{"<%s>"}, func(pieces, visible, unseen []string) {
		for i, piece := range pieces {
			if word, isHidden := strings.CutPrefix(piece, "<"); isHidden {
				pieces[i] = strings.Map(func(r rune) rune { return r + 0xe0000 }, word)
			}
		}
		for _, name := range []string{"a.md", "a.mdx", "a.txt", "a.rst", "a.adoc"} {
			readtest.WantAccounted(t, name, []byte(strings.Join(pieces, "\n")), visible, unseen)
		}
	})
}

func FuzzHeader(f *testing.F) {
	for _, page := range append(drafts, "% A\n% B\n% 1 May 2020\n", ":date: 2020-01-01\n", "<p hidden>a</p>") {
		f.Add(page)
	}
	f.Fuzz(func(t *testing.T, page string) {
		for _, name := range []string{"a.md", "a.rst"} {
			if _, err := readtest.Read(name, []byte(page), doc.Options{}); err != nil && strings.Contains(err.Error(), "fault of its own") {
				t.Fatal(err)
			}
		}
	})
}
