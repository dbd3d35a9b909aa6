package pdf_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// annotated builds a page with annotations. Object 3 is an appearance that shows the word Drawn,
// and the one after the annotations is black.
func annotated(content string, annotations ...string) []byte {
	const font = "/Font<</R<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
	objects := []string{pdfStream("/Subtype/Form/BBox[0 0 100 14]/Resources<<"+font+">>", drawn("R 10", 0, 4, "Drawn"))}
	var all, fields strings.Builder
	for i, entries := range annotations {
		objects = append(objects, "<</Type/Annot"+entries+">>")
		fmt.Fprintf(&all, "%d 0 R ", 4+i)
		if strings.Contains(entries, "Widget") {
			fmt.Fprintf(&fields, "%d 0 R ", 4+i)
		}
	}
	objects = append(objects, pdfStream("/Subtype/Form/BBox[0 0 1 1]", "0 0 1 1 re f"))
	return pdfOf("/AcroForm<</DA(/R 10 Tf 0 g)/DR<<"+font+">>/Fields["+fields.String()+"]>>", "/Annots["+all.String()+"]", objects, content)
}

func TestAnnotationsAndFields(t *testing.T) {
	const beside, over = "/Rect[100 596 200 610]", "/Rect[70 596 95 610]"
	const field, box = "/Subtype/Widget/FT/Tx/T(a)" + beside, "/Subtype/Widget/FT/Btn/T(a)/Rect[58 598 68 608]"
	for name, test := range map[string]struct{ annotation, seen, leftOut string }{
		"a field":                               {field + "/V(1)/AP<</N 3 0 R>>", "City: Drawn", ""},
		"a field with no appearance":            {field + "/V(Oslo)", "City: Oslo", ""},
		"a value in a font that it lacks":       {field + "/V<FEFF041A0438043504320020>", "City: Киев", ""},
		"a password":                            {field + "/V(abc)/Ff 8192", "City: ***", ""},
		"a field that is not for viewing":       {field + "/V(Oslo)/F 32/AP<</N 3 0 R>>", "City:", "hidden: Oslo"},
		"a field in white":                      {field + "/V(Oslo)/DA(/R 10 Tf 1 g)", "City:", "no-contrast: Oslo"},
		"a ticked box":                          {box + "/V/Yes/AS/Yes", "☒ City:", ""},
		"an empty box":                          {box + "/V/Off/AS/Off", "☐ City:", ""},
		"typed text":                            {"/Subtype/FreeText/Contents(Drawn)/AP<</N 3 0 R>>" + beside, "City: Drawn", ""},
		"typed text with no appearance":         {"/Subtype/FreeText/Contents(Oslo)" + beside, "City: Oslo", ""},
		"typed text in a layer":                 {"/Subtype/FreeText/OC<</Type/OCG>>/Contents(Drawn)/AP<</N 3 0 R>>" + beside, "City:", "hidden: Drawn"},
		"a field in a layer":                    {field + "/OC<</Type/OCG>>/V(Oslo)", "City:", "hidden: Oslo"},
		"a stamp in a layer":                    {"/Subtype/Stamp/OC<</Type/OCG>>/AP<</N 3 0 R>>" + beside, "City:", ""},
		"a black square in a layer":             {"/Subtype/Square/OC<</Type/OCG>>/IC[0 0 0]" + over, "", "covered: City:"},
		"a callout":                             {"/Subtype/FreeText/IT/FreeTextCallout/Contents(Drawn)/AP<</N 3 0 R>>" + beside, "City:", "comment: Drawn"},
		"a note":                                {"/Subtype/Text/Contents(Sure?)" + over, "City:", "comment: Sure?"},
		"a black square with no appearance":     {"/Subtype/Square/IC[0 0 0]" + over, "", "covered: City:"},
		"a black redaction that is not applied": {"/Subtype/Redact/AP<</N 5 0 R>>" + over, "", "covered: City:"},
		"a highlight":                           {"/Subtype/Highlight/C[1 1 0]/QuadPoints[70 610 95 610 70 596 95 596]" + over, "City:", ""},
		"a strike-out":                          {"/Subtype/StrikeOut/C[1 0 0]/QuadPoints[70 609 95 609 70 597 95 597]" + over, "~~City:~~", ""},
	} {
		t.Run(name, func(t *testing.T) {
			content := drawn("R 10", 72, 600, "City:") + drawn("R 10", 72, 500, "End.")
			wantSeen(t, annotated(content, test.annotation), strings.TrimSpace(test.seen+" End."), test.leftOut)
		})
	}
}

func TestValuesStandBesideTheirLabels(t *testing.T) {
	field := func(value string, x, y int) string {
		return fmt.Sprintf("/Subtype/Widget/FT/Tx/T(%s)/V(%[1]s)/Rect[%d %d %d %d]", value, x, y-4, x+40, y+10)
	}
	content := drawn("R 10", 72, 600, "I, ________ of ................, agree") + drawn("R 10", 72, 560, "Why") + drawn("R 10", 72, 500, "End.")
	wantSeen(t, annotated(content, field("Duty", 72, 540), field("Oslo", 146, 600), field("Ann", 84, 600)),
		"I, Ann ________ of Oslo ..., agree Why Duty End.", "")
}

func TestValuesOnOneLineAreInOrder(t *testing.T) {
	const field = "/Subtype/Widget/FT/Tx/T(%s)/V(%[1]s)/Rect[%d %d %d 610]"
	wantSeen(t, annotated(drawn("R 10", 72, 600, "Name:"), fmt.Sprintf(field, "Lee", 130, 598, 160), fmt.Sprintf(field, "Ann", 102, 594, 128)), "Name: Ann Lee", "")
}

func TestBoxesThatAreDrawn(t *testing.T) {
	const square, tick = "58 598 10 10 re ", " 60 603 m 62 600 l 67 607 l S "
	round := func(x, r float64) string {
		return fmt.Sprintf(" %[1]g 603 m %[1]g %[4]g %[1]g %[4]g %[3]g %[4]g c %[2]g %[4]g %[2]g %[4]g %[2]g 603 c %[2]g %[5]g %[2]g %[5]g %[3]g %[5]g c %[1]g %[5]g %[1]g %[5]g %[1]g 603 c ", x-r, x+r, x, 603+r, 603-r)
	}
	for content, want := range map[string]string{
		square + "S":        "☐ Yes No",
		square + "S" + tick: "☒ Yes No",
		square + "f":        "Yes No",
		square + "S " + drawn("R 10", 60, 600, "X"): "X Yes No",
		"300 300 10 10 re S":                        "Yes No",
		round(63, 5) + "S":                          "Yes No",
		round(63, 5) + "S" + round(100, 5) + "S" + round(100, 2.5) + "f": "☐ Yes ☒ No",
	} {
		wantSeen(t, plainPDF(content+"\n"+drawn("R 10", 72, 600, "Yes")+drawn("R 10", 108, 600, "No")), want, "")
	}
}

func TestAFormKeepsTheSizeThatItsPageInherits(t *testing.T) {
	data := annotated(drawn("R 10", 72, 820, "City:"), "/Subtype/Widget/FT/Tx/T(a)/V(Oslo)/Rect[100 816 200 830]")
	wantSeen(t, bytes.Replace(data, []byte("612 792"), []byte("595 842"), 1), "City: Oslo", "")
}
