package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// markdown writes rows, given as "a|b; c|d", as a table.
func markdown(rows string) string {
	var text strings.Builder
	for i, row := range strings.Split(rows, "; ") {
		if text.WriteString("| " + row + " |\n"); i == 0 {
			text.WriteString(strings.Repeat("| --- ", strings.Count(row, "|")+1) + "|\n")
		}
	}
	return text.String()
}

func catalogOf(docs map[string]Document) *Catalog {
	return NewCatalog(slices.Sorted(maps.Keys(docs)), func(path string) Document { return docs[path] })
}

// read returns the first table in the form that markdown takes, with text in
// quotes and a suspect as !, and its notes.
func read(t *testing.T, path string, d Document) (rows, notes string) {
	t.Helper()
	c := catalogOf(map[string]Document{path: d})
	data, err := c.Reader(path).Load(c.In(path)[0])
	if err != nil {
		t.Fatal(err)
	}
	lines := make([][]string, data.Rows+1)
	for i, column := range data.Columns {
		lines[0] = append(lines[0], column.Name)
		for r := range data.Rows {
			v := data.Value(r, i)
			switch {
			case v.IsNumber:
				v.Text = fmt.Sprint(v.Number)
			case AsWritten(v.Text) != v.Text:
				v.Text = "!"
			case kindOf(v.Text).isFigure() && column.Type == Text:
				v.Text = "'" + v.Text + "'"
			}
			lines[r+1] = append(lines[r+1], v.Text)
		}
	}
	for _, line := range lines {
		rows += "; " + strings.Join(line, "|")
	}
	return rows[2:], strings.Join(data.Notes, "\n")
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ name, in, want, note string }{
		{"no header", "Salary|100; Legal|50; |150", "column1|column2; Salary|100; Legal|50", "no header"},
		{"years head", "Crew|2024|2025; N|1|2; S|3|4", "Crew|2024|2025; N|1|2; S|3|4", ""},
		{"one year heads", "Team|2025; N|1; S|3", "Team|2025; N|1; S|3", ""},
		{"year or amount", "Rent|2000; Food|300", "column1|column2; Rent|!; Food|300", "perhaps a year"},
		{"the total settles it", "Rent|2000; Food|300; Total|2300", "column1|column2; Rent|2000; Food|300", "totals"},
		{"numbered columns", "|1|2|3; N|5|6|7", "column1|1|2|3; N|5|6|7", ""},
		{"empty header", "|; A|1; B|2", "column1|column2; A|1; B|2", ""},
		{"title", "Ledger|; Item|Cost; A|1; B|2", "Item|Cost; A|1; B|2", "Ledger"},
		{"preamble", "Account|1234|; Owner|Club|; Item|Qty|Cost; A|1|5; B|2|6; C|2|6", "Item|Qty|Cost; A|1|5; B|2|6; C|2|6", "Account"},
		{"groups", "|In||Out|; Team|Q1|Q2|Q1|Q2; N|1|2|3|4; S|1|2|3|4", "Team|In Q1|In Q2|Out Q1|Out Q2; N|1|2|3|4; S|1|2|3|4", ""},
		{"empty corner", "|X|Y; Seat|Rome|Oslo; Area|1|2; Size|3|4", "column1|X|Y; Seat|Rome|Oslo; Area|'1'|'2'; Size|'3'|'4'", "no number"},
		{"units row", "Item|Cost; |EUR; A|1; B|2", "Item|Cost; A|1; B|2", "in EUR"},
		{"second header", "Date|Cost; Datum|Betrag; 2025-01-01|1; 2025-01-02|2", "Date|Cost; 2025-01-01|1; 2025-01-02|2", "second header"},
		{"a word is no header", "Item|Cost; A|pending; B|2; C|3", "Item|Cost; A|pending; B|'2'; C|'3'", `"pending" is no number`},
		{"repeated header", "Item|Cost; A|1; Item|Cost; B|2", "Item|Cost; A|1; B|2", "repeated"},
		{"same names", "A|a|rowid; x|y|z", "A|a_2|rowid_2; x|y|z", "taken"},
		{"captions", "Date|Cost; March|; 2025-03-01|1; 2025-03-02|2; Source: bank|", "Date|Cost; 2025-03-01|1; 2025-03-02|2", "Source"},
		{"subtotals", "I|C; A|1; B|2; Subtotal|3; C|4; Subtotal|4; VAT|1; Grand total|8", "I|C; A|1; B|2; C|4; VAT|1", "Grand total"},
		{"total first", "I|C; Total|3; A|1; B|2", "I|C; A|1; B|2", "Total"},
		{"total under dates", "D|C; 2025-01-01|0.1; 2025-01-02|0.2; Summe|0.3", "D|C; 2025-01-01|0.1; 2025-01-02|0.2", "Summe"},
		{"a payee", "I|C; Water|10; Total Energies|25; Rent|35", "I|C; Water|10; Total Energies|25; Rent|35", "Kept"},
		{"a payee by chance", "D|I|C; x|A|10; y|B|15; z|Total Energies|25", "D|I|C; x|A|10; y|B|15; z|Total Energies|25", ""},
		{"a payee twice", "I|C; Total Energies|25; Total Energies|25", "I|C; Total Energies|25; Total Energies|25", ""},
		{"a cent off", "I|C; A|1000000.01; B|2; Total|1000002.02", "I|C; A|1.00000001e+06; B|2; Total|!", "does not add up"},
		{"one column off", "I|Q|C; A|1|5; B|2|6; Total|3|12", "I|Q|C; A|1|5; B|2|6; Total||!", "does not add up"},
		{"a mean beside a sum", "I|Q|P; A|1|5; B|2|7; Total|3|6", "I|Q|P; A|1|5; B|2|7", ""},
		{"group totals", "T|I|C; N|a|1; N Total||1; S|b|2; S|c|3; S Total||5", "T|I|C; N|a|1; S|b|2; S|c|3", ""},
		{"net", "I|C; A|5; B|6; Total income|11; C|4; Total expenses|4; Net income|7", "I|C; A|5; B|6; C|4", "Net income"},
		{"average", "I|C; A|1; B|2; Average|1.5", "I|C; A|1; B|2", "Average"},
		{"opening balance", "I|C; Balance brought forward|5; A|1", "I|C; Balance brought forward|5; A|1", ""},
		{"labels left out below the first", "T|C; N|1; |2; |3; S|9", "T|C; N|1; |2; |3; S|9", ""},
		{"bare row that is no sum", "I|C; A|1; B|2; |4", "I|C; A|1; B|2; |4", "Kept"},
		{"numbered rows", "Shop|C; 7|5; 9|6; |11", "Shop|C; 7|5; 9|6", "totals"},
		{"a list with its sum", "C; 10; 20; 35; 65", "C; 10; 20; 35; !", "perhaps the total"},
		{"a last row by chance", "I|C; A|1; B|2; C|4; D|7", "I|C; A|1; B|2; C|4; D|7", "though it is the sum"},
		{"amount due", "I|C; A|4; B|9; Subtotal|13; VAT|2; Amount due|15", "I|C; A|4; B|9; VAT|2", "Amount due"},
		{"fees due", "I|C; A|4; B|9; Fees due|13", "I|C; A|4; B|9; Fees due|13", ""},
		{"spaced out", "I|C; A|1; B|2; T O T A L|3", "I|C; A|1; B|2", "totals"},
		{"an unknown word with no quantity", "I|Q|C; A|1|4; B|2|9; C|1|5; Owed||18", "I|Q|C; A|1|4; B|2|9; C|1|5", "Owed"},
		{"groups' names below", "R|S|C; N|a|1; N|b|2; N||3; S|c|5; S|d|6; S||11; Total||14", "R|S|C; N|a|1; N|b|2; S|c|5; S|d|6", "totals"},
		{"groups' names above", "R|S|C; N||3; |a|1; |b|2; S||11; |c|5; |d|6", "R|S|C; |a|1; |b|2; |c|5; |d|6", "totals"},
		{"a missing name by chance", "R|S|C; N|a|5; N|b|5; N||10; S|c|5; S||6", "R|S|C; N|a|5; N|b|5; N||10; S|c|5; S||6", ""},
		{"a section of one row", "I|C; A|1; B|2; Total Office|3; C|7; Total Travel|7", "I|C; A|1; B|2; C|7", "Travel"},
		{"an outdated subtotal", "I|C; A|1; B|2; Total X|3; C|7; D|9; Total Y|7; E|1; F|4; Total Z|5", "I|C; A|1; B|2; C|7; D|9; Total Y|!; E|1; F|4", "does not add up"},
		{"quarters among months", "M|C; Jan|1; Feb|2; Q1|3; Apr|4; May|5; Q2|9", "M|C; Jan|1; Feb|2; Apr|4; May|5", "Q1"},
		{"quarters alone", "M|C; Q1|1; Q2|2; Q3|3; Q4|5", "M|C; Q1|1; Q2|2; Q3|3; Q4|5", ""},
		{"a bare total on top", "I|C; |6; A|1; B|2; C|3", "I|C; A|1; B|2; C|3", "totals"},
		{"a rounded bare total", "I|C; A|10.33; B|20.33; C|30.33; |61.00", "I|C; A|10.33; B|20.33; C|30.33; |!", "does not add up"},
		{"an outdated named total", "I|C; A|10; B|20; C|31; Total fundraising|60", "I|C; A|10; B|20; C|31; Total fundraising|!", "does not add up"},
		{"the whole on top", "I|C|D; World|37|9; A|10|2; B|20|3; C|7|4", "I|C|D; World|!|!; A|10|2; B|20|3; C|7|4", "perhaps the total"},
		{"all on top", "I|C; All regions|7; A|1; B|2; C|4", "I|C; All regions|!; A|1; B|2; C|4", "perhaps the total"},
		{"a summary", "I|C; A|1; B|2; Summary by team|; N|3", "I|C; A|1; B|2; Summary by team|; N|!", "in a summary"},
		{"under the total", "I|C; A|1; B|2; Total|3; Budget|5", "I|C; A|1; B|2; Budget|!", "under the table's total"},
		{"under a subtotal", "I|C; A|1; B|2; Subtotal|3; VAT|5", "I|C; A|1; B|2; VAT|5", ""},
		{"of which", "I|C; Staff|9; of which pensions|2; Dontas|1", "I|C; Staff|9; of which pensions|!; Dontas|1", "a part"},
		{"closing balance", "D|I|C; x|A|9; y|B|-2; z|Closing balance|7", "D|I|C; x|A|9; y|B|-2", "Closing"},
		{"amounts named like a key", "I|Staff number; A|1; B|2; Total|3", "I|Staff number; A|1; B|2", "totals"},
		{"one word", "I|C; A|1; B|2; Gesamtkosten|3", "I|C; A|1; B|2", "totals"},
		{"a total of text", "I|C; A|1,200; B|5; Total|1,205", "I|C; A|'1,200'; B|'5'; Total|!", "cannot be checked"},
		{"a label for a date", "D|C; Balance|5; 2025-01-01|1; 2025-01-02|2", "D|C; Balance|!; 2025-01-01|1; 2025-01-02|2", "labelled"},
		{"no date", "D|I|C; 2025-01-01|A|1; |B|2", "D|I|C; 2025-01-01|A|1; |B|2", "no date"},
		{"absent", "I|C; A|1; B|n/a; C|–", "I|C; A|1; B|; C|", "NULL"},
		{"codes", "I|C; A|007; B|12", "I|C; A|'007'; B|'12'", ""},
		{"currencies", "I|C; A|$1; B|€2", "I|C; A|'$1'; B|'€2'", "different currencies"},
		{"multiples", "I|C; A|5k; B|300", "I|C; A|'5k'; B|'300'", "has a unit"},
		{"marks differ", "I|C; A|1.5; B|2,5", "I|C; A|'1.5'; B|'2,5'", "decimal marks"},
		{"bare mark", "I|C; A|1,200; B|5", "I|C; A|'1,200'; B|'5'", "thousands or decimals"},
		{"other numbers settle", "I|C|D; A|1.200|2,5", "I|C|D; A|1200|2.5", ""},
		{"order settled", "D; 03/04/2025; 13/04/2025", "D; 2025-04-03; 2025-04-13", ""},
		{"order open", "D; 03/04/2025; 05/06/2025", "D; '03/04/2025'; '05/06/2025'", "order of day and month"},
		{"orders differ", "D; 13/04/2025; 04/13/2025", "D; '13/04/2025'; '04/13/2025'", "different orders"},
		{"short years", "D; 04.03.25; 15.03.25", "D; 2025-03-04; 2025-03-15", "two digits"},
		{"year perhaps first", "D; 25/03/04; 25/03/15", "D; '25/03/04'; '25/03/15'", "order"},
		{"split number", "I|C|; A|1|234.50; B|88|", "I|C|column3; A|!|234.5; B|88|", "cut at a comma"},
	} {
		got, notes := read(t, "a.csv", Document{Text: markdown(c.in)})
		if got != c.want || !strings.Contains(notes, c.note) {
			t.Errorf("%s:\n got %s\nwant %s\nnotes %q, want %q", c.name, got, c.want, notes, c.note)
		}
	}
}

