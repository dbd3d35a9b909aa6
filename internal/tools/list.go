package tools

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

var listTool = &Tool{
	Name: "knolo_list", Title: "List documents", Action: "List", OptIn: "list",
	Description: "List documents with their titles, dates and sizes. One with unread could not be read, wholly or in part, so a search cannot find what it says. " +
		"Given one document's path, also returns its outline: headings with their lines. " +
		"Use it to see what there is when a search misses, and to choose lines for knolo_read.",
	Input: inputOf[List](),
	New:   func() Request { return new(List) }, result: new(ListResult),
}

// List is the request of knolo_list.
type List struct {
	ImageID string `json:"imageId,omitempty" help:"Only this image. By default, all that offer this tool."`
	Path    string `json:"path,omitempty"`
	Cursor  string `json:"cursor,omitempty"`
}

// ListResult is the result of knolo_list.
type ListResult struct {
	// Total counts the documents of all pages.
	Total int `json:"total"`
	// Folders sums up a long listing, on its first page.
	Folders   []Folder         `json:"folders,omitzero"`
	Documents []ListedDocument `json:"documents"`
	// Outline is nil, and left out, unless the path names a document.
	Outline []Section `json:"outline,omitzero"`
	Page
}

// A Folder lies directly under the listed path.
type Folder struct {
	ImageID   string `json:"imageId"`
	Path      string `json:"path"`
	Documents int    `json:"documents"`
}

// longListing is the number of documents past which folders help to choose.
const longListing = 50

// A ListedDocument is one line of the contents.
type ListedDocument struct {
	ImageID string `json:"imageId"`
	Path    string `json:"path"`
	Title   string `json:"title"`
	Bytes   int    `json:"bytes"`
	Date    string `json:"date,omitempty"`
	// SourceSHA256 is of the file that was packed, or of its text if it is a text file.
	SourceSHA256 string `json:"sourceSha256,omitempty"`
	Unread
	// Pictures counts those that knolo_view has.
	Pictures int `json:"pictures,omitempty"`
}

// A Section is a run of chunks under one heading, with the first of them.
type Section struct {
	ImageID  string       `json:"imageId"`
	Heading  string       `json:"heading"`
	Locator  string       `json:"locator"`
	ObjectID image.Digest `json:"objectId"`
	// Table is the name in SQL of the first table in it.
	Table string `json:"table,omitempty"`

	// first gives the heading, and with last the locator.
	first, last image.Object
}

// Tool implements Request.
func (*List) Tool() *Tool { return listTool }

// Subject implements Request.
func (r *List) Subject() string { return cmp.Or(r.Path, r.ImageID, "all documents") }

// Images implements Request.
func (r *List) Images() []string { return optionalImage(r.ImageID) }

// Permit implements Request.
func (*List) Permit(m *Mount) error { return m.require(policy.Query, document.ChunkKind) }

// Check implements Request.
func (r *List) Check(Settings) error {
	return cmp.Or(checkOptionalName("imageId", r.ImageID), checkPrefix(&r.Path), checkOptionalName("cursor", r.Cursor))
}

// Run implements Request. A position's item is a document, and its part is 0
// for the document's own line and n for the nth section of its outline.
func (r *List) Run(ctx context.Context, j *Job) (Result, error) {
	pages, from, err := j.newPager(r.Cursor, Encode(List{ImageID: r.ImageID, Path: r.Path}))
	if err != nil {
		return nil, err
	}
	pages.nameOnlyWhatIsUsed()
	prefix, err := storedPath(ctx, r.Path, j.Mounts...)
	if err != nil {
		return nil, err
	}
	docs, err := j.documentsUnder(ctx, prefix)
	if err != nil {
		return nil, err
	}
	result := &ListResult{Total: len(docs), Documents: []ListedDocument{}}
	if len(docs) > 0 && docs[0].Path == prefix {
		result.Outline = []Section{}
	}
	if from == (position{}) && len(docs) > longListing {
		result.Folders = j.foldersOf(docs, prefix, pages.unnamed)
	}
	pages.begin(result, &result.Page, j.readID())
	for _, folder := range result.Folders {
		pages.name(j.mount(folder.ImageID))
	}
	for i := from.item; i < len(docs); i, from.part = i+1, 0 {
		doc := docs[i]
		l, err := doc.mount.library(ctx)
		if err != nil {
			return nil, err
		}
		if from.part == 0 {
			line := lineOf(l, doc)
			if !pages.takeFrom(doc.mount, sizeOf(line)) {
				return result, pages.stopAt(position{item: i})
			}
			result.Documents = append(result.Documents, line)
			j.discloseTitle(doc, line)
		}
		if doc.Path != prefix {
			continue
		}
		sections := j.outline(l, doc)
		for n := max(from.part, 1); n <= len(sections); n++ {
			if !pages.takeFrom(doc.mount, sizeOf(sections[n-1])) {
				return result, pages.stopAt(position{item: i, part: n})
			}
			result.Outline = append(result.Outline, sections[n-1])
			j.discloseSection(doc.mount, sections[n-1])
		}
	}
	return result, pages.finish()
}

