package chunk

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryHeadingLabelsItsOwnText(t *testing.T) {
	for name, c := range map[string]struct {
		format *Format
		parts  []string // a chunk and its heading in turn
	}{
		"short sections": {Markdown, []string{
			"---\ntitle: Staff\n---\n## Contractors\nNone.\n", "Staff > Contractors", "## Empty\n", "Staff > Empty", "## Employees\n" + prose(900), "Staff > Employees"}},
		"tags": {Markdown, []string{
			"# A\n<!--\n<h2>No</h2>\n-->\n<div>\n<pre>\n<h2>No</h2></pre>\n", "A", "<H2 id=b>B &amp; <b>b</b></H2>\n<p>Text.</p>\n", "A > B & b",
			"<h3>C</h3>\n\nUse `<h2>x</h2>`.\n\n<script>\n<h2>No</h2>\n</script>\n", "A > B & b > C"}},
		"comments": {Markdown, []string{
			"# A %%no%%\n%%\n## no\n\n%%\n%%one line%%\n", "A", "# `%%b%%`\n%%timeit\n\n", "%%b%%", "# C\n", "C"}},
		"templates": {Markdown, []string{
			"# A\nText\n{% highlight sh %}\n# no\n\n{% endhighlight %}\n{{< highlight go >}}\n# no\n{{< /highlight >}}\n{% highlight c %}x{% endhighlight %}\n", "A", "# B\n", "B"}},
		"MDX": {MDX, []string{
			"# A\n<Tabs>\n  <Tab>\n", "A", "    ## B\n    Text.\n    ```sh\n    # no\n    ```\n  </Tab>\n", "A > B", "      <h2>C</h2>\n", "A > C"}},
		"reStructuredText": {ReStructuredText, []string{
			"=====\n Top\n=====\nText::\n\n  No\n  ---\n\n----\n\n", "Top", "The :mod:`os` part\n==================\n\nIn\n--\nText.\n\n", "Top > The os part > In",
			"``Next``\n========\n\n== ==\na  b\n== ==\n", "Top > Next"}},
		"AsciiDoc": {Adoc, []string{
			"// note\n= Top\nAn Author\n\n[source]\n----\n\n== no\n----\n", "Top", "[#b]\n== B [[x]] ==\nText.\n\n////\n== no\n////\n\n", "Top > B", "Old\n~~~\n", "Top > B > Old"}},
		"converted": {Converted, []string{"---\ntitle: x\n\n---\n<h2>No</h2>\n<!--\n", "", "# A\n", "A"}},
	} {
		var doc string
		for part := range slices.Chunk(c.parts, 2) {
			doc += part[0]
		}
		var got []string
		_, chunks := split([]byte(doc), c.format)
		for _, chunk := range chunks {
			got = append(got, doc[chunk.Start:chunk.End], chunk.Heading)
		}
		if !slices.Equal(got, c.parts) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheMiddleOfATableCarriesItsColumns(t *testing.T) {
	for _, c := range []struct {
		format               *Format
		head, row, end, want string
	}{
		{Markdown, "| day   | rate |\n|---|---|\n", "| Monday | 120 |\n", "", "| day | rate |"},
		{Converted, "Rates:\nday | rate\n--|--\n", "Monday | 120\n", "", "day | rate"},
		{Markdown, "<table>\n<tr><th>day</th><th><b>rate</b></th></tr>\n", "<tr><td>Monday</td><td>120</td></tr>\n", "</table>\n", "| day | rate"},
		{ReStructuredText, "+--+--+\n| day | rate |\n+==+==+\n", "| Monday | 120 |\n+--+--+\n", "", "| day | rate |"},
		{ReStructuredText, "=== ===\nday rate\n=== ===\n", "Monday 120\n\n", "Friday 1\n=== ===\n", "day rate"},
		{Adoc, "|===\n|day |rate\n\n", "|Monday\n|120\n\n", "|===\n", "|day |rate"},
		{Adoc, "|===\n|day\n|rate\n\n", "|Monday\n|120\n\n", "|===\n", "|day |rate"},
	} {
		rows := c.head + strings.Repeat(c.row, 2*windowBytes/len(c.row)) + c.end
		_, chunks := split([]byte(rows+"\n"+prose(1500)+prose(1500)), c.format)
		for _, chunk := range chunks {
			if inside := chunk.Start > 0 && chunk.Start < len(rows); inside && chunk.Columns != c.want || !inside && chunk.Columns != "" {
				t.Fatalf("%q: got %+v", c.head, chunk)
			}
		}
	}
}

func TestHeadingsCarryOverPagesButNotSlides(t *testing.T) {
	var s Splitter
	s.Split([]byte("# A\n```\n"), Converted)
	page := s.Split([]byte("More.\n## B\n"), Converted)
	s.CloseSections()
	if slide := s.Split([]byte("Other.\n"), Converted); page[0].Heading != "A" || page[1].Heading != "A > B" || slide[0].Heading != "" || s.Title("a.md") != "A" {
		t.Errorf("got %+v and %+v", page, slide)
	}
}