func TestWhatSettlesABareMark(t *testing.T) {
	rows := markdown("I|C; A|1.200")
	for want, d := range map[string]Document{
		"1200":    {Text: "Die Kosten sind in der Tabelle, und sie werden von uns bezahlt.\n\n" + rows},
		"1.2":     {Text: "These are the costs that we have to pay.\n\n" + rows},
		"'1.200'": {Text: "Budget\n\n" + rows},
		"A|1200":  {Text: rows, Forms: map[int]Form{0: {Decimal: cell.Comma}}},
	} {
		if got, _ := read(t, "a.md", d); !strings.HasSuffix(got, want) {
			t.Errorf("%q gives %s, want %s", d.Text, got, want)
		}
	}
}

func TestMergedAndRoundedCells(t *testing.T) {
	text := markdown("Year|Team|Cost; 2024|N|900; 2024|S|900; 2025|E|7; Total||907")
	south, east, total := strings.Index(text, "| 2024|S"), strings.Index(text, "| 2025"), strings.Index(text, "| Total")
	d := Document{Text: text, Parts: []Part{{Sheet: "S", Hidden: true}}, Cells: []Cell{
		{Row: south, Repeat: true}, {Row: south, Column: 2, Repeat: true}, {Row: east, Column: 2, Stored: "7.4"}, {Row: total, Column: 2, Stored: "907.4"},
	}}
	got, notes := read(t, "a.xlsx", d)
	if got != "Year|Team|Cost; 2024|N|900; 2024|S|; 2025|E|7.4" || !strings.Contains(notes, "Hidden") || !strings.Contains(notes, "merged") {
		t.Errorf("got %s\n%s", got, notes)
	}
}

