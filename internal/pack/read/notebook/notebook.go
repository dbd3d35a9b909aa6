// Package notebook reads Jupyter notebooks.
package notebook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
)

// Format is the format of Jupyter files.
var Format = &doc.Format{Name: "Jupyter", Extensions: []string{".ipynb"}, Converter: "notebook", Version: 1, Dialect: document.Markdown, Decode: doc.DecodeText, Read: readNotebook}

// removed is what a cell's tags keep out of the published notebook.
var removed = &doc.Reason{Name: "removed-cell"}

// A notebook is a Jupyter notebook in version 4 or 3 of its format.
type notebook struct {
	Format   int `json:"nbformat"`
	Metadata struct {
		Kernel   struct{ Language string } `json:"kernelspec"`
		Language struct{ Name string }     `json:"language_info"`
	}
	Cells      jsonList[notebookCell]
	Worksheets jsonList[struct{ Cells jsonList[notebookCell] }] // version 3
}

type notebookCell struct {
	Type     string `json:"cell_type"`
	Source   notebookText
	Metadata struct{ Tags jsonList[string] }
	Outputs  jsonList[notebookOutput]

	Input notebookText // version 3
	Level int          // version 3
}

// A jsonList is a JSON array that is limited in length and stops at its first
// wrong item. A plain slice would grow by a whole item for each "0,".
type jsonList[T any] []T

func (l *jsonList[T]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, err := decoder.Token(); err != nil || first != nil && first != json.Delim('[') {
		return errors.New("a list is expected")
	}
	for decoder.More() {
		var item *T
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		if item != nil {
			*l = append(*l, *item)
		}
		doc.Enforce(len(*l), doc.MaxNodes, "items in one JSON list")
	}
	return nil
}

// notebookText is stored as a string, or as a list of its lines.
type notebookText string

func (t *notebookText) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(t))
	}
	var lines jsonList[string]
	err := json.Unmarshal(data, &lines)
	*t = notebookText(strings.Join(lines, ""))
	return err
}

func readNotebook(src doc.Source, w *doc.Builder) error {
	text := src.Data
	doc.Enforce(bytes.Count(text, []byte("{")), doc.MaxNodes, "JSON objects")
	var book notebook
	if err := json.Unmarshal(text, &book); err != nil {
		return doc.Damage("it is not the JSON of a notebook: %v", err)
	}
	for _, sheet := range book.Worksheets {
		book.Cells = append(book.Cells, sheet.Cells...)
	}
	if book.Cells == nil && book.Format == 0 {
		return doc.Damage("it is JSON, but has no cells")
	}
	site := html.NewSite(w, nil)
	for _, c := range book.Cells {
		if err := c.write(w, site, cmp.Or(book.Metadata.Language.Name, book.Metadata.Kernel.Language)); err != nil {
			return err
		}
	}
	if !w.HasText() {
		return doc.Skip(doc.NoText, "its cells have no text", "write in it, or leave it out")
	}
	return nil
}

// removes reports the tags by which authors keep a part out of what they publish.
func (c notebookCell) removes(part string) bool {
	return slices.ContainsFunc(c.Metadata.Tags, func(tag string) bool {
		tag = strings.ReplaceAll(tag, "_", "-")
		return tag == "remove-cell" || tag == "remove-"+part
	})
}

func (c notebookCell) write(w *doc.Builder, site *html.Site, language string) error {
	source := withoutBase64(string(c.Source + c.Input))
	switch {
	case c.removes("input"):
		w.LeaveOut(removed, source)
	case c.Type == "markdown":
		writeMarkdown(w, source)
	case c.Type == "heading":
		w.Heading(c.Level, source)
	case c.Type == "code":
		w.Code(language, source)
	default:
		w.Code("", source)
	}
	isRemoved := c.removes("output")
	for _, output := range c.Outputs {
		if isRemoved || output.Name != "" && c.removes(output.Name) {
			w.LeaveOut(removed, output.allText())
		} else if err := output.write(w, site); err != nil {
			return err
		}
	}
	return nil
}

func writeMarkdown(w *doc.Builder, source string) {
	w.Markdown(closeFence(string(html.WithoutHidden(w, []byte(source)))))
}

var base64Data = regexp.MustCompile(`;base64,[A-Za-z0-9+/=]{64,}`)

func withoutBase64(text string) string { return base64Data.ReplaceAllString(text, ";base64,") }

var fenceLine = regexp.MustCompile("(?m)^ {0,3}(`{3,}|~{3,})(.*)$")

// closeFence ends a code block that a cell leaves open, which would otherwise
// take in the cells after it.
func closeFence(markdown string) string {
	open := ""
	for _, match := range fenceLine.FindAllStringSubmatch(markdown, -1) {
		fence, rest := match[1], strings.TrimSpace(match[2])
		switch {
		case open == "" && (fence[0] == '~' || !strings.Contains(rest, "`")):
			open = fence
		case open != "" && strings.HasPrefix(fence, open) && rest == "":
			open = ""
		}
	}
	if open == "" {
		return markdown
	}
	return strings.TrimRight(markdown, "\r\n") + "\n" + open
}
