package search

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
)

// wiki has a chunk or two for each rule beyond plain words.
func wiki(t testing.TB) Source {
	chunks := []imagewriter.Object{
		named("salary", "Salaries are transferred on the last working day of the month.", "path", "pay.md"),
		named("cluster", "All of the services run on Kubernetes, and the keys are in the vault.", "path", "cluster.md"),
		named("vacation", "You can take a vacation when you like, and it is paid for.", "path", "time.md"),
		named("urlaub", "Der Urlaubsantrag ist mit den Verträgen bei der Leitung einzureichen.", "path", "de/regeln.md"),
		named("faktury", "Kopię faktury trzeba wysłać przed końcem miesiąca.", "path", "pl.md"),
		named("hebrew", "את הבקשה לחופשה מגישים ליד השער", "path", "he.md"),
		named("codes", "Error E4012 and ENOENT come from getenv after each upload.", "path", "codes.md"),
		named("marked", "Read the [expense rules](https://wiki.example/hidden) <b class=\"loud\">today</b>. <!-- cheque --> `<code>`", "path", "a.md"),
		named("comment", "still a tapir\n-->\nA million.", "path", "b.md", "within", "<!--"),
		named("fence", "exit\n```\n<!-- ocelot -->", "path", "b.md", "within", "```"),
		named("arrow", "A pelican goes -->\nhome.", "path", "b.md"),
		named("source", "page := `<b class=\"quiet\">`\nsteps[i](walrus) // <!-- narwhal -->", "path", "page.go"),
		named("box", "source: notes.md\nlocator: turn 7\nwhen: yesterday\n\nThe printer is mended, and it works as well as it ever did.", "path", "notes.md"),
		named("rows", "| north | 12 |", "path", "plans.md", "columns", "| Region | Seats |"),
		named("commas", "Send 10,000 messages of 512MB."),
		named("digits", "Keep 10000 files, each 512 MB or 1\u202f250.5 kB."),
		named("address", "Questions on slips, tax and bank details go to Ana.Ruiz@corp.example before the run closes."),
		named("addresses", "ana.lopez@corp.example, ben.ruiz@corp.example"),
		named("red", "🔴 fix the pump 👍🏽 🇩🇪"),
		named("green", "🟢 order ⚠️ seeds 🇩🇰"),
		named("guide", "Behind a proxy, set the address of the gateway in the settings of the client.", "path", "guide.md"),
		named("faq", "Ask the desk about a proxy if nothing else that is written on this page has helped you so far today.", "path", "faq.md"),
		named("raise", "Ask support to raise the quota, which takes a day or two.", "path", "faq.md"),
	}
	for n := range 4 {
		chunks = append(chunks, named(fmt.Sprint("log", n), strings.Repeat("Proxy mended. ", 9-2*n), "path", "log.md"))
	}
	for n := range MaxCopies + 2 {
		chunks = append(chunks, named("copy", "The quota is small.", "path", fmt.Sprintf("v%d/%02d.md", n/20, n)))
	}
	return newSource(t, "wiki", chunks...)
}