func TestPages(t *testing.T) {
	var d Document
	for i, page := range []string{
		markdown("I|C; A|1"), markdown("I|C; B|2") + "\nPage 2 of 5\n", markdown("C|3; D|4"), "Table 2: Costs\n\n" + markdown("I|C; E|5"), markdown("I|C; F|6"),
	} {
		d.Parts, d.Text = append(d.Parts, Part{Start: len(d.Text), Page: i + 1, OCR: i == 4}), d.Text+page
	}
	got, notes := read(t, "a.pdf", d)
	if got != "I|C; A|1; B|2; C|3; D|4" || !strings.Contains(notes, "pages 1 to 3") || !strings.Contains(notes, "need: a_2.") || !strings.Contains(notes, "scanned pages") {
		t.Errorf("got %s\n%s", got, notes)
	}
	c := catalogOf(map[string]Document{"a.pdf": d})
	if at := strings.Index(d.Text, "E|5"); c.At("a.pdf", at, at+1).Name != "a_2" || c.At("a.pdf", d.Parts[4].Start, len(d.Text)) != nil {
		t.Error("a range is given the wrong table")
	}
}

func TestMarkdownAsItIsTyped(t *testing.T) {
	text := "```\n" + markdown("x|y; 1|2") + "```\n<!--\n" + markdown("x|y; 1|2") + "-->\n" +
		"> Item | Cost\r\n> :-- | --:\r\n> [a\\|b](x.md) | **\\$1.50**[^1]\r\n> `a*b*` &amp; c_d_e | _2_\r\n> - | -\r\n"
	if got, _ := read(t, "a.md", Document{Text: text, Markup: true}); got != "Item|Cost; a|b|1.5; a*b* & c_d_e|2; -|" {
		t.Errorf("got %s", got)
	}
}

