package mcpserver

import (
	"maps"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// A spec is what a model is told of a tool.
type spec struct {
	title, description string
	input              *schema
	result             reflect.Type
}

var (
	imageID  = stringOf("The image, as a hit or knolo_status names it.")
	imageIDs = array(stringOf(""), "Only these images. By default, all that you may use.")
	prefix   = stringOf("Only this document, or the documents in this folder.")
	cursor   = stringOf("To go on after a truncated reply: its nextCursor, with the other arguments unchanged.")
)

const (
	rankedSearch = "Search the mounted documents; hits come best first, each with an excerpt and its source. " +
		"Give a question or a few distinctive words: case, accents and word endings do not matter, and not every word must occur. " +
		`Put a phrase in "double quotes" to require it. Matching is by words, not meaning, so if the hits miss or ` +
		"unmatchedTerms lists a key word, search again with the terms that the documents would use."
	substringSearch = "Search the mounted documents for chunks that contain every word of the query, in any case, even inside longer words. " +
		"Hits are not ranked, so give one to three distinctive words rather than a question, and drop a word if nothing matches."
)

var specs = map[string]spec{
	"knolo_search": {
		"Search documents", rankedSearch,
		object(properties{
			"query":    stringOf("What to look for."),
			"imageIds": imageIDs,
			"limit":    integer(1, "The most hits. The server has a maximum, which is also the default."),
			"path":     prefix,
		}, "query"),
		reflect.TypeFor[tools.SearchResult](),
	},
	"knolo_get": {
		"Get an object's text",
		"Get the text of one object, by the imageId, objectId and stateRoot of a search hit. " +
			"If end is less than size in the result, call again with that end as start for the rest.",
		object(properties{
			"imageId":   imageID,
			"objectId":  stringOf("The hit's objectId."),
			"stateRoot": stringOf("The hit's stateRoot. The call fails if the image has changed since."),
			"start":     integer(0, "The byte offset to start at; by default 0."),
			"end":       integer(0, "The byte offset to end before; by default the object's size."),
		}, "imageId", "objectId", "stateRoot"),
		reflect.TypeFor[tools.GetResult](),
	},
	"knolo_verify": {
		"Verify images",
		"Check images on disk against their pinned digests, and return those digests. It fails if an image does not match.",
		object(properties{"imageId": stringOf("Only this image. By default, all that you may use.")}),
		reflect.TypeFor[tools.VerifyResult](),
	},
	"knolo_status": {
		"List images",
		"List the images that you may use: what each holds, its state root, its size and its reading tools.",
		object(properties{}),
		reflect.TypeFor[tools.StatusResult](),
	},
	"knolo_list": {
		"List documents",
		"List documents with their titles and sizes. Given one document's path, also returns its outline: headings with their lines. " +
			"Use it to see what there is when a search misses, and to choose lines for knolo_read.",
		object(properties{"imageId": stringOf("Only this image. By default, all that offer this tool."), "path": prefix, "cursor": cursor}),
		reflect.TypeFor[tools.ListResult](),
	},
	"knolo_read": {
		"Read passages",
		"Read a whole document or some of its lines by path, or a hit with its neighbouring chunks by objectId. " +
			"Takes up to 20 requests at once; one that fails has an error in its passage.",
		object(properties{
			"requests": array(object(properties{
				"imageId":   imageID,
				"path":      stringOf("A document's path. Give this or objectId."),
				"objectId":  stringOf("A hit's objectId."),
				"stateRoot": stringOf("The hit's stateRoot, to fail if the image has changed since."),
				"startLine": integer(1, "The document's first line to read, from 1."),
				"endLine":   integer(1, "The last line to read."),
				"before":    integer(0, "How many chunks to add before."),
				"after":     integer(0, "How many chunks to add after."),
			}, "imageId"), "1 to 20 things to read."),
			"cursor": cursor,
		}, "requests"),
		reflect.TypeFor[tools.ReadResult](),
	},
	"knolo_grep": {
		"Find lines",
		"Find every line that holds some exact text, such as a name, number or identifier, in order of path and line. " +
			"Unlike knolo_search it does not rank or vary words.",
		object(properties{
			"pattern":       stringOf("Literal text within one line, or with regex an RE2 pattern."),
			"regex":         boolean("Read pattern as a regular expression; by default false."),
			"caseSensitive": boolean("By default false."),
			"imageIds":      imageIDs,
			"path":          prefix,
			"limit":         integer(1, "The most lines; by default 50, at most 200."),
			"cursor":        cursor,
		}, "pattern"),
		reflect.TypeFor[tools.GrepResult](),
	},
	"knolo_cite": {
		"Check quotes",
		"Check that quotes stand word for word in their chunks, white space aside, before you give them to the user. " +
			"A verified quote gets a citation with its path and lines; any other gets the closest passage to quote instead.",
		object(properties{
			"citations": array(object(properties{
				"imageId":  imageID,
				"objectId": stringOf("The chunk that holds the quote."),
				"quote":    stringOf("The exact words, with any markup as the chunk has it."),
			}, "imageId", "objectId", "quote"), "1 to 20 quotes to check."),
			"cursor": cursor,
		}, "citations"),
		reflect.TypeFor[tools.CiteResult](),
	},
	"knolo_query": {
		"Query by metadata",
		"Select objects by kind and metadata with Knolo's EQL, and get their ids: " +
			`FROM kind|* [JOIN kind|* ON field = field] [WHERE field = literal [AND ...]] [SEARCH "words"] [ORDER BY field [ASC|DESC]] [LIMIT n]. ` +
			"A field is id, kind or meta.KEY. For questions, use knolo_search.",
		object(properties{
			"imageId": imageID,
			"eql":     stringOf(`For example: FROM chunk WHERE meta.path = "leave.md" ORDER BY meta.offset LIMIT 10`),
			"cursor":  cursor,
		}, "imageId", "eql"),
		reflect.TypeFor[tools.QueryResult](),
	},
}

func describe(tool *tools.Tool, ranked bool) *mcp.Tool {
	s := specs[tool.Name]
	if s.description == rankedSearch && !ranked {
		s.description = substringSearch
		s.input = object(maps.Clone(s.input.Properties), s.input.Required...)
		delete(s.input.Properties, "path")
	}
	return &mcp.Tool{
		Name: tool.Name, Title: s.title, Description: s.description, InputSchema: s.input, OutputSchema: schemaOf(s.result),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}
