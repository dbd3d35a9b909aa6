package opendocument_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const lookStyles = officetest.ODFStyles + `
	<style family="text" name="White"><text-properties color="#ffffff"/></style>
	<style family="text" name="Tiny"><text-properties font-size="1pt"/></style>
	<style family="text" name="Greek"><text-properties font-family="'Symbol'"/></style>
	<style family="paragraph" name="Bold"><text-properties font-weight="bold"/></style>
	<style family="paragraph" name="Dark"><paragraph-properties background-color="#000000"/></style>
	<style family="table-cell" name="Dark"><table-cell-properties background-color="#000000"/><text-properties color="#ffffff"/></style>
	<style family="table-cell" name="White"><text-properties color="#ffffff"/></style>
	<style family="table-cell" name="NoTwo"><map condition="cell-content()=2" apply-style-name="White"/></style>
	<style family="table-cell" name="Credit" data-style-name="N"/>
	<style family="graphic" name="Under"><graphic-properties run-through="background"/></style>
	<style family="graphic" name="Half"><graphic-properties clip="rect(0in, 0in, 0in, 75pt)"/></style>
	<style family="graphic" name="Black"><graphic-properties fill="solid" fill-color="#000000"/></style>
	<number-style name="P"><number/></number-style>
	<number-style name="N"><number/><text> Cr</text><map condition="value()&gt;=0" apply-style-name="P"/></number-style>`

func styledFile(t *testing.T, kind, body string) []byte {
	return readtest.Zip(t, readtest.Parts{"content.xml": officetest.ODFContent(lookStyles, kind, body), "p.png": officetest.Picture(t)})
}

func span(style, text string) string { return `<span style-name="` + style + `">` + text + "</span>" }

func TestEveryWordOfATextIsPackedOrCounted(t *testing.T) {
	officetest.WantAccounted(t, "a.odt", []string{
		"<p>SEEN</p>", "<h>SEEN</h>", odfList("", "<p>SEEN</p>"), `<p style-name="Dark">` + span("White", "SEEN") + "</p>",
		"<p>" + span("White", "UNSEEN") + " " + span("Tiny", "UNSEEN") + " " + span("Secret", "UNSEEN") + "</p>",
		"<p>SEEN<annotation><p>UNSEEN</p></annotation> <placeholder>UNSEEN</placeholder><note><note-body><p>SEEN</p></note-body></note></p>",
		`<section display="none"><p>UNSEEN</p></section>`, "<table-of-content><index-body><p>UNSEEN</p></index-body></table-of-content>",
		"<tracked-changes><changed-region><deletion><p>UNSEEN</p></deletion></changed-region></tracked-changes>",
		`<p><hidden-paragraph is-hidden="true"/>UNSEEN</p>`, "<p><frame><text-box><p>SEEN</p></text-box><desc>UNSEEN</desc></frame></p>",
		"<table>" + officetest.ODFRow("SEEN", officetest.ODFCell(`style-name="Dark"`, span("White", "SEEN")), "<covered-table-cell><p>UNSEEN</p></covered-table-cell>") + "</table>",
	}, func(body string) []byte { return styledFile(t, "text", body) })
}

func TestEveryWordOfASheetIsPackedOrCounted(t *testing.T) {
	row, cell := officetest.ODFRow, officetest.ODFCell
	officetest.WantAccounted(t, "a.ods", []string{
		row("SEEN", "UNSEEN"), row("SEEN", cell(`style-name="Dark"`, "SEEN")), row(cell("", span("Tiny", "UNSEEN"))), row(cell(`string-value="UNSEEN"`, "")),
		row("<table-cell><annotation><p>UNSEEN</p></annotation><p>SEEN</p></table-cell>", "<covered-table-cell><p>UNSEEN</p></covered-table-cell>"),
		`<table-row visibility="filter">` + cell("", "UNSEEN") + "</table-row>",
	}, func(rows string) []byte {
		return styledFile(t, "spreadsheet", `<table name="S"><table-column/><table-column default-cell-style-name="White"/>`+rows+"</table>")
	})
}

