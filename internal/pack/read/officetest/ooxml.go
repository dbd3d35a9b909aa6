// Package officetest makes small office documents, for the tests of their readers.
package officetest

import (
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// Pieces of the sample files.
const (
	relationshipTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	Namespaces        = ` xmlns:r="` + relationshipTypes + `" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"`
)

// Links returns a part of relationships, each given as "id kind target".
func Links(all ...string) string {
	text := "<Relationships>"
	for _, link := range all {
		words := strings.Fields(link)
		text += fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, words[0], relationshipTypes, words[1], words[2])
	}
	return text + "</Relationships>"
}

// OfficeParts returns the parts that lead to a main one.
func OfficeParts(main string) readtest.Parts {
	return readtest.Parts{"_rels/.rels": Links("a officeDocument "+main, "b core-properties core.xml")}
}

// Pieces of the sample files.
const (
	SampleChart = `<chartSpace><chart><title><tx><rich><p><r><t>Sales</t></r></p></rich></tx></title><plotArea><barChart><ser>
		<tx><strRef><strCache><pt idx="0"><v>Share</v></pt></strCache></strRef></tx>
		<cat><strRef><strCache><pt idx="0"><v>North</v></pt><pt idx="1"><v>South</v></pt></strCache></strRef></cat>
		<val><numRef><numCache><formatCode>0%</formatCode><pt idx="1"><v>0.75</v></pt><pt idx="0"><v>0.25</v></pt></numCache></numRef></val>
		</ser></barChart></plotArea></chart></chartSpace>`
	SampleChartText = "Sales\n\n| | Share |\n| --- | --- |\n| North | 25% |\n| South | 75% |\n"
)
