package filter_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestText(t *testing.T) {
	s := newSite(t, slices.Concat(
		doc("leave.md", "Annual leave is 2¦5 days a\nyear. ¦Ask the ofﬁce at Straße 1, it’s open. ¦Carry over ¦nothing, zebra."),
		doc("zh.md", "年假是二十\n五天"))...)
	s.read("leave.md")
	s.search("annual")
	s.search("annual zebra")
	s.search("year annual")
	s.call("list", testenv.Args{})
	s.read("zh.md")
	for words, want := range map[string]string{
		"ANNUAL   leave":       "1 2 3 4",
		"\tleave is 25\ndays ": "1 4", // over two chunks, of a read and of a search
		"days a year":          "1 4",
		"office at STRASSE 1":  "1",
		"it's open":            "1",
		"is 2 nothing":         "", // the chunks of call 3 do not adjoin
		"is 2nothing":          "",
		"5 days":               "",    // 25 days
		"zh.md":                "5 6", // a reply shows names too
		"二十五天":                 "6",
	} {
		s.picks(filter.Selection{Text: words}, want)
	}
}

func TestTextOutsideTheShownRangeDoesNotCount(t *testing.T) {
	s := newSite(t, doc("a.md", "Annual leave is long. "+strings.Repeat("Filler words here. ", 20)+"The code is marmalade.")...)
	s.Settings["maxExcerptBytes"] = 64
	s.Save()
	s.search("annual")
	s.search("marmalade")
	s.picks(filter.Selection{Text: "marmalade"}, "2")
}

func TestStale(t *testing.T) {
	const then = "# Leave\n\nAnnual leave is 25 days\na year. Ask your manager first.\n\n¦- one\n- two\n\n| a | 5 |\n\n5 days carry over\n\nMay I sell days? No."
	with := func(pairs ...string) []imagewriter.Object {
		return doc("leave.md", strings.NewReplacer(pairs...).Replace(then))
	}
	for name, c := range map[string]struct {
		now  []imagewriter.Object
		gone []string
	}{
		"another document added": {slices.Concat(with(), doc("b.md", "New.")), nil},
		"moved down":             {with("# Leave", "Preface.\n\n# Leave"), nil},
		"chunked differently":    {with("¦", "", "25", "2¦5", "manager", "man¦ager"), nil},
		"wrapped differently":    {with("days\na year. ", "days a\n  year.\n"), nil},
		"paragraph inserted":     {with("- one", "New words.\n\n- one"), nil},
		"sentence inserted":      {with("year. ", "year. This sentence is new. "), nil},
		"items reordered":        {with("- one\n- two", "- two\n- one"), []string{"- one", "- two"}},
		"figure changed":         {with("25", "28"), []string{"Annual leave is 25 days\na year."}},
		"case changed":           {with("# Leave", "# LEAVE"), []string{"# Leave"}},
		"cell changed":           {with("| 5 |", "| 6 |"), []string{"| a | 5 |"}},
		"number lengthened":      {with("\n5 days", "\n15 days"), []string{"5 days carry over"}},
		"word lengthened":        {with("- two", "- twofold"), []string{"- two"}},
		"short answer changed":   {with("No.", "Yes. May I buy days? No."), []string{"May I sell days? No."}},
		"only in another":        {slices.Concat(with("- two\n", ""), doc("old.md", then)), []string{"- two"}},
		"document removed": {doc("b.md", "New."), []string{
			"# Leave", "Annual leave is 25 days\na year.", "Ask your manager first.", "- one", "- two", "| a | 5 |", "5 days carry over", "May I sell days? No.",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, doc("leave.md", then)...)
			s.read("leave.md")
			s.pin(c.now...)
			rows, numbers := s.rows(filter.Selection{Stale: true})
			var gone []string
			for _, row := range rows {
				for _, g := range row.Stale {
					gone = append(gone, g.Text)
				}
			}
			if !slices.Equal(gone, c.gone) || strings.Contains(numbers, "?") {
				t.Errorf("gone: %q from %q, want %q", gone, numbers, c.gone)
			}
		})
	}
}

func TestStaleOfOtherWritersChunks(t *testing.T) {
	box := func(lines, text string) imagewriter.Object {
		return testenv.Chunk("source: box.md\nlocator: "+lines+"\n\n"+text, "path", "box.md", "locator", lines)
	}
	s := newSite(t, box("lines 1-1", "Boxed words stay"), box("lines 2-2", "as they are."), testenv.Chunk("Pathless apple."), testenv.Chunk("Pathless pear."))
	s.read("box.md")
	s.search("apple")
	s.search("pear")
	s.pin(box("lines 5-6", "Boxed words stay\nas they are."), testenv.Chunk("Pathless apple.", "title", "New"), testenv.Chunk("Pathless plum."))
	s.picks(filter.Selection{Stale: true}, "3")
	s.picks(filter.Selection{Text: "stay as they"}, "1")
}

