package officetest

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// ODFStyles are those of the sample files.
const ODFStyles = `
	<style family="paragraph" name="P1" parent-style-name="Title"/>
	<style family="paragraph" name="Secret"><text-properties display="none"/></style>
	<style family="text" name="Secret"><text-properties display="none"/></style>
	<style family="text" name="Up"><text-properties text-position="super 58%"/></style>
	<style family="text" name="Void"><text-properties text-line-through-style="solid"/></style>
	<style family="table-cell" name="Void"><text-properties text-line-through-style="solid"/></style>
	<style family="table" name="Secret"><table-properties display="false"/></style>
	<outline-style><outline-level-style level="1" num-format="1"/><outline-level-style level="2" num-format="1" display-levels="2"/></outline-style>
	<list-style name="Steps"><list-level-style-number level="1" num-format="1" num-suffix="."/>
		<list-level-style-number level="2" num-format="a" num-prefix="Part " num-suffix=":"/></list-style>
	<list-style name="Dots"><list-level-style-bullet level="1" bullet-char="•"/><list-level-style-bullet level="2" bullet-char=" "/></list-style>`

// ODFContent returns the main part of an OpenDocument file.
func ODFContent(styles, kind, body string) string {
	return "<document-content><automatic-styles>" + styles + "</automatic-styles><body><" + kind + ">" + body + "</" + kind + "></body></document-content>"
}

// Odt returns an OpenDocument text, with changes to its parts.
func Odt(t testing.TB, body string, changes readtest.Parts) []byte {
	return readtest.Zip(t, readtest.Parts{
		"content.xml": ODFContent(ODFStyles, "text", body),
		"Formula/content.xml": `<math><semantics><mrow><msqrt><mi>a</mi><mo>+</mo><mn>1</mn></msqrt><mo>=</mo><msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></mrow>
			<annotation>no</annotation></semantics></math>`,
		"Chart/content.xml": ODFContent("", "chart", "<chart><title><p>Sales</p></title><table><table-header-rows>"+ODFRow("", "Share")+
			"</table-header-rows><table-rows>"+ODFRow("North", "25")+"</table-rows></table></chart>"),
	}, changes)
}

// Ods returns an OpenDocument spreadsheet.
func Ods(t testing.TB, tables string) []byte {
	return readtest.Zip(t, readtest.Parts{"content.xml": ODFContent(ODFStyles, "spreadsheet", tables)})
}

// ODFCell returns a cell.
func ODFCell(attributes, text string) string {
	return "<table-cell " + attributes + "><p>" + text + "</p></table-cell>"
}

// ODFRow takes cells as their text, or as XML.
func ODFRow(cells ...string) string {
	for i, c := range cells {
		if !strings.HasPrefix(c, "<") {
			cells[i] = ODFCell("", c)
		}
	}
	return "<table-row>" + strings.Join(cells, "") + "</table-row>"
}