func TestHTMLInMarkdown(t *testing.T) {
	text := "```\n<table><tr><td>code</table>\n```\n<table><tr><td><table><tr><td>layout</table></table>\n\n" +
		"<TABLE class=x>\n<caption>Costs</caption><thead><tr><th>Team<th>Note<th>Cost</thead>\n" +
		"<tr><td>R&amp;D</td><td>a<br>b</td><td rowspan='2'><b>1,200.50</b></td></tr>\n<!-- <tr><td>x<td>y<td>9 -->\n" +
		"<tr><td colspan=2>South\n<tr><td>East<td><td>2\n<tr><td colspan=2>Total<td>1,202.50</table>\n\n<table>\n\n" + markdown("a|b; 1|2")
	d := Document{Text: text, Markup: true}
	if got, notes := read(t, "a.md", d); got != "Team|Note|Cost; R&D|a b|1200.5; South|South|; East||2" {
		t.Errorf("got %s\n%s", got, notes)
	}
	if tables := catalogOf(map[string]Document{"a.md": d}).In("a.md"); len(tables) != 2 {
		t.Errorf("there are %d tables", len(tables))
	}
}

func TestNames(t *testing.T) {
	one := Document{Text: markdown("a|b; 1|2")}
	two := Document{Text: "# Teams\n" + one.Text + "\n# Fees due\n" + one.Text + "\n" + one.Text}
	c := catalogOf(map[string]Document{
		"x/Ledger (final).csv": one, "2024/gifts.csv": one, "old/gifts.csv": one, "a.csv": one, "a.xlsx": one, "order.csv": one, "tables.md": one,
		"Gebühren.csv": one, "spend.md": two, "spend_teams.csv": one, "b c.csv": one, "b-c.csv": one,
	})
	var names []string
	for _, path := range c.Paths() {
		for _, table := range c.In(path) {
			if names = append(names, table.Name); c.Find(table.Name) != table {
				t.Errorf("%s is not found", table.Name)
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "b_c_") })
	want := "t_2024_gifts gebühren a_csv a_xlsx old_gifts t_order spend__teams spend_fees_due spend_fees_due_2 spend_teams t_tables ledger_final"
	if got := strings.Join(names, " "); got != want || c.Similar("ledger")[0].Name != "ledger_final" {
		t.Errorf("got %s", got)
	}
}

func FuzzTables(f *testing.F) {
	f.Add(markdown("Ledger|; I|C; |EUR; A|1,200; Total|3; Net|; |4"), 30)
	f.Add("a|b\n-|-\n|\n2000|**x**|1/2/25\n", 0)
	f.Add("<table><tr><th colspan=2>a<tr><td rowspan=2>1<td>2<tr><td>3</table>", 0)
	f.Fuzz(func(t *testing.T, text string, page int) {
		d := Document{Text: text, Markup: true, Parts: []Part{{Page: 1}, {Start: max(page, 1), Page: 2}}}
		c := catalogOf(map[string]Document{"a.csv": d, "a.pdf": d})
		for _, path := range c.Paths() {
			for _, table := range c.In(path) {
				data, err := c.Reader(path).Load(table)
				if err != nil {
					continue
				}
				for r, offset := range data.Offsets {
					if offset < table.Start || offset >= table.End || c.Find(table.Name) != table {
						t.Fatalf("row %d is at %d, outside %+v", r, offset, table)
					}
					for i := range data.Columns {
						data.Value(r, i)
					}
				}
			}
		}
	})
}
