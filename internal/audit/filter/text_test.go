package filter_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// Any few words of any string in any reply find its call, as they are written and without their marks.
// A new tool or field is tried too, until it is listed here as holding no words of a document.
func TestAllTextInAnyReplyIsFound(t *testing.T) {
	wordless := strings.Fields("knolo_verify knolo_status knolo_query knolo_kar_evaluate knolo_kar_verify knolo_cortex_verify")
	random := rand.New(rand.NewPCG(3, 4))
	for range 4 {
		s := newSite(t, randomDocuments(random)...)
		s.Settings["maxExcerptBytes"] = 64 + random.IntN(60)
		s.Save()
		replies := [][]byte{s.call("search", testenv.Args{"query": "needle"})}
		hit := testenv.Decode[struct {
			Hits []struct{ ObjectID, StateRoot string }
		}](t, string(replies[0])).Hits[0]
		replies = append(replies,
			s.call("list", testenv.Args{}), s.call("list", testenv.Args{"path": "a.md"}), s.call("grep", testenv.Args{"pattern": "leave"}),
			s.call("get", testenv.Args{"objectId": hit.ObjectID, "stateRoot": hit.StateRoot}),
			s.call("read", testenv.Args{"requests": []testenv.Args{{"path": "a.md"}}}),
			s.call("cite", testenv.Args{"citations": []testenv.Args{{"objectId": hit.ObjectID, "quote": "needle days zebra"}, {"objectId": hit.ObjectID, "quote": "needle"}}}),
			s.call("sql", testenv.Args{"sql": "SELECT * FROM tables"}), s.call("sql", testenv.Args{"sql": "SELECT *, sum(Fee) OVER () FROM fee_list"}),
			s.call("view", testenv.Args{"path": "deck.pptx"}),
		)
		called := slices.Clone(wordless)
		for i, e := range testtrail.Entries(t, s.AuditDir) {
			called = append(called, e.Tool)
			var reply any
			if err := json.Unmarshal(replies[i], &reply); err != nil || len(textsOf(reply)) == 0 {
				t.Fatalf("%s %s has no text: %s", e.Tool, e.Arguments, e.Outcome)
			}
			for _, shown := range textsOf(reply) {
				words := strings.Fields(shown)
				start := random.IntN(len(words))
				typed := strings.Join(words[start:min(start+1+random.IntN(6), len(words))], " ")
				for _, text := range []string{typed, strings.ToUpper(strings.ReplaceAll(typed, "**", ""))} {
					if picked, err := s.picker(filter.Selection{Text: text}).Pick(e); picked == nil {
						t.Errorf("%q of %s is not found: %v", text, replies[i], err)
					}
				}
			}
		}
		for _, tool := range tools.All {
			if !slices.Contains(called, tool.Name) {
				t.Fatalf("%s is not tried", tool.Name)
			}
		}
	}
}

// ownFields hold ids, or the server's own words.
var ownFields = strings.Fields("imageId objectId objectIds stateRoot planRoot resultRoot receiptId kind match mimeType data note citation differences continuesIn")

// textsOf returns the strings in a reply, sorted.
func textsOf(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		if strings.TrimSpace(value) != "" {
			texts = append(texts, value)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
	case map[string]any:
		for key, item := range value {
			if !slices.Contains(ownFields, key) {
				texts = append(texts, textsOf(item)...)
			}
		}
	}
	slices.Sort(texts)
	return texts
}

// randomDocuments returns a text with every label, a table and a picture.
func randomDocuments(random *rand.Rand) (objects []imagewriter.Object) {
	some := func(n int, pieces string) (text string) {
		all := strings.Split(pieces, "~")
		for range n {
			text += all[random.IntN(len(all))]
		}
		return text
	}
	const inline = "leave ~days ~25 ~é ~年假 ~. ~**bold** ~[link](a.md) ~`code` ~10³ "
	for n, offset := 0, 0; n < 4; n++ {
		text := "needle " + some(25, inline+"~\n~\n\n~\n- ~\n> ~needle ~\n| Oslo | 90 |\n~<!-- note --> ")
		word := func(kind string) string { return fmt.Sprintf("%s **of** %c", kind, 'p'+n) }
		meta := imagewriter.NewMeta(imagewriter.Text("path", "a.md"), imagewriter.Int("offset", int64(offset)), imagewriter.Text("title", word("Title")),
			imagewriter.Text("heading", word("Heading")), imagewriter.Text("columns", "| "+word("Column")+" |"), imagewriter.Text("url", word("Address")))
		objects, offset = append(objects, imagewriter.Object{Kind: document.ChunkKind, Bytes: []byte(text), Meta: meta}), offset+len(text)
	}
	table := "| Item | Fee |\n|---|---|\n"
	for n := range 3 {
		table += fmt.Sprintf("| %s | %d |\n", some(4, inline), n)
	}
	picture := imagewriter.NewMeta(imagewriter.Text("path", "deck.pptx"), imagewriter.Text("locator", "slide 4"), imagewriter.Int("figure", 1))
	return append(objects, testenv.Chunk(table, "path", "fee list.md", "title", "Fees", "heading", "What we charge"),
		imagewriter.Object{Kind: document.PictureKind, Bytes: []byte("\x89PNG\r\n\x1a\n"), Meta: picture})
}