func lineOf(l *library, doc located) ListedDocument {
	line := ListedDocument{
		ImageID: doc.mount.ID, Path: text.Clip(doc.Path, MaxNameBytes), Title: text.Clip(doc.Title, maxLabelBytes),
		Bytes: doc.Bytes, Date: l.dateOf(doc.Path),
	}
	if card := doc.Card(); card != nil {
		line.SourceSHA256, line.Unread, line.Pictures = clipFact(card.SourceSHA256), unreadOf(card), card.Pictures
	}
	return line
}

// discloseTitle refers to the label of a document's first chunk that its line has as the title.
func (j *Job) discloseTitle(doc located, line ListedDocument) {
	if len(doc.Chunks) == 0 {
		j.discloseCard(doc.mount, doc.Document)
		return
	}
	opening := doc.mount.Image.Object(doc.Chunks[0].Object)
	switch source := document.DescribeFully(opening); {
	case source.Title != "":
		j.disclose(doc.mount, opening, 0, 0, document.Source{Title: line.Title})
	case source.Heading != "":
		j.disclose(doc.mount, opening, 0, 0, document.Source{Heading: line.Title})
	default:
		j.disclosePath(doc.mount, line.Path)
	}
}

func (j *Job) discloseSection(m *Mount, s Section) {
	j.disclose(m, s.first, 0, 0, Source{Heading: s.Heading, Locator: j.sourceOf(s.first).Locator}.labels())
	ending := Source{Locator: j.sourceOf(s.last).Locator}.labels()
	if s.last.ID != s.first.ID && ending != noLabels {
		j.disclose(m, s.last, 0, 0, ending)
	}
}

// foldersOf counts the documents in each folder directly under prefix. It lists
// the folders that fit in a quarter of a reply, with what naming their images adds.
func (j *Job) foldersOf(docs []located, prefix string, naming map[string]int) (folders []Folder) {
	depth := 0
	if prefix != "" {
		depth = len(strings.TrimSuffix(prefix, "/")) + 1
	}
	room, listed := j.MaxReplyBytes/4, map[Folder]int{}
	for _, doc := range docs {
		slash := strings.IndexByte(doc.Path[min(depth, len(doc.Path)):], '/')
		if slash < 0 {
			continue
		}
		key := Folder{ImageID: doc.mount.ID, Path: doc.Path[:depth+slash+1]}
		if _, seen := listed[key]; !seen {
			if room >= 0 {
				room -= sizeOf(Folder{key.ImageID, key.Path, len(docs)}) + naming[key.ImageID]
			}
			if room < 0 {
				continue
			}
			listed[key], folders = len(folders), append(folders, key)
			j.disclosePath(doc.mount, key.Path)
		}
		folders[listed[key]].Documents++
	}
	return folders
}

// outline gives each heading one section. Chunks without a heading get one each,
// but a table or a csv file is never parted.
func (j *Job) outline(l *library, doc located) (sections []Section) {
	extension := strings.ToLower(path.Ext(doc.Path))
	isAllRows := extension == ".csv" || extension == ".tsv"
	for _, chunk := range doc.Chunks {
		o := doc.mount.Image.Object(chunk.Object)
		source, table := j.sourceOf(o), l.tableNameAt(o, 0, len(o.Bytes))
		next := Section{doc.mount.ID, source.Heading, source.Locator, o.ID, table, o, o}
		if n := len(sections); n == 0 || !isAllRows && !sections[n-1].goesOnIn(next) {
			sections = append(sections, next)
			continue
		}
		s := &sections[len(sections)-1]
		s.Table = cmp.Or(s.Table, table)
		if span := spanLocators(s.Locator, source.Locator); span != s.Locator {
			s.Locator, s.last = span, o
		}
	}
	return sections
}

func (s Section) goesOnIn(next Section) bool {
	sameTable := s.Table != "" && s.Table == next.Table
	return s.Heading == next.Heading && (s.Heading != "" || sameTable)
}

// spanLocators returns the lines or pages from the start of one locator to the
// end of another, or the first as it is unless both count the same thing.
func spanLocators(first, last string) string {
	if span, ok := document.SpanPlaces(first, last); ok {
		return span
	}
	from, to := document.ParseLocator(first), document.ParseLocator(last)
	if from.First == 0 || to.Last < from.Last {
		return first
	}
	return document.Lines{First: from.First, Last: to.Last}.String()
}
