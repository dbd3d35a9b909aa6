package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// pages follows a tool's cursors, and checks each reply's size.
func pages[T any](t *testing.T, c *testenv.Client, tool string, arguments args, maxBytes int) (all []T) {
	t.Helper()
	for {
		reply := c.Call(tool, arguments)
		if reply.Code != "" || len(reply.Text) > maxBytes {
			t.Fatalf("page %d has %d bytes: %.300s", len(all)+1, len(reply.Text), reply.Text)
		}
		page := testenv.Decode[tools.Page](t, reply.Text)
		if all = append(all, testenv.Decode[T](t, reply.Text)); !page.Truncated {
			return all
		}
		arguments["cursor"] = page.NextCursor
	}
}

func read(c *testenv.Client, request args) tools.Passage {
	request["imageId"] = "docs"
	return testenv.Result[tools.ReadResult](c, "knolo_read", args{"requests": []args{request}}).Passages[0]
}

// awkwardText returns size bytes or so that are hard on JSON, cut anywhere between characters.
func awkwardText(size, longestChunk int) (texts []string) {
	random := rand.New(rand.NewPCG(3, 4))
	parts := []string{"word ", "word ", "\n", `"`, `\`, "\x01", "\t", "é", "休", "🌊", "\u2028", "<&>", "\r\n"}
	for total := 0; total < size; total += len(texts[len(texts)-1]) {
		var chunk strings.Builder
		for length := 1 + random.IntN(longestChunk); chunk.Len() < length; {
			chunk.WriteString(parts[random.IntN(len(parts))])
		}
		texts = append(texts, chunk.String())
	}
	return texts
}

func TestPagingReturnsADocumentExactly(t *testing.T) {
	for _, c := range []struct{ size, longestChunk, maxBytes int }{{1 << 20, 1600, 20_000}, {1 << 20, 1 << 19, 20_000}, {20_000, 300, 1000}} {
		texts := awkwardText(c.size, c.longestChunk)
		site, _ := siteOf(t, testenv.AllowAll, slices.Concat(tile("big.md", texts...), ferryDocs)...)
		site.Settings["maxReplyBytes"] = c.maxBytes
		site.Save()
		requests := []args{{"imageId": "docs", "path": "big.md"}, {"imageId": "docs", "path": "none"}, {"imageId": "docs", "path": "sales/tickets.md"}}
		got := make([]string, len(requests))
		for _, page := range pages[tools.ReadResult](t, testenv.Connect(t, site.Config), "knolo_read", args{"requests": requests}, c.maxBytes) {
			for _, passage := range page.Passages {
				got[passage.Request] += passage.Content + passage.Error
			}
		}
		if got[0] != strings.Join(texts, "") || strings.Count(got[1], "NOT_FOUND") != 1 || got[2] != refunds+passes+dogs {
			t.Errorf("%+v: got %d bytes, then %q", c, len(got[0]), got[1:])
		}
		wantReplay(t, site)
	}
}

func TestRead(t *testing.T) {
	source := imagewriter.Object{Kind: "source", Bytes: []byte("whole"), Meta: imagewriter.NewMeta(imagewriter.Text("path", "sales/tickets.md"))}
	binary := testenv.Chunk("\xff", "path", "logo.png")
	site, _ := siteOf(t, `{"version":1,"default":"allow","rules":[{"effect":"deny","action":"read","kind":"source"}]}`, append(ferryDocs, source, binary)...)
	client := testenv.Connect(t, site.Config)
	middle := idOf(t, ferryDocs[1])
	for _, c := range []struct {
		request       args
		locator, want string
	}{
		{args{"path": "sales/tickets.md"}, "lines 1-11", refunds + passes + dogs},
		{args{"path": "sales/tickets.md", "startLine": 4, "endLine": 6}, "lines 4-6", "ten working days.\n\n# Passes\n"},
		{args{"path": "sales/tickets.md", "startLine": 11, "endLine": 99}, "lines 11-11", "Dogs travel free.\n"},
		{args{"path": "sales/tickets.md", "endLine": "1"}, "lines 1-1", "# Refunds\n"},
		{args{"objectId": middle}, "lines 6-8", passes},
		{args{"objectId": middle, "before": 9}, "lines 1-8", refunds + passes},
		{args{"objectId": middle, "startLine": 8, "endLine": 8, "after": 1}, "lines 8-11", "A season pass covers every crossing.\n" + dogs},
		{args{"path": "sales/tickets.md", "startLine": 12}, "", "QUERY_INVALID: the document has no text on those lines; its last line is 11"},
		{args{"path": "sales/tickets.md", "startLine": 4, "endLine": 3}, "", "QUERY_INVALID: startLine 4 is after"},
		{args{}, "", "QUERY_INVALID"},
		{args{"path": "logo.png"}, "", "IMAGE_INVALID"},
		{args{"path": "tickets.md"}, "", `NOT_FOUND: "tickets.md" is not the path of a document or folder; the nearest paths are "sales/tickets.md"`},
		{args{"path": "deck"}, "", `NOT_FOUND: "deck" is a folder, not a document; the nearest paths are "deck/fog.md"`},
		{args{"path": "../../../etc/passwd"}, "", "NOT_FOUND"},
		{args{"objectId": middle, "stateRoot": "old"}, "", "STATE_ROOT_MISMATCH"},
	} {
		got := read(client, c.request)
		if got.Locator != c.locator || got.Content != c.want && (c.locator != "" || !strings.HasPrefix(got.Error, c.want)) {
			t.Errorf("%v: got %+v, want %s: %q", c.request, got, c.locator, c.want)
		}
	}

	denied, allowed := args{"imageId": "docs", "objectId": idOf(t, source)}, args{"imageId": "docs", "objectId": middle}
	wantCode(t, client.Call("knolo_read", args{"requests": []args{denied}}), "ACCESS_DENIED")
	wantCode(t, client.Call("knolo_cite", args{"citations": []args{{"imageId": "docs", "objectId": idOf(t, source), "quote": "whole"}}}), "ACCESS_DENIED")
	mixed := testenv.Result[tools.ReadResult](client, "knolo_read", args{"requests": []args{denied, allowed}}).Passages
	if !strings.HasPrefix(mixed[0].Error, "ACCESS_DENIED") || mixed[0].Content != "" || mixed[1].Content != passes {
		t.Errorf("got %+v", mixed)
	}
	if entries := calls(t, site); !slices.Equal(entries[len(entries)-1].DeniedItems, []int{0}) {
		t.Errorf("the denial is not on record: %+v", entries[len(entries)-1])
	}
	wantCode(t, client.Call("knolo_read", args{"requests": slices.Repeat([]args{allowed}, 21)}), "QUERY_INVALID")
	for _, eql := range []string{"FROM *", "FROM chunk JOIN source ON id = id"} {
		wantCode(t, client.Call("knolo_query", args{"imageId": "docs", "eql": eql}), "")
	}
	wantReplay(t, site)
}

func TestQueryNeedsEveryKindThatItTouches(t *testing.T) {
	site, _ := siteOf(t, `{"version":1,"default":"deny","rules":[{"effect":"allow","action":"query","kind":"chunk"}]}`,
		testenv.Chunk("a"), imagewriter.Object{Kind: "source"})
	client := testenv.Connect(t, site.Config)
	for eql, code := range map[string]string{
		"FROM chunk": "", "FROM *": "ACCESS_DENIED", "FROM chunk JOIN source ON id = id": "ACCESS_DENIED", "FROM chunk JOIN * ON id = id": "ACCESS_DENIED",
	} {
		if reply := client.Call("knolo_query", args{"imageId": "docs", "eql": eql}); reply.Code != code || strings.Contains(reply.Text, "source") {
			t.Errorf("%s: got %s, want %q and no word of the denied kind", eql, reply.Text, code)
		}
	}
}

func TestSuggestionsNeedTheQueryPermission(t *testing.T) {
	site, _ := ferrySite(t, testenv.ReadOnly)
	if got := read(testenv.Connect(t, site.Config), args{"path": "sales/ticket.md"}).Error; !strings.HasPrefix(got, "NOT_FOUND") || strings.Contains(got, "tickets") {
		t.Errorf("got %q", got)
	}
}

func TestSuggestionsAreRecorded(t *testing.T) {
	site, _ := ferrySite(t, testenv.AllowAll)
	wantCode(t, testenv.Connect(t, site.Config).Call("knolo_list", args{"path": "deck/fig.md"}), "NOT_FOUND")
	if disclosed := calls(t, site)[0].Disclosed; len(disclosed) != 3 || disclosed[0].Path != "deck/fog.md" {
		t.Errorf("got %+v", disclosed)
	}
}

func TestNoOddChunkBlocksTheRest(t *testing.T) {
	objects := append(tile("a.md", "source: a.md\none\n", "caf\xe9\n", "three\n"), testenv.Chunk("x", "path", strings.Repeat("A", 25_000)))
	for n := range 30 {
		objects = append(objects, testenv.Chunk(fmt.Sprint(n)))
	}
	site, _ := siteOf(t, testenv.AllowAll, objects...)
	client := testenv.Connect(t, site.Config)
	var got string
	for _, page := range pages[tools.ReadResult](t, client, "knolo_read", args{"requests": []args{{"imageId": "docs", "path": "a.md", "startLine": 2}}}, 20_000) {
		for _, passage := range page.Passages {
			got += passage.Content + strings.Split(passage.Error, ":")[0]
		}
	}
	if got != "one\nIMAGE_INVALIDthree\n" {
		t.Errorf("got %q", got)
	}
	if docs := testenv.Result[tools.ListResult](client, "knolo_list", nil).Documents; len(docs) != 2 {
		t.Errorf("listed %d documents", len(docs))
	}
	site.Settings["maxReplyBytes"] = 1000
	site.Save()
	joined := pages[tools.QueryResult](t, client, "knolo_query", args{"imageId": "docs", "eql": "FROM * JOIN * ON kind = kind LIMIT 2"}, 1000)
	if len(joined) != 2 || joined[1].Hits[0].JoinedCount != len(objects) {
		t.Errorf("got %+v", joined)
	}
	wantReplay(t, site)
}

func TestChunksAreOrderedBySpan(t *testing.T) {
	var objects []imagewriter.Object
	for n := range 9 {
		meta, _ := cbor.FromJSON(nil, fmt.Appendf(nil, `{"docId": "old", "legacyBlockId": %d, "span": {"start": %d}}`, -n, 7*n))
		objects = append(objects, imagewriter.Object{Kind: "chunk", Bytes: fmt.Append(nil, n), Meta: meta})
	}
	site, _ := siteOf(t, testenv.AllowAll, objects...)
	if got := read(testenv.Connect(t, site.Config), args{"path": "old"}).Content; strings.ReplaceAll(got, "\n", "") != "012345678" {
		t.Errorf("got %q", got)
	}
}

func TestOtherWritersChunks(t *testing.T) {
	block := func(text string, n int64) imagewriter.Object {
		return imagewriter.Object{Kind: "chunk", Bytes: []byte(text), Meta: imagewriter.NewMeta(imagewriter.Text("docId", "old"), imagewriter.Int("legacyBlockId", n))}
	}
	boxed := func(locator, text string) imagewriter.Object {
		return testenv.Chunk("source: box.md\nlocator: "+locator+"\n\n"+text, "path", "box.md", "locator", locator)
	}
	site, _ := siteOf(t, testenv.AllowAll, block("third", 10), block("first", 1), block("second", 2),
		boxed("lines 10-13", "late fog"), boxed("lines 2-9", "early"), testenv.Chunk("fog without a path"), testenv.Chunk("x", "source", "web", "docId", "no"))
	client := testenv.Connect(t, site.Config)
	if got := read(client, args{"path": "old"}); got.Content != "first\nsecond\nthird" || got.Locator != "" {
		t.Errorf("migrated blocks: %+v", got)
	}
	if got := read(client, args{"path": "box.md", "startLine": 11, "endLine": 11}); !strings.HasSuffix(got.Content, "late fog") || got.Locator != "lines 10-13" {
		t.Errorf("a chunk that disagrees with its locator must come whole: %+v", got)
	}
	matches := testenv.Result[tools.GrepResult](client, "knolo_grep", args{"pattern": "fog"}).Matches
	if len(matches) != 2 || matches[0].Line != 0 || matches[0].Locator != "lines 10-13" || matches[1].Path != "" {
		t.Errorf("got %+v", matches)
	}
	status := testenv.Result[tools.StatusResult](client, "knolo_status", nil).Mounts[0]
	if *status.Documents != 3 || *status.Chunks != 7 || read(client, args{"path": "web"}).Content != "x" {
		t.Errorf("got %+v", status)
	}
}

func TestList(t *testing.T) {
	objects := slices.Concat(ferryDocs, tile("sales-old/a.md", "old"))
	var sections []string
	for n := range 40 {
		objects = slices.Concat(objects, tile(fmt.Sprintf("log/%02d.md", n), "entry"), tile(fmt.Sprintf("log/old/%02d.md", n), "entry"))
		sections = append(sections, fmt.Sprintf("# Part %d\n", n/2))
	}
	site, _ := siteOf(t, testenv.AllowAll, append(objects, tile("long.md", sections...)...)...)
	site.Settings["maxReplyBytes"] = 1000
	site.Save()
	client := testenv.Connect(t, site.Config)
	list := func(path string) (paths, outline []string) {
		for _, page := range pages[tools.ListResult](t, client, "knolo_list", args{"path": path}, 1000) {
			for _, doc := range page.Documents {
				paths = append(paths, doc.Path)
			}
			for _, section := range page.Outline {
				outline = append(outline, section.Heading+", "+section.Locator)
			}
		}
		return paths, outline
	}
	if paths, outline := list("/"); len(slices.Compact(paths)) != 84 || len(paths) != 84 || !slices.IsSorted(paths) || outline != nil {
		t.Errorf("all: %v, %v", paths, outline)
	}
	for path, want := range map[string]string{"": "[{docs deck/ 1} {docs log/ 80} {docs sales-old/ 1} {docs sales/ 1}]", "log": "[{docs log/old/ 40}]", "sales": "[]"} {
		if got := testenv.Result[tools.ListResult](client, "knolo_list", args{"path": path}).Folders; fmt.Sprint(got) != want {
			t.Errorf("folders of %q: %v", path, got)
		}
	}
	if paths, _ := list("sales"); !slices.Equal(paths, []string{"sales/tickets.md"}) {
		t.Errorf("a folder: %v", paths)
	}
	if paths, outline := list("long.md"); len(paths) != 1 || len(outline) != 20 || outline[19] != "Part 19, lines 39-40" {
		t.Errorf("a document: %v, %v", paths, outline)
	}
	if reply := client.Call("knolo_list", args{"path": "dekc"}); reply.Code != "NOT_FOUND" || !strings.Contains(reply.Text, `are "deck/"`) {
		t.Errorf("got %s", reply.Text)
	}
	wantReplay(t, site)
}

func TestGrep(t *testing.T) {
	texts := awkwardText(60_000, 40)
	cut := tile("cut.md", "one\n"+strings.Repeat("x", 900)+" Sea", "son pass ", strings.Repeat("y", 900)+"\ntwo\n")
	site, _ := siteOf(t, testenv.AllowAll, slices.Concat(ferryDocs, cut, tile("big.md", texts...))...)
	client := testenv.Connect(t, site.Config)
	grep := func(arguments args) (found []tools.GrepMatch) {
		for _, page := range pages[tools.GrepResult](t, client, "knolo_grep", arguments, 20_000) {
			found = append(found, page.Matches...)
		}
		return found
	}

	var want, got []string
	for i, line := range strings.Split(strings.Join(texts, ""), "\n") {
		if strings.Contains(line, "é休") {
			want = append(want, fmt.Sprint(i+1, strings.TrimSuffix(line, "\r")))
		}
	}
	for _, match := range grep(args{"pattern": "É休", "limit": 7}) {
		got = append(got, fmt.Sprint(match.Line, match.Text))
	}
	if len(want) < 50 || !slices.Equal(got, want) {
		t.Errorf("got %d lines, want %d", len(got), len(want))
	}

	found := grep(args{"pattern": "season pass"})
	if len(found) != 2 || found[0].Line != 2 || len(found[0].Text) != 400 || !strings.Contains(found[0].Text, "x Season pass y") ||
		found[0].ObjectID != idOf(t, cut[0]) || found[1].Path != "sales/tickets.md" || found[1].Line != 8 {
		t.Errorf("across a cut: %+v", found)
	}
	if found := grep(args{"pattern": `^[A-Z]\w+ (travel|slows)`, "regex": true, "caseSensitive": "true", "path": "sales"}); len(found) != 1 || found[0].Line != 11 {
		t.Errorf("a regex: %+v", found)
	}
	wantCode(t, client.Call("knolo_grep", args{"pattern": "(", "regex": true}), "QUERY_INVALID")
	wantCode(t, client.Call("knolo_grep", args{"pattern": "(", "path": "nowhere"}), "NOT_FOUND")
	wantReplay(t, site)
}

func TestCursorsAreTiedToTheirRequestAndImage(t *testing.T) {
	site, _ := ferrySite(t, testenv.AllowAll)
	client := testenv.Connect(t, site.Config)
	cursor := testenv.Result[tools.GrepResult](client, "knolo_grep", args{"pattern": "e", "limit": 1}).NextCursor
	wantCode(t, client.Call("knolo_grep", args{"pattern": "e", "cursor": cursor}), "")
	wantCode(t, client.Call("knolo_grep", args{"pattern": "a", "cursor": cursor}), "QUERY_INVALID")
	wantCode(t, client.Call("knolo_grep", args{"pattern": "e", "cursor": cursor[1:]}), "QUERY_INVALID")
	wantCode(t, client.Call("knolo_grep", args{"pattern": "e", "cursor": cursor, "imageIds": []string{"docs"}}), "QUERY_INVALID")
	site.Mount("docs", testenv.AllowAll, ferryDocs[1:]...)
	if reply := client.Call("knolo_grep", args{"pattern": "e", "cursor": cursor}); reply.Code != "STATE_ROOT_MISMATCH" || !strings.Contains(reply.Text, "search again") {
		t.Errorf("after a re-pin: %s", reply.Text)
	}
}

func TestCite(t *testing.T) {
	site, m := ferrySite(t, testenv.AllowAll)
	site.Settings["maxReplyBytes"] = 1000
	site.Save()
	quote := func(id any, words string) args { return args{"imageId": "docs", "objectId": id, "quote": words} }
	id := idOf(t, ferryDocs[0])
	var got []tools.Citation
	for _, page := range pages[tools.CiteResult](t, testenv.Connect(t, site.Config), "knolo_cite", args{"citations": []args{
		quote(id, "paid within  ten working days"), quote(id, "is paid within five working days"), quote("sha256-0", "x"),
	}}, 1000) {
		got = append(got, page.Citations...)
	}
	if c := got[0]; !c.Verified || refunds[c.Start:c.End] != "paid within\nten working days" ||
		c.Citation != "sales/tickets.md, lines 3-4 (docs@"+m.StateRoot.Hex()[:12]+")" {
		t.Errorf("a true quote: %+v", c)
	}
	if c := got[1]; c.Verified || c.Citation != "" || c.Closest != "A refund is paid within\nten working days." || c.Closest != refunds[c.Start:c.End] {
		t.Errorf("a misquotation: %+v", c)
	}
	if c := got[2]; c.Verified || !strings.HasPrefix(c.Error, "NOT_FOUND") || len(got) != 3 {
		t.Errorf("an unknown object: %+v", c)
	}
	wantReplay(t, site)
}

// BenchmarkGrep measures a literal that is nowhere in 90 MB of text, through the real binary.
func BenchmarkGrep(b *testing.B) {
	line := "The Crew counts the life jackets before the first crossing of the day.\n"
	var objects []imagewriter.Object
	for n := range 9000 {
		objects = append(objects, tile(fmt.Sprintf("log/%d.md", n), slices.Repeat([]string{strings.Repeat(line, 14) + "Signed.\n"}, 10)...)...)
	}
	site, _ := siteOf(b, testenv.AllowAll, objects...)
	client := testenv.Connect(b, site.Config)
	client.Call("knolo_status", nil)
	b.SetBytes(int64(len(objects) * len(objects[0].Bytes)))
	for b.Loop() {
		if found := testenv.Result[tools.GrepResult](client, "knolo_grep", args{"pattern": "the last crossing"}); len(found.Matches) > 0 {
			b.Fatal(found)
		}
	}
}