func TestLooksOfText(t *testing.T) {
	for name, test := range map[string]textCase{
		"a symbol font":  {"<p>5 " + span("Greek", "m") + "g</p>", "5 µg\n"},
		"a bold heading": {`<p style-name="Bold">Leave</p><p>Ask first.</p>`, "## Leave\n\nAsk first.\n"},
		"white on a picture": {
			"<p>" + span("White", "Cover") + `</p><p><frame anchor-type="paragraph" style-name="Under"><image/></frame></p>`, "Cover\n",
		},
		"numbered paragraphs": {strings.Repeat(`<numbered-paragraph list-id="a" style-name="Steps"><p>Go</p></numbered-paragraph>`, 2), "1. Go\n2. Go\n"},
		"boxes": {
			`<forms><form><checkbox id="c" current-state="checked" label="Yes"/></form></forms><p><control control="c"/> <fieldmark type="vnd.oasis.opendocument.field.FORMCHECKBOX"/> No</p>`,
			"☒ Yes ☐ No\n",
		},
	} {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.odt", styledFile(t, "text", test.content), test.want) })
	}
}

func TestLooksOfCells(t *testing.T) {
	row, cell := officetest.ODFRow, officetest.ODFCell
	rows := row("a", "b") + row(cell(`value="-5"`, "5.00"), cell(`value="-5" style-name="Credit"`, "5 Cr")) +
		row(cell(`value="1" style-name="NoTwo"`, "1"), cell(`value="2" style-name="NoTwo"`, "2"))
	readtest.WantText(t, "a.ods", styledFile(t, "spreadsheet", `<table name="S">`+rows+"</table>"), "[sheet S]\n# S\n\n| a | b |\n| --- | --- |\n| -5.00 | 5 Cr |\n| 1 | |\n")
}

func TestFigures(t *testing.T) {
	const figure = `<p>Text<frame anchor-type="as-char" width="5cm" height="3cm"><image href="p.png"/></frame></p>`
	officetest.WantFigures(t, "a.odt", styledFile(t, "text", figure), 200)
	officetest.WantFigures(t, "a.odt", styledFile(t, "text", strings.Replace(figure, "<frame", `<frame style-name="Half"`, 1)), 100)
	officetest.WantFigures(t, "a.odt", styledFile(t, "text", figure+`<p><rect anchor-type="paragraph"/></p>`))
}

func TestABoxCoversCells(t *testing.T) {
	const box = `<shapes><rect style-name="Black" x="0pt" y="12pt" width="14pt" height="14pt"/></shapes><table-column/>`
	file := styledFile(t, "spreadsheet", `<table name="S">`+box+officetest.ODFRow("above", "right")+officetest.ODFRow("under", "beside")+"</table>")
	readtest.WantAccounted(t, "a.ods", file, []string{"above", "right", "beside"}, []string{"under"})
}

func TestConditionalFormats(t *testing.T) {
	const styles = `<style family="table-cell" name="Gone" display-name="Is gone"><text-properties text-line-through-style="solid"/></style>
		<style family="table-cell" name="Task"><map condition="is-true-formula([.$B9]=&quot;done&quot;)" apply-style-name="Gone" base-cell-address="S.A9"/></style>`
	const byRange = `<conditional-formats><conditional-format target-range-address="'S'.A2:'S'.A3">
		<condition apply-style-name="Is gone" value="begins-with(&quot;y&quot;)" base-cell-address="S.A2"/></conditional-format></conditional-formats>`
	row, task := officetest.ODFRow, func(text string) string { return officetest.ODFCell(`style-name="Task"`, text) }
	for ranges, want := range map[string]string{"": "| ~~x~~ | done |\n| y | open |\n", byRange: "| x | done |\n| ~~y~~ | open |\n"} {
		table := `<table name="S">` + row("a", "b") + row(task("x"), "done") + row(task("y"), "open") + ranges + "</table>"
		file := readtest.Zip(t, readtest.Parts{"content.xml": officetest.ODFContent(styles, "spreadsheet", table)})
		readtest.WantText(t, "a.ods", file, "[sheet S]\n# S\n\n| a | b |\n| --- | --- |\n"+want)
	}
}

