package formula_test

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/formula"
)

// verdict judges B4 by a formula that is written for A2.
func verdict(text string) string {
	f, cells := formula.Parse(text, 1, 0), new(formula.Cells)
	cells.Watch(f)
	for index, values := range [][]formula.Value{
		{formula.NumberOf(10)},
		{formula.TextOf("far")},
		{{}, formula.NumberOf(-2.5)},
		{formula.TextOf("All done"), formula.NumberOf(-2.5), formula.Error, {}, formula.Unknown},
	} {
		cells.StartRow(index)
		for column, v := range values {
			cells.Set(column, 1, v)
		}
	}
	switch holds, isKnown := cells.Holds(f, 1); {
	case !isKnown:
		return "unknown"
	case holds:
		return "holds"
	}
	return "fails"
}

var cases = map[string][]string{
	"holds": {
		"A2<0", "[.A2]<0", "A2=A1", `$A2="all DONE"`, "@*-4=$A$1", "AND($A2>99;ISERROR(B2))", `$D2=""`, "$D2=0", "MOD(ROW(),2)=0", "1+2*3=7", "0.1+0.2=30%",
		`NOT(ISERROR(SEARCH("DONE",$A2)))`, `RIGHT($A2,4)&"!"="done!"`, "IF(ISBLANK($D2),TRUE,B2)", "MOD(-1,3)=2", formula.Between("0", "-3"),
	},
	"fails":   {"A2>=0", "B2=0", "1/$D2", `FIND("DONE",$A2)`, "OR($D2,FALSE())", `A2="-2.5"`, "LEN(TRIM($A2))=0"},
	"unknown": {"A2<TODAY()", "A2=A3", "Other!A2=0", "[$Other.A2]=0", "SUM(A1:A2)>0", "ISERROR($E2)", "$A2+1", `$A2<"b"`, "Limit>0", "A2<", `SEARCH("a*",$A2)`, ""},
}

func TestConditions(t *testing.T) {
	for want, formulas := range cases {
		for _, text := range formulas {
			if got := verdict(text); got != want {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
}

func FuzzConditions(f *testing.F) {
	for _, formulas := range cases {
		for _, text := range formulas {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if plain, spaced := verdict(text), verdict(" "+text); plain != spaced && spaced != "unknown" {
			t.Errorf("%q %s, but after a space it %s", text, plain, spaced)
		}
	})
}