func TestNoChunkingMakesTextStale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Split("leave |days |25|0 |é|年假|。|. |The |\n|\n\n|- |# |needle |x|\n> |\n2. |,|.", "|")
	for range 15 {
		text := "needle "
		for range 120 {
			text += words[random.IntN(len(words))]
		}
		cut := func() []imagewriter.Object {
			var out strings.Builder
			for i, r := range text {
				if i > 0 && random.IntN(60) == 0 {
					out.WriteString("¦")
				}
				out.WriteRune(r)
			}
			return doc("a.md", out.String())
		}
		s := newSite(t, cut()...)
		s.Settings["maxExcerptBytes"] = 20 + random.IntN(60)
		s.Save()
		s.search("needle")
		s.read("a.md")
		s.pin(cut()...)
		if rows, numbers := s.rows(filter.Selection{Stale: true}); numbers != "" {
			t.Fatalf("%q: stale in %s: %+v", text, numbers, rows)
		}
	}
}

func TestMissed(t *testing.T) {
	for ranking, want := range map[string][]string{
		"ranked": {"no hit; unmatched: Zeppelins", "unmatched: Zeppelins", "no hit", "no hit"},
		"eql":    {"no hit", "no hit", "no hit", "no hit"},
	} {
		s := newSite(t, doc("a.md", "Annual leave is long.")...)
		s.Settings["search"] = ranking
		s.Save()
		s.search("leave")
		s.search("Zeppelins")
		s.search("leave Zeppelins")
		s.search("???")
		s.call("search", testenv.Args{"query": "zeppelin", "imageIds": []string{"other"}}) // refused
		s.call("grep", testenv.Args{"pattern": "zeppelin"})
		rows, numbers := s.rows(filter.Selection{Missed: true})
		if numbers != "2 3 4 6" || !slices.EqualFunc(rows, want, func(r listing.Row, want string) bool { return r.Missed() == want }) {
			t.Errorf("%s: picked %s: %+v", ranking, numbers, rows)
		}
	}
}

func TestWhatCannotBeJudgedIsAnError(t *testing.T) {
	drill := doc("drill.md", "The drill is on Tuesday.")
	s := newSite(t, slices.Concat(doc("leave.md", "Leave is 25 days."), drill)...)
	old := s.Mounts[0].Path
	s.search("leave")
	s.search("drill")
	s.search("zeppelin")
	present := s.pin(slices.Concat(doc("leave.md", "Leave is 28 days."), drill)...)
	s.search("leave")
	s.picks(filter.Selection{Stale: true}, "1")

	if err := os.Remove(old); err != nil {
		t.Fatal(err)
	}
	s.picks(filter.Selection{Stale: true}, "1?") // the present image still has call 2's chunk
	s.picks(filter.Selection{Text: "28 days"}, "1? 2? 4")
	s.picks(filter.Selection{Missed: true}, "3")
	s.picks(filter.Selection{Missed: true, Stale: true}, "") // one failed condition settles it

	if err := os.Remove(present); err != nil {
		t.Fatal(err)
	}
	s.picks(filter.Selection{Stale: true}, "1? 2? 4?")
}

func TestPartOfANumberIsNotTheText(t *testing.T) {
	filler := strings.Repeat("Wörds  and\n\nmore words, ", 40) // so that the numbers are far from the start
	s := newSite(t, doc("a.md", filler+"Rest 2.5 days after 1,500 hours at -20 degrees. Step 3. 7 weeks follow.")...)
	s.read("a.md")
	for words, want := range map[string]string{
		"5 days": "", "rest 2": "", "500 hours": "", "after 1": "", "20 degrees": "",
		"2.5 days": "1", "1,500 hours": "1", "-20 degrees": "1", "7 weeks": "1", "step 3": "1", "egree": "1",
	} {
		s.picks(filter.Selection{Text: words}, want)
	}
}

