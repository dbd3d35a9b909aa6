package chunk

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// TestMain fixes the property tests' seed; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// prose returns a paragraph of exactly n bytes, its blank line included.
func prose(n int) string {
	return strings.Repeat("word ", n/5+1)[:n-3] + ".\n\n"
}

func fence(lines int) string {
	return "```sh\n" + strings.Repeat("# not a heading\n\n", lines) + "```\n"
}

func table(rows int) string {
	return "| day | rate |\n| --- | ---: |\n" + strings.Repeat("| Monday | 120.00 |\n", rows)
}

func split(doc []byte, format *Format) (title string, chunks []Chunk) {
	var s Splitter
	chunks = s.Split(doc, format)
	return s.Title("a.md"), chunks
}

func pieces(doc string, format *Format) []string {
	_, chunks := split([]byte(doc), format)
	var out []string
	for _, c := range chunks {
		out = append(out, doc[c.Start:c.End])
	}
	return out
}

func TestCuts(t *testing.T) {
	item := "- " + prose(300)[:298] + "\n  - " + prose(200)[:198] + "\n"
	line := prose(101)[:99] + "\n"
	for name, want := range map[string][]string{
		"at headings":                   {"# A\n" + prose(500), "## B\n" + prose(500), "C\n===\n" + prose(50)},
		"at short sections too":         {"# A\n" + prose(100), "## B\n", "## C\n### D\n" + prose(20)},
		"between blocks":                {"# A\n" + prose(700) + prose(700), prose(700)},
		"leaving no scrap":              {prose(700), prose(800) + prose(200)},
		"blocks before an even split":   {prose(1500), prose(200)},
		"between items, not in them":    {item + item + item, item + item},
		"at lines":                      {strings.Repeat(line, 16), strings.Repeat(line, 6)},
		"at spaces":                     {strings.Repeat("abcdef ", 228), strings.Repeat("abcdef ", 100)},
		"between characters":            {strings.Repeat("語", 533), strings.Repeat("語", 200)},
		"not straight after a heading":  {"# A\n" + strings.Repeat("\n", 400) + "## Beta\n" + strings.Repeat(line, 8), strings.Repeat(line, 4)[:399] + "."},
		"before a fence":                {prose(200), fence(90)},
		"before a table":                {"Rates follow.\n" + line + line, table(75)},
		"before the heading of a fence": {"# A\n" + prose(200), "## B\n" + fence(88)},
		"after a fence":                 {fence(93), strings.Repeat("\n", 100) + "end"},
		"not at a quoted heading":       {prose(500) + "> # Note\n\n- # Item\n\n    # code\n\n<!--\n# hidden\n-->\n" + prose(500)},
		"not at a table over a rule":    {prose(500) + table(3) + "---\n" + prose(500)},
	} {
		t.Run(name, func(t *testing.T) {
			if got := pieces(strings.Join(want, ""), Markdown); !slices.Equal(got, want) {
				t.Errorf("chunks of %v bytes, want %v", lengths(got), lengths(want))
			}
		})
	}
}

func lengths(pieces []string) (n []int) {
	for _, p := range pieces {
		n = append(n, len(p))
	}
	return n
}

func TestTextHasNoHeadings(t *testing.T) {
	want := []string{"# a comment\n" + prose(500) + "Title\n=====\n" + prose(500), prose(900)}
	doc := strings.Join(want, "")
	if got := pieces(doc, Text); !slices.Equal(got, want) {
		t.Errorf("chunks of %v bytes, want %v", lengths(got), lengths(want))
	}
	if title, chunks := split([]byte(doc), Text); title != "" || chunks[0].Heading != "" {
		t.Errorf("title %q, heading %q", title, chunks[0].Heading)
	}
}

func TestMDXSeesAFenceInsideATag(t *testing.T) {
	want := []string{prose(500) + "<Tab>\n" + fence(3) + "</Tab>\n\n", "# Next\n" + prose(500)}
	if got := pieces(strings.Join(want, ""), MDX); !slices.Equal(got, want) {
		t.Errorf("chunks of %v bytes, want %v", lengths(got), lengths(want))
	}
}

