package word_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// floatingBox is a line high, and is placed in points, from the top of its paragraph.
func floatingBox(wrap, colour string, x, y, width int) string {
	const point = 12700
	return fmt.Sprintf(`<r><drawing><anchor><positionH relativeFrom="column"><posOffset>%d</posOffset></positionH>
		<positionV relativeFrom="paragraph"><posOffset>%d</posOffset></positionV><%s/><graphic><graphicData><wsp><spPr>
		<xfrm><off/><ext cx="%d" cy="%d"/></xfrm><solidFill><srgbClr val="%s"/></solidFill></spPr></wsp></graphicData></graphic></anchor></drawing></r>`,
		x*point, y*point, wrap, width*point, 12*point, colour)
}

func TestWordsUnderAFloatingShape(t *testing.T) {
	// A character is 6 points wide, a line 11.3 points high, and the column has room for 20 characters.
	const font, page = `<rFonts ascii="Courier New"/><sz val="20"/>`, `<sectPr><pgSz w="4400"/><pgMar left="1000" right="1000"/></sectPr>`
	const old = `<r><pict><rect style="margin-left:36pt;margin-top:0;width:30pt;height:12pt;z-index:5" fillcolor="black"/></pict></r>`
	for name, test := range map[string]struct {
		shape, want string
		isWarned    bool
	}{
		"black":              {floatingBox("wrapNone", "000000", 36, 0, 30), "alpha gamma delta kappa\n\nomega sigma\n", true},
		"on the second line": {floatingBox("wrapNone", "FFFFFF", 0, 11, 30), "alpha bravo gamma kappa\n\nomega sigma\n", true},
		"on the next":        {floatingBox("wrapNone", "FFFFFF", 0, 23, 30), "alpha bravo gamma delta kappa\n\nsigma\n", true},
		"in the old way":     {old, "alpha gamma delta kappa\n\nomega sigma\n", true},
		"a colour, in part":  {floatingBox("wrapNone", "FFFF00", 25, 0, 65), "alpha gamma delta kappa\n\nomega sigma\n", false},
		"text flows around":  {floatingBox("wrapSquare", "000000", 36, 0, 30), "alpha bravo gamma delta kappa\n\nomega sigma\n", false},
	} {
		body := "<p>" + officetest.WordRun(font, "alpha bravo gamma delta kappa") + test.shape + "</p><p>" + officetest.WordRun(font, "omega sigma") + "</p>"
		got := readtest.PagedText(t, "a.docx", officetest.Docx(t, body+page, nil))
		if !strings.Contains(got, test.want) || strings.Contains(got, "white box") != test.isWarned {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestThePanelOfACoverPageIsNoMask(t *testing.T) {
	panel := strings.NewReplacer(`cy="152400"`, `cy="7000000"`, "</spPr>", "<ln><solidFill/></ln></spPr>").Replace(floatingBox("wrapNone", "FFFFFF", 0, 0, 200))
	readtest.WantText(t, "a.docx", officetest.Docx(t, "<p>"+panel+"</p>"+officetest.WordParagraph("", "Text"), nil), "Text\n")
}