func TestStaleTellsAChangeFromAMove(t *testing.T) {
	for _, c := range []struct{ then, now, want string }{
		{"The fee is $40.", "The fee is $40.50.", "1"},
		{"The fee is $40.", "The fee is $40. 50 people pay it.", ""},
		{"Limit: 5", "Limit: 5,000", "1"},
		{"5 days carry over", "2.5 days carry over", "1"},
		{"5 degrees at most", "-5 degrees at most", "1"},
		{"Limit: 5", "Limit: 5\n\n000 is the code.", ""},
		{"Steps:\n1. Ask first.\n2. Book it,\n   early.\n3. Go.", "Steps:\n1. Plan.\n2. Ask first.\n3. Book it, early.\n4. Go.", ""},
		{"9) Ask first.\n10) Go.", "1) Go.\n2) Ask first.", "1"},
		{"9) Ask first.\n10) Go.", "1) Ask first.\n2) Go.", ""},
		{"1. Ask first.\n2. Wait 5 days.", "1. Wait 6 days.\n2. Ask first.", "1"},
		{"1. 5 days", "It is 1.5 days", "1"},
		{"The limit is\n25. Ask first.", "The limit is\n28. Ask first.", "1"},
		{"1. The limit is\n   25. Ask first.", "1. The limit is\n   28. Ask first.", "1"},
		{"> Leave is long, at\n> 25 days a year. Ask your\n> manager.", "> Leave is\n> long, at 25 days a\n> year. Ask your manager.", ""},
		{"> > Leave is\n> > long.\n>\n> 1. Ask.", "> > Leave\n> > is long.\n>\n> 1. Plan.\n> 2. Ask.", ""},
		{"> Leave is\n> 25 days.", "> Leave is 28\n> days.", "1"},
		{"> 50 kg pays double", "< 50 kg pays double", "1"},
	} {
		t.Run(c.now, func(t *testing.T) {
			s := newSite(t, doc("a.md", c.then)...)
			s.read("a.md")
			s.pin(doc("a.md", "Preface.\n\n"+c.now)...)
			s.picks(filter.Selection{Stale: true}, c.want)
		})
	}
}

func TestAHeadingThatAnOutlineShowedCanBeStale(t *testing.T) {
	section := func(heading, text string) imagewriter.Object {
		return testenv.Chunk("# "+heading+"\n\n"+text, "path", "a.md", "title", "Plans", "heading", heading)
	}
	s := newSite(t, section("1. The depot will close", "In May."))
	s.call("list", testenv.Args{"path": "a.md"})
	for heading, want := range map[string]string{"2. The depot will close": "", "1. The depot will stay": "1"} {
		s.pin(section(heading, "In June."))
		s.picks(filter.Selection{Stale: true}, want)
	}
}

// rates returns a document whose later chunks start in the middle of a table.
func rates(header string, rows ...string) []imagewriter.Object {
	chunks := doc("rates.md", header+"\n|---|---|\n")
	offset := len(chunks[0].Bytes)
	for _, row := range rows {
		meta := imagewriter.NewMeta(imagewriter.Text("path", "rates.md"), imagewriter.Int("offset", int64(offset)), imagewriter.Text("columns", header))
		chunks, offset = append(chunks, imagewriter.Object{Kind: "chunk", Bytes: []byte(row), Meta: meta}), offset+len(row)
	}
	return chunks
}

func TestAHeaderRowIsShownText(t *testing.T) {
	rows := []string{"| Oslo ferry | 90 |\n", "| Rome ferry | 70 |\n"}
	s := newSite(t, rates("| City | Rate in USD |", rows...)...)
	s.search("ferry")
	s.call("grep", testenv.Args{"pattern": "Oslo"}) // whose reply has no columns
	s.read("rates.md")
	s.picks(filter.Selection{Text: "rate in usd"}, "1 3")
	s.pin(doc("rates.md", "| City | Rate in USD |\n|---|---|\n"+rows[1]+rows[0])...)
	s.picks(filter.Selection{Stale: true}, "")

	s.pin(rates("| City | Rate in EUR |", rows...)...)
	s.picks(filter.Selection{Stale: true}, "1 2 3") // each row now says something else
}

func TestFromAComplaintToTheCall(t *testing.T) {
	s := newSite(t, doc("a.md", "Annual leave is long.")...)
	s.search("How much leave?")
	s.call("search", testenv.Args{"query": "holiday", "alternatives": []string{"annual leave"}})
	s.call("grep", testenv.Args{"pattern": "leaves"})
	rows, _ := s.rows(filter.Selection{})
	s.read("parental.md")
	s.picks(filter.Selection{Missed: true}, "1 3 4") // the second has a hit with all of its alternative's words
	s.picks(filter.Selection{Query: "LEAVE, much"}, "1")
	s.picks(filter.Selection{Query: "leave"}, "1 2")
	s.picks(filter.Selection{Filter: filter.Filter{Call: rows[2].ReceiptIDs[0]}}, "3")
	s.picks(filter.Selection{Filter: filter.Filter{Run: "another"}}, "")
}
