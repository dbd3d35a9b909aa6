package notebook

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
)

var (
	traceback   = &doc.Reason{Name: "traceback"}
	overwritten = &doc.Reason{Name: "overwritten"} // the earlier states of a progress bar

	interactive = &doc.Gap{Name: doc.Chart.Name, Found: "it has a chart or widget that a script draws", Remedy: "print its values as a table"}
)

type notebookOutput struct {
	Name      string // of a stream
	Text      notebookText
	Error     string `json:"ename"`
	Value     string `json:"evalue"`
	Traceback jsonList[string]
	HTML      notebookText // version 3
	Data      struct {
		Plain    notebookText `json:"text/plain"`
		Markdown notebookText `json:"text/markdown"`
		HTML     notebookText `json:"text/html"`
		LaTeX    notebookText `json:"text/latex"`

		JSON     json.RawMessage `json:"application/json"`
		Widget   present         `json:"application/vnd.jupyter.widget-view+json"`
		Plotly   present         `json:"application/vnd.plotly.v1+json"`
		VegaLite present         `json:"application/vnd.vegalite.v5+json"`
		PDF      present         `json:"application/pdf"`
		PNG      present         `json:"image/png"`
	}
}

// present tells that a key is there, whatever its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// objectName matches what Python prints for a picture or a widget.
var objectName = regexp.MustCompile(`^\[?<([A-Za-z_][^\n]*( at 0x[0-9a-fA-F]+| object| Axes| size=[^\n]*)|IPython\.[\w.]+)>\]?\s*$`)

func (o notebookOutput) allText() string {
	forms := []notebookText{o.Text, notebookText(o.Error), notebookText(o.Value), o.Data.Plain, o.Data.Markdown, o.Data.LaTeX, o.HTML, o.Data.HTML}
	var all strings.Builder
	for _, form := range forms {
		all.WriteString(string(form) + "\n")
	}
	return withoutBase64(all.String() + strings.Join(o.Traceback, "\n"))
}

// write takes the form of an output that Jupyter shows, and counts the plain one that stands in for it.
func (o notebookOutput) write(w *doc.Builder, site *html.Site) error {
	plain, markup := string(o.Text+o.Data.Plain), o.HTML+o.Data.HTML
	isDrawn := o.Data.Widget || o.Data.Plotly || o.Data.VegaLite
	isName := objectName.MatchString(plain)
	switch {
	case o.Error != "":
		w.Code("text", terminalText(w, o.Error+": "+o.Value))
		w.LeaveOut(traceback, strings.Join(o.Traceback, "\n"))
	case bool(isDrawn):
		if !o.Data.PNG {
			w.Unread(interactive)
		}
		plain = o.allText()
	case o.Data.Markdown != "":
		writeMarkdown(w, withoutBase64(string(o.Data.Markdown)))
	case markup != "":
		page, err := site.Load("", []byte(markup))
		if err != nil {
			return err
		}
		isBlank := page.IsBlank()
		page.Write()
		if isBlank && !isName && !page.HidesText() {
			w.Code("text", terminalText(w, plain))
			return nil
		}
	case o.Data.LaTeX != "":
		w.Code("latex", string(o.Data.LaTeX))
	case len(o.Data.JSON) > 0 && (isName || plain == ""):
		w.Code("json", string(o.Data.JSON))
	case bool(o.Data.PDF && !o.Data.PNG):
		w.Unread(doc.EmbeddedFile)
	case !isName:
		w.Code("text", terminalText(w, plain))
		return nil
	}
	w.LeaveOut(html.Alternative, plain)
	return nil
}

// terminalText drops colours, and the states of a progress bar that were written over.
func terminalText(w *doc.Builder, text string) string {
	var shown strings.Builder
	for line := range strings.Lines(doc.WithoutColours(text)) {
		line = strings.TrimRight(line, "\r\n")
		last := strings.LastIndexByte(line, '\r') + 1
		w.LeaveOut(overwritten, line[:last])
		shown.WriteString(line[last:] + "\n")
	}
	return withoutBase64(shown.String())
}
