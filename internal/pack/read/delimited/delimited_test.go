package delimited_test

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const payTable = "| Name | Pay |\n| --- | --- |\n| Zoë | 1,5 |\n| Bo | 2,5 |\n"

var csvCases = map[string]textCase{
	"commas":                   {"Name,Pay\nZoë,\"1,5\"\nBo, \"2,5\"", payTable},
	"semicolons":               {"Name;Pay\r\nZoë;1,5\r\nBo;2,5\r\n", payTable},
	"tabs and a mark":          {"\ufeffName\tPay\rZoë\t1,5\rBo\t2,5\r", payTable},
	"bars":                     {"Name|Pay\nZoë|1,5\nBo|2,5\n", payTable},
	"Excel's line":             {"sep=;\nName;Pay\nZoë;1,5\nBo;2,5\n", payTable},
	"empty rows and columns":   {";;;\n;Name;;Pay\n\n;Zoë;;1,5\n;;;\n;Bo;;2,5\n", payTable},
	"a title":                  {"Pay, in euros\n\nName;Pay\nZoë;1,5\nBo;2,5\n", "Pay, in euros\n\n" + payTable},
	"a terminal's colours":     {"Name;Pay\n\x1b[32mZoë\x1b[0m;1,5\nBo;2,5\n", payTable},
	"UTF-16":                   {"\xff\xfea\x00,\x00\xe9\x00", "| a | é |\n| --- | --- |\n"},
	"one column":               {"Name\nAnn\nBo\n", "| Name |\n| --- |\n| Ann |\n| Bo |\n"},
	"values stay as they are":  {"a,b,c\n007,03/04/24,=1+1\n", "| a | b | c |\n| --- | --- | --- |\n| 007 | 03/04/24 | =1+1 |\n"},
	"rows of several lengths":  {"a,b\n1\n2,3,4\n5,6\n", "| a | b | |\n| --- | --- | --- |\n| 1 | | |\n| 2 | 3 | 4 |\n| 5 | 6 | |\n"},
	"quotes, breaks and bars":  {"a,b\n\"x\ny\",\"say \"\"p|q\"\"\"\n", "| a | b |\n| --- | --- |\n| x y | say \"p\\|q\" |\n"},
	"quotes that break a rule": {"a,b\n5\" disk,\"x,y\"\n\"Big\" box,2\n", "| a | b |\n| --- | --- |\n| 5\" disk | x,y |\n| \"Big\" box | 2 |\n"},
}

func TestCSV(t *testing.T) {
	for name, test := range csvCases {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.csv", []byte(test.content), test.want) })
	}
}

func TestTSVIsSplitOnlyAtTabs(t *testing.T) {
	readtest.WantText(t, "a.tsv", []byte("a,b\tc\n1,2\t\n\t3,4\n"), "| a,b | c |\n| --- | --- |\n| 1,2 | |\n| | 3,4 |\n")
}

func TestCSVTitleAndGivenEncoding(t *testing.T) {
	got, err := readtest.Read("hr/pay.csv", []byte("Name;Pay\nZo\xeb;1,5\nBo;2,5\n"), readtest.Windows1252(t))
	if err != nil || got.Title != "pay.csv" || string(got.Parts[0].Text) != payTable {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCSVIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.csv", []byte("a,b\nZo\xeb,1\n"), doc.Encoding, "--encoding")
	readtest.WantSkipped(t, "a.csv", []byte("a\x00,\x00b\x00"), doc.Encoding, "UTF-16")
	readtest.WantSkipped(t, "a.csv", []byte("a,b\n1,\"open\n2,3\n"), doc.Damaged, "line 2 is not closed")
	readtest.WantSkipped(t, "a.csv", []byte("a,b\n1,\"open\n2,\"x\"\n"), doc.Damaged, "line 2 is not closed")
	readtest.WantSkipped(t, "a.csv", []byte(",,\n,,\n"), doc.NoText, "no text")
}

func FuzzCSV(f *testing.F) {
	for _, test := range csvCases {
		f.Add([]byte(test.content))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		readtest.CheckCleanOrSkipped(t, "a.csv", data)
		readtest.CheckCleanOrSkipped(t, "a.tsv", data)
	})
}

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }

func TestEveryWordIsPacked(t *testing.T) {
	lines := []string{"SEEN\n", "SEEN,SEEN,SEEN\n", "\n", `"SEEN, SEEN",,SEEN` + "\n", "\"SEEN\nSEEN\",SEEN,SEEN,SEEN\n", `SEEN 5" SEEN,SEEN` + "\n"}
	officetest.WantAccounted(t, "a.csv", lines, func(text string) []byte { return []byte(text) })
}
