package officetest

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// SlideOf returns the part of a slide.
func SlideOf(attributes, shapes string) string {
	return "<sld" + Namespaces + attributes + "><cSld><spTree>" + shapes + "</spTree></cSld></sld>"
}

// PresentationOf returns the main part of a presentation.
func PresentationOf(slideIDs ...string) string {
	text := "<presentation" + Namespaces + "><sldIdLst>"
	for _, id := range slideIDs {
		text += `<sldId id="256" r:id="` + id + `"/>`
	}
	return text + "</sldIdLst></presentation>"
}

// Pptx returns a presentation of one slide, with changes to its parts.
func Pptx(t testing.TB, shapes string, changes readtest.Parts) []byte {
	return readtest.Zip(t, OfficeParts("main.xml"), readtest.Parts{
		"main.xml":              PresentationOf("one"),
		"_rels/main.xml.rels":   Links("one slide slide1.xml", "two slide slide2.xml", "three slide slide3.xml", "four slide slide4.xml"),
		"slide1.xml":            SlideOf("", shapes),
		"_rels/slide1.xml.rels": Links("chart chart chart.xml", "steps diagramData steps.xml"),
		"chart.xml":             SampleChart,
		"steps.xml":             "<dataModel><ptLst><pt/><pt><t>" + SlideLine("", "Plan") + "</t></pt><pt><t>" + SlideLine("", "Do") + "</t></pt></ptLst></dataModel>",
	}, changes)
}

// SlideLine returns a paragraph of a shape.
func SlideLine(properties, text string) string {
	return "<p>" + properties + "<r><t>" + text + "</t></r></p>"
}

// ShapeOf returns a shape with no place.
func ShapeOf(about, lines string) string {
	return "<sp><nvSpPr>" + about + "</nvSpPr><txBody>" + lines + "</txBody></sp>"
}

// Shape returns a placeholder of a kind or, for "", a text box.
func Shape(kind, text string) string {
	if kind == "" {
		return ShapeOf("", SlideLine("", text))
	}
	return ShapeOf(`<nvPr><ph type="`+kind+`"/></nvPr>`, SlideLine("", text))
}