func TestTrail(t *testing.T) {
	doc := prose(500) + "# Leave\n" + prose(50) + "## Annual\n" + prose(2000) + "#### Carry over\n" + prose(500) +
		"Sick\n----\n" + prose(500) + "# Pay\n" + prose(500)
	want := []string{"", "Leave", "Leave > Annual", "Leave > Annual", "Leave > Annual > Carry over", "Leave > Sick", "Pay"}
	_, chunks := split([]byte(doc), Markdown)
	var got []string
	for _, c := range chunks {
		got = append(got, c.Heading)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTitle(t *testing.T) {
	for doc, want := range map[string]string{
		"no heading\n":                                          "",
		"## Second\n# First\n# Other\n":                         "",
		"### Only\n## Later\n":                                  "",
		"#\n# Named\n":                                          "Named",
		"Two\nlines\n===\n":                                     "Two lines",
		"# Use **`a_b*c`** in [CI](http://x/y) ##\n":            "Use a_b*c in CI",
		"# Q&amp;A \\* R&D <a name=x></a> {#qa}\n":              "Q&A * R&D",
		"# GET /users/{id}\n":                                   "GET /users/{id}",
		"# 1. snake_case_name <https://example.com>\n":          "1. snake_case_name https://example.com",
		"# " + strings.Repeat("é", 500):                         strings.Repeat("é", 80),
		"---\ntitle: \"On: call\"\n---\n# Rota\n":               "On: call",
		"---\n# note\nid: [\ntitle: Run: book\n---\nx\n":        "Run: book",
		"---\ntitle: >\n  Long\n  one\n...\n":                   "Long one",
		"---\ntitle: 2024\n---":                                 "2024",
		"+++\ntitle = 'Hugo'\n+++\n":                            "Hugo",
		"+++\n[menu.main]\ntitle = 'no'\n+++\n# Body\n":         "Body",
		"<div align=center>\n<h1>\n<img src=a> Lamp</h1></div>": "Lamp",
		"---\nseo:\n  title: no\n---\n## Body\n":                "Body",
		"---\n# Between rules\n\nSome words.\n\n---\n":          "Between rules",
		"---\ntitle: never closed\n\n# Real\n":                  "Real",
	} {
		if got, _ := split([]byte(doc), Markdown); got != want {
			t.Errorf("%q: title %q, want %q", doc, got, want)
		}
	}
}

// checkTiling holds the chunks against a plain count of bytes and lines.
func checkTiling(t rapid.TB, doc []byte, format *Format) []Chunk {
	title, chunks := split(doc, format)
	lineOf := make([]int, len(doc))
	line := 1
	for i, b := range doc {
		lineOf[i] = line
		if b == '\n' {
			line++
		}
	}
	pos := 0
	for _, c := range chunks {
		switch {
		case c.Start != pos || c.End <= c.Start || c.End-c.Start > MaxBytes:
			t.Fatalf("%+v after offset %d", c, pos)
		case !utf8.Valid(doc[c.Start:c.End]) || !utf8.ValidString(c.Heading) || !utf8.ValidString(title):
			t.Fatalf("%+v splits a character", c)
		case c.FirstLine != lineOf[c.Start] || c.LastLine != lineOf[c.End-1]:
			t.Fatalf("%+v is on lines %d-%d", c, lineOf[c.Start], lineOf[c.End-1])
		}
		pos = c.End
	}
	if pos != len(doc) {
		t.Fatalf("chunks end at %d of %d", pos, len(doc))
	}
	return chunks
}

var fragments = []string{
	"\n", "\n\n", " ", "\t", "    ", "# ", "###### ", "===\n", "---\n", "+++\n", "title: x\n", "```\n", "~~~", "> ", "- ", "1. ",
	"| a |\n|-|\n", "<!--", "-->", "<div>", "<h2>", "</h2>", "<table>", "{% highlight a %}", "== ", "|===\n", "== ==\n", "[a]\n", "[a]: b", "*", "`", "\\", "&#0;", "word ", "é", "語", "😀", "\u2028", "\x00",
}

// anyDocument mixes Markdown's marks, in runs of any length, with any text.
func anyDocument(t *rapid.T) []byte {
	part := rapid.Custom(func(t *rapid.T) string {
		s := rapid.OneOf(rapid.SampledFrom(fragments), rapid.SampledFrom(fragments), rapid.String()).Draw(t, "text")
		return strings.Repeat(s, rapid.SampledFrom([]int{1, 1, 1, 2, 7, 90, 700}).Draw(t, "times"))
	})
	return []byte(strings.Join(rapid.SliceOfN(part, 0, 60).Draw(t, "parts"), ""))
}

func TestChunksTileAnyDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc := anyDocument(t)
		for _, format := range append(Formats, Converted) {
			checkTiling(t, doc, format)
		}
	})
}

// wellFormed returns a document of whole blocks, and the ranges of its fences
// and tables.
func wellFormed(t *rapid.T) (doc []byte, wholes [][2]int) {
	for range rapid.IntRange(1, 25).Draw(t, "blocks") {
		var whole string
		switch n := rapid.IntRange(1, 100).Draw(t, "size"); rapid.IntRange(0, 5).Draw(t, "kind") {
		case 0:
			doc = append(doc, strings.Repeat("#", n%6+1)+" Heading\n"...)
		case 1:
			doc = append(doc, prose(n*20)...)
		case 2:
			doc = append(doc, "Setext\n---\n"...)
		case 3:
			whole = fence(n)
		case 4:
			whole = table(n)
		case 5:
			doc = append(doc, "1. Run this:\n\n"...)
			for line := range strings.Lines(fence(n)) {
				whole += "   " + line
			}
		}
		if whole != "" {
			wholes = append(wholes, [2]int{len(doc), len(doc) + len(whole)})
			doc = append(doc, whole+"\n"...)
		}
	}
	return doc, wholes
}

func TestFencesAndTablesThatFitStayWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc, wholes := wellFormed(t)
		for _, c := range checkTiling(t, doc, Markdown) {
			for _, w := range wholes {
				if w[1]-w[0] <= MaxBytes && w[0] < c.End && c.End < w[1] {
					t.Fatalf("cut at %d, inside %v", c.End, w)
				}
			}
		}
	})
}

func blocksOf(doc []byte, window int) (blocks []block) {
	scanMarkdown(markdownParser, doc, 0, window, func(b block) { blocks = append(blocks, b) })
	return blocks
}

func TestWindowsFindTheHeadingsOfOneParse(t *testing.T) {
	notHeading := func(b block) bool { return b.level == 0 }
	rapid.Check(t, func(t *rapid.T) {
		doc, _ := wellFormed(t)
		want := slices.DeleteFunc(blocksOf(doc, len(doc)), notHeading)
		least := 20
		if bytes.Contains(doc, []byte("1. ")) {
			least = 3000 // holds an item with its nested fence
		}
		got := slices.DeleteFunc(blocksOf(doc, rapid.IntRange(least, 4000).Draw(t, "window")), notHeading)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func checkBlockOrder(t rapid.TB, doc []byte, window int) {
	last := -1
	for _, b := range blocksOf(doc, window) {
		if b.start <= last || b.start >= len(doc) || b.start > 0 && doc[b.start-1] != '\n' {
			t.Fatalf("%+v after %d, in %d bytes", b, last, len(doc))
		}
		last = b.start
	}
}

func TestBlocksAscendInAnyWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkBlockOrder(t, anyDocument(t), rapid.IntRange(1, 500).Draw(t, "window"))
	})
}

// pathological holds the shapes that are known to make Markdown parsers slow.
func pathological(size int) map[string][]byte {
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	var stairs strings.Builder
	for i := 0; stairs.Len() < size; i++ {
		stairs.WriteString(strings.Repeat("  ", i) + "- a\n")
	}
	docs := map[string][]byte{}
	for name, doc := range map[string]string{
		"nested quotes":     fill(">"),
		"nested lists":      fill("- ") + "a",
		"stairs":            stairs.String(),
		"blanks in a list":  strings.Repeat("- ", 50) + "a" + fill("\n"),
		"tiny items":        fill("- a\n"),
		"tiny headings":     fill("# *a*\n"),
		"brackets":          fill("["),
		"heading brackets":  fill("# " + strings.Repeat("[a](", 200) + "\n"),
		"emphasis":          fill("*a **b "),
		"link definitions":  fill("[a]: b\n"),
		"wide table":        strings.Repeat("|a", size/8) + "\n" + strings.Repeat("|-", size/8) + "\n" + strings.Repeat("x\n", size/4),
		"open fence":        "```\n" + fill("\n"),
		"open comment":      fill("<!--\n"),
		"one setext":        fill("a\n") + "===\n",
		"one word":          fill("a"),
		"open front matter": "---\n" + fill("a: &a [*a]\n"),
	} {
		docs[name] = []byte(doc)
	}
	return docs
}

func TestPathologicalMarkdownTiles(t *testing.T) {
	for name, doc := range pathological(windowBytes + 5000) {
		t.Run(name, func(t *testing.T) { checkTiling(t, doc, Markdown) })
	}
}

// The two sizes show by their throughput that time grows linearly.
func BenchmarkPathological(b *testing.B) {
	for _, mb := range []int{1, 4} {
		for name, doc := range pathological(mb << 20) {
			b.Run(fmt.Sprintf("%s/%dMiB", name, mb), func(b *testing.B) {
				b.SetBytes(int64(len(doc)))
				for b.Loop() {
					split(doc, Markdown)
				}
			})
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add([]byte("---\ntitle: T\n---\n# A\n"+prose(900)+"B\n---\n"+table(40)+"\n> "+fence(5)), uint8(0))
	f.Add([]byte("-\t\t```\n\t>\t# a\n1. x\n   ===\n<div>\n\n"), uint8(200))
	for _, doc := range pathological(64) {
		f.Add(doc, uint8(40))
	}
	f.Fuzz(func(t *testing.T, doc []byte, times uint8) {
		// Repeating a short input takes it past the size of a chunk.
		doc = bytes.Repeat(bytes.ToValidUTF8(doc, nil), min(int(times), 20_000/(len(doc)+1))+1)
		for _, format := range append(Formats, Converted) {
			checkTiling(t, doc, format)
		}
		checkBlockOrder(t, doc, int(times)+1)
	})
}