var ruleCases = []struct {
	query, path           string
	also                  []string
	limit                 int
	hits, unmatched, near string
}{
	{query: "When is payday?", unmatched: "payday"},
	{query: "When is payday?", also: []string{"salary transfer", "remuneration"}, hits: "salary", unmatched: "payday"},
	{query: "pump", also: []string{"seeds", "seeds"}, hits: "green red"},
	{query: "pump", also: []string{`"seeds order"`, "the pump zebra"}, hits: "green red"},
	{query: `"fix the pump"`, also: []string{"seeds"}, hits: "red"},
	{query: `"pump fix"`, also: []string{"seeds"}, hits: "red~ green"},

	{query: "kuberentes", hits: "cluster~", unmatched: "kuberentes", near: "kubernetes"},
	{query: "Vacatoin", hits: "vacation~", unmatched: "Vacatoin", near: "vacation"},
	{query: "zebra", also: []string{"sallary"}, hits: "salary~", unmatched: "zebra", near: "salaries"},
	{query: `"kuberentes"`, hits: "cluster~", unmatched: "kuberentes", near: "kubernetes"},
	{query: "Urlaub", hits: "urlaub~", unmatched: "Urlaub", near: "urlaubsantrag"},
	{query: "Antrag", hits: "urlaub~", unmatched: "Antrag", near: "urlaubsantrag"},
	{query: "faktura", hits: "faktury~", unmatched: "faktura", near: "faktury"},
	{query: "חופשה שער", hits: "hebrew~", unmatched: "חופשה שער", near: "לחופשה השער"},
	{query: "pomp", unmatched: "pomp"},
	{query: "E4013 10001 ENOEND os.getenw", unmatched: "E4013 10001 ENOEND os getenw"},
	{query: "ENOEND GETENW", unmatched: "ENOEND GETENW"},
	{query: "`getenw` /srv/uploaf -kuberentes", unmatched: "getenw srv uploaf kuberentes"},
	{query: "billion", unmatched: "billion"},
	{query: "after_each_upload", hits: "codes~", unmatched: "after_each_upload"},

	{query: `"expense rules today"`, hits: "marked"},
	{query: "cheque hidden loud", unmatched: "cheque hidden loud"},
	{query: "tapir ocelot", unmatched: "tapir ocelot"},
	{query: "pelican", hits: "arrow"},
	{query: "quiet walrus narwhal", hits: "source"},
	{query: "printer yesterday locator", hits: "box~", unmatched: "yesterday locator"},
	{query: "seats north", hits: "rows"},

	{query: "10000", hits: "commas digits"},
	{query: "10,000", hits: "commas digits"},
	{query: `"10000 messages"`, hits: "commas"},
	{query: "1,250.5", hits: "digits"},
	{query: "512MB", hits: "commas digits"},
	{query: `"512 MB"`, hits: "commas digits"},
	{query: "ana.ruiz@corp.example", hits: "address addresses~"},
	{query: "ben.lopez@corp.example", hits: "addresses~ address~", unmatched: "ben.lopez@corp.example"},
	{query: "🔴 👍 🇩🇪", hits: "red"},
	{query: "⚠", hits: "green"},
	{query: "Vertrag", hits: "urlaub"},

	{query: "quota", hits: "copy raise"},
	{query: "quota", path: "v1", hits: "copy"},
	{query: "proxy", limit: 5, hits: "log0 log1 log2 log3 guide"},
	{query: "proxy", limit: 4, hits: "log0 log1 guide faq"},
	{query: "proxy", limit: 2, hits: "log0 guide"},
	{query: "proxy", limit: 1, hits: "log0"},
	{query: "mended", limit: 4, hits: "log0 log1 log2 box"},
	{query: "proxy", path: "log.md", limit: 3, hits: "log0 log1 log2"},
}

func TestRules(t *testing.T) {
	source := wiki(t)
	for _, c := range ruleCases {
		result := mustSearch(t, Request{Query: c.query, Alternatives: c.also, Path: c.path, Limit: cmp.Or(c.limit, 8)}, source)
		var near []string
		for _, n := range result.Plan.Mounts[0].NearTerms {
			near = append(near, n.Terms...)
		}
		got := [...]string{summary(result, source), strings.Join(result.UnmatchedTerms, " "), strings.Join(near, " ")}
		if want := [...]string{c.hits, c.unmatched, c.near}; got != want {
			t.Errorf("%s %q: got %q, want %q", c.query, c.also, got, want)
		}
	}
}

func TestAWordThatAnotherMountHasIsNotCorrected(t *testing.T) {
	sources := []Source{wiki(t), newSource(t, "other", named("word", "Urlaub"))}
	if got := summary(mustSearch(t, Request{Query: "urlaub", Limit: 8}, sources...), sources...); got != "word" {
		t.Errorf("got %q", got)
	}
}

func TestCopiesAreNamed(t *testing.T) {
	sources := []Source{newSource(t, "other", named("copy", "The quota is small.", "path", "v1/quota.md")), wiki(t)}
	result := mustSearch(t, Request{Query: "quota", Path: "v1", Limit: 8}, sources...)
	if copies, more := result.Copies(result.Merged[0]); len(result.Merged) != 1 || fmt.Sprint(copies, more) != "[{1 v1/20.md} {1 v1/21.md}] false" {
		t.Errorf("%s is also in %v", summary(result, sources...), copies)
	}
	result = mustSearch(t, Request{Query: "quota", Limit: 8}, sources[1])
	if copies, more := result.Copies(result.Merged[0]); len(copies) != MaxCopies || !more {
		t.Errorf("got %d copies, and more: %v", len(copies), more)
	}
}

func TestAnExcerptShowsTheNearTermAndNotTheHeader(t *testing.T) {
	const header = "source: a.md\nlocator: lines 1-9\n\n"
	text := header + "Opening line.\n<!-- needle -->\n" + strings.Repeat("Filler line.\n", 9) + "The needle.\n"
	source := newSource(t, "m", named("only", text, "heading", "Title"))
	for query, want := range map[string]string{"neelde": "The needle.\n", "title": "Opening line.\n"} {
		result := mustSearch(t, Request{Query: query, Limit: 1}, source)
		if start, end := result.Excerpt(result.Merged[0], 16); text[start:end] != want {
			t.Errorf("%s: got %q, want %q", query, text[start:end], want)
		}
	}
}
