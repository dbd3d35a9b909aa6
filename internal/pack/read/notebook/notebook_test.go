package notebook_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

var sampleNotebook = `{"nbformat": 4, "metadata": {"language_info": {"name": "python"}}, "cells": [
	{"cell_type": "markdown", "source": ["# Sales\n", "![chart](data:image/png;base64,` + strings.Repeat("iVBO", 20) + `)\n", "~~~\n", "open"]},
	{"cell_type": "code", "source": "# plot\nshow()", "outputs": [
		{"output_type": "stream", "text": ["10%\r100%\n", "\u001b[31mdone\u001b[0m\n"]},
		{"output_type": "display_data", "data": {"image/png": "iVBO", "text/plain": ["<Figure size 640x480 with 1 Axes>"]}},
		{"output_type": "execute_result", "data": {"text/plain": "a b", "text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>"}},
		{"output_type": "error", "ename": "KeyError", "evalue": "'c'", "traceback": ["long"]}]},
	{"cell_type": "code", "metadata": {"tags": ["remove-cell"]}, "source": "setup()", "outputs": [{"text": "private"}]}]}`

const oldNotebook = `{"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "heading", "level": 2, "source": ["Old"]},
	{"cell_type": "code", "input": ["1 + 1"], "outputs": [{"text": ["2"]}]}]}]}`

func TestNotebook(t *testing.T) {
	readtest.WantText(t, "a.ipynb", []byte(sampleNotebook), "# Sales\n![chart](data:image/png;base64,)\n~~~\nopen\n~~~\n\n"+
		"```python\n# plot\nshow()\n```\n\n```text\n100%\ndone\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```text\nKeyError: 'c'\n```\n")
	readtest.WantText(t, "a.ipynb", []byte(oldNotebook), "## Old\n\n```\n1 + 1\n```\n\n```text\n2\n```\n")
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	output := func(fields string) string { return `{"cell_type": "code", "outputs": [{` + fields + `}]}` }
	showing := []string{
		`{"cell_type": "markdown", "source": "%s"}`, `{"cell_type": "raw", "source": "%s"}`, output(`"text": "%s"`), output(`"data": {"text/latex": "%s"}`),
		output(`"data": {"text/html": "<b>%s</b>", "text/plain": "Thing()"}`), output(`"data": {"text/html": "<div></div>", "text/plain": "%s"}`),
		output(`"data": {"application/json": {"a": "%s"}, "text/plain": "<IPython.core.display.JSON object>"}`),
	}
	hiding := []string{
		`{"cell_type": "code", "metadata": {"tags": ["remove_input"]}, "source": "%s"}`, `{"cell_type": "markdown", "source": "<p hidden>%s</p>"}`,
		`{"cell_type": "code", "metadata": {"tags": ["remove-stderr"]}, "outputs": [{"name": "stderr", "text": "%s"}]}`,
		output(`"ename": "E", "traceback": ["%s"]`), output(`"text": "%s\rdone"`), output(`"data": {"text/html": "<p hidden>%s", "text/plain": "%[1]s"}`),
	}
	readtest.ForMixes(showing, hiding, func(cells, visible, unseen []string) {
		readtest.WantAccounted(t, "a.ipynb", []byte(`{"cells": [`+strings.Join(cells, ",")+"]}"), visible, unseen)
	})
}

func TestAWidgetIsWarnedOf(t *testing.T) {
	const book = `{"cells": [{"cell_type": "code", "source": "show()", "outputs": [{"data": {"application/vnd.plotly.v1+json": {}}}]}]}`
	readtest.WantText(t, "a.ipynb", []byte(book), "[warning: it has a chart or widget that a script draws; print its values as a table]\n```\nshow()\n```\n")
}

func TestNotebookIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.ipynb", []byte(sampleNotebook[:200]), doc.Damaged, "JSON")
	readtest.WantSkipped(t, "a.ipynb", []byte(`{"cells": [0, 0]}`), doc.Damaged, "JSON")
	readtest.WantSkipped(t, "a.ipynb", []byte(`{"name": "x"}`), doc.Damaged, "no cells")
	readtest.WantSkipped(t, "a.ipynb", []byte(`{"nbformat": 4, "cells": []}`), doc.NoText, "no text")
}

func FuzzNotebook(f *testing.F) {
	f.Add([]byte(sampleNotebook))
	f.Add([]byte(oldNotebook))
	f.Fuzz(func(t *testing.T, data []byte) { readtest.CheckCleanOrSkipped(t, "a.ipynb", data) })
}