func TestWordsUnderAFloatingShape(t *testing.T) {
	const styles = `<style family="graphic" name="Lid"><graphic-properties fill="solid" fill-color="#ffffff" wrap="run-through"/></style>
		<style family="paragraph" name="Typed"><paragraph-properties margin-left="10pt"/><text-properties font-family="Courier New" font-size="10pt"/></style>`
	const body = `<p style-name="Typed"><rect anchor-type="paragraph" style-name="Lid" x="10pt" y="11pt" width="30pt" height="12pt"/>alpha bravo gamma delta kappa</p>`
	file := readtest.Zip(t, readtest.Parts{
		"content.xml": officetest.ODFContent(styles, "text", body),
		"styles.xml":  `<styles><automatic-styles><page-layout><page-layout-properties page-width="230pt" margin="50pt"/></page-layout></automatic-styles></styles>`,
	})
	readtest.WantAccounted(t, "a.odt", file, []string{"alpha", "bravo", "gamma", "kappa"}, []string{"delta"})
}

func TestAChartCoversTheCellsThatItDoesNotPlot(t *testing.T) {
	const frame = `<shapes><frame x="0pt" y="0pt" width="90pt" height="90pt"><object href="./c" notify-on-update-of-ranges="S.A1:S.A1"/></frame></shapes><table-column/>`
	for fill, unseen := range map[string][]string{"solid": {"under"}, "none": nil} {
		file := readtest.Zip(t, readtest.Parts{
			"content.xml":   officetest.ODFContent("", "spreadsheet", `<table name="S">`+frame+officetest.ODFRow("plotted", "under")+"</table>"),
			"c/content.xml": officetest.ODFContent(`<style name="c"><graphic-properties fill="`+fill+`" fill-color="#ffffff"/></style>`, "chart", `<chart style-name="c"/>`),
		})
		readtest.WantAccounted(t, "a.ods", file, []string{"plotted", "under"}[:2-len(unseen)], unseen)
	}
}

func TestARuleThatMayHideACellIsWarnedOf(t *testing.T) {
	for style, warns := range map[string]bool{"White": true, "Dark": false} {
		styles := lookStyles + `<style family="table-cell" name="Due"><map condition="cell-content()=TODAY()" apply-style-name="` + style + `"/></style>`
		table := `<table name="S">` + officetest.ODFRow(officetest.ODFCell(`style-name="Due"`, "x")) + "</table>"
		got := readtest.PagedText(t, "a.ods", readtest.Zip(t, readtest.Parts{"content.xml": officetest.ODFContent(styles, "spreadsheet", table)}))
		if strings.Contains(got, "conditional format") != warns {
			t.Errorf("%s: got %q", style, got)
		}
	}
}

func TestWordsOfATableUnderAFloatingShape(t *testing.T) {
	const styles = `<style family="graphic" name="Lid"><graphic-properties fill="solid" fill-color="#000000" wrap="run-through"/></style>
		<style family="table-column" name="C"><table-column-properties column-width="100pt"/></style>`
	lid := func(place string) string {
		return `<rect anchor-type="paragraph" style-name="Lid" width="60pt" height="14pt" ` + place + "/>"
	}
	row := officetest.ODFRow
	body := "<p>" + lid(`x="100pt" y="29pt"`) + `Pay</p><table><table-column style-name="C" number-columns-repeated="2"/>` +
		row("Name", "Salary") + row("Jones", "secret") + row(officetest.ODFCell("", lid(`x="0pt" y="0pt"`)+"Smith"), "open") + "</table><p>After</p>"
	for _, styles := range []string{styles, strings.Replace(styles, `column-width="100pt"`, `rel-column-width="32767*"`, 1)} {
		file := readtest.Zip(t, readtest.Parts{
			"content.xml": officetest.ODFContent(styles, "text", body),
			"styles.xml":  `<styles><automatic-styles><page-layout><page-layout-properties page-width="300pt" margin="50pt"/></page-layout></automatic-styles></styles>`,
		})
		readtest.WantAccounted(t, "a.odt", file, []string{"Pay", "Name", "Salary", "Jones", "open", "After"}, []string{"secret", "Smith"})
	}
}
