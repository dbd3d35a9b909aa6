package sql

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/links"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

var files = map[string]string{
	"ledger.csv": "Date|Payee|Amount\n-|-|-\n3/4/2025|Müller|$1,234.50\n3/15/2025|Water|$88.20\n4/21/2025|MÜLLER|($310.10)\nTotal||$1,012.60\n",
	"euros.csv":  "Payee|Amount\n-|-\nWater|5 €\n",
	"doubt.csv":  "Date|Cost|Item\n-|-|-\n03/04/2025|$5|12 days\n05/06/2025|€7|soon\n07/01/2025|$1|late\n",
	"wrong.csv":  "Item|Cost\n-|-\nA|1\nB|2\nTotal|4\n",
	"fx.csv":     "Cost|Currency|Qty\n-|-|-\n1|USD|1\n2|EUR|1\n",
	"log.csv":    "At|Day\n-|-\n2025-03-31T23:30:00-05:00|45720\n",
}

func engineOf(files map[string]string, opened map[string]bool) *Engine {
	return New(Library{
		Tables: table.NewCatalog(slices.Sorted(maps.Keys(files)), func(path string) table.Document {
			opened[path] = true
			return table.Document{Text: files[path]}
		}),
		Documents: func() []Document { return []Document{{Path: "a.md", Bytes: 3}} },
		Links:     func() []links.Link { return []links.Link{{Source: "a.md", Target: "b.md"}} },
	})
}

func ask(e *Engine, sql string) (*Result, error) {
	return e.Query(context.Background(), Request{SQL: sql, Allow: func() error { return nil }, MaxRows: 10, MaxBytes: 1000})
}

func rowsOf(t testing.TB, e *Engine, sql string) string {
	t.Helper()
	result, err := ask(e, sql)
	if err != nil {
		return err.Error()
	}
	rows, err := json.Marshal(result.Rows)
	if err != nil {
		t.Fatal(err)
	}
	return string(rows)
}

func TestAnswers(t *testing.T) {
	e := engineOf(files, map[string]bool{})
	for sql, want := range map[string]string{
		"SELECT sum(Amount), sum(Amount) FILTER (WHERE Date < '2025-04-01'), min(Date) FROM Ledger; -- end": `[[1012.6,1322.7,"2025-03-04"]]`,
		"SELECT strftime('%Y-%m', Date), sum(Amount) FROM ledger GROUP BY 1":                                `[["2025-03",1322.7],["2025-04",-310.1]]`,
		"SELECT sum(Amount) OVER (ORDER BY Date ROWS 1 PRECEDING) FROM ledger":                              `[[1234.5],[1322.7],[-221.9]]`,
		"SELECT count(*), sum(Payee = 'Water') FROM ledger WHERE Payee LIKE '%müll_r'":                      `[[2,0]]`,
		"SELECT sum(column1) = 0, avg(column1), 3 * 1.1 FROM (VALUES (0.1), (0.2), (-0.3))":                 `[[1,0,3.3]]`,
		"SELECT sum(column1) FROM (VALUES (1e20), (0.000001), (-1e20))":                                     `[[0.000001]]`,
		"SELECT sum(column1) FROM (VALUES (9007199254740993), (2))":                                         `[[9007199254740995]]`,
		"SELECT sum(Cost), total(Cost), sum(1) FROM wrong WHERE 0":                                          `[[null,0,null]]`,
		"SELECT sum(Cost), sum(Cost) / count(*) FROM wrong WHERE Item <> 'Total'":                           `[[3,1.5]]`,
		"SELECT sum(number(Cost)) FROM doubt WHERE Cost LIKE '$%' AND to_date(Date, 'dmy') > '2025-02-01'":  `[[5]]`,
		"SELECT max(Cost) FROM (SELECT number(Cost) AS Cost FROM doubt)":                                    `[[7]]`,
		"SELECT Currency, sum(Cost) FROM fx GROUP BY 1":                                                     `[["EUR",2],["USD",1]]`,
		"SELECT sum(number(as_written(Cost))) FROM wrong":                                                   `[[7]]`,
		"SELECT sum(Qty) FROM fx":                                                                                                    `[[2]]`,
		"SELECT date(At), date('1899-12-30', Day || ' days') FROM log":                                                               `[["2025-03-31","2025-03-04"]]`,
		"SELECT name, rows FROM tables WHERE path = 'ledger.csv'":                                                                    `[["ledger",3]]`,
		"SELECT type FROM columns WHERE table_name = 'ledger'":                                                                       `[["date"],["text"],["real"]]`,
		"SELECT date, bytes, target FROM documents JOIN links ON source = path":                                                      `[[null,3,"b.md"]]`,
		"WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 5) SELECT count(*) FROM n":                                       `[[5]]`,
		"SELECT 'a%' LIKE 'A!%' ESCAPE '!', 'ab' LIKE 'a!%' ESCAPE '!', instr('äb', 'b'), replace('aba', 'a', ''), trim('xax', 'x')": `[[1,0,2,"b","a"]]`,
	} {
		if got := rowsOf(t, e, sql); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	e := engineOf(files, map[string]bool{})
	for sql, want := range map[string]string{
		"":                   "one SELECT",
		"DELETE FROM ledger": "one SELECT",
		"WITH x AS (SELECT 1) DELETE FROM ledger":    "one SELECT",
		"EXPLAIN SELECT 1":                           "one SELECT",
		"SELECT 1; SELECT 2":                         "one SELECT",
		"SELECT ?":                                   "parameters",
		"SELECT count(*) FROM 'sqlite_master'":       "cannot be read",
		"SELECT count(*) FROM pragma_database_list":  "one SELECT",
		"SELECT random()":                            "no function random",
		"SELECT current_date":                        "no function",
		"SELECT date()":                              "no clock",
		"SELECT date('N' || 'ow')":                   "no clock",
		"SELECT unixepoch('subsec')":                 "no clock",
		"SELECT datetime('2025-01-01', 'localtime')": "no time zone",
		"SELECT x'00'":                               "blob",
		"SELECT 1e999":                               "too large",
		"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n":                                                                                             "too many steps",
		"WITH n(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM n) SELECT max(s) FROM n":                                                                                            "KiB",
		"WITH w(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM w LIMIT 16), n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT (SELECT max(s) FROM w) || i FROM n ORDER BY 1": "memory",
		"SELECT * FROM ledgers":                                                                  "ledger (in ledger.csv)",
		"SELECT * FROM other.ledger":                                                             "no such table",
		`SELECT "Payees" FROM ledger`:                                                            `"Payee"`,
		"SELECT sum(Item) FROM doubt":                                                            "'12 days'",
		"SELECT sum(Cost) FROM doubt":                                                            "€7",
		"SELECT sum(2 * coalesce(d.Cost, 0)) FROM doubt d":                                       "€7",
		"SELECT sum(CAST(Item AS REAL)) FROM doubt":                                              "is text",
		"SELECT count(*) FROM doubt WHERE Date < '2025-04-01'":                                   "day and month",
		"SELECT count(*) FROM doubt WHERE Date LIKE '2025-04%'":                                  "day and month",
		"SELECT max(d) FROM (SELECT Date AS d FROM doubt)":                                       "day and month",
		"SELECT * FROM doubt ORDER BY Item, Date DESC":                                           "day and month",
		"SELECT strftime('%m', Date) FROM doubt":                                                 "03/04/2025",
		"SELECT sum(Cost) FROM wrong":                                                            "does not add up",
		"SELECT sum(number(Cost)) FROM wrong":                                                    "does not add up",
		"SELECT sum(Cost * 2) FROM wrong":                                                        "does not add up",
		"SELECT sum(Cost), Currency FROM fx":                                                     "'EUR'",
		"SELECT sum(Amount) FROM (SELECT Amount FROM ledger UNION ALL SELECT Amount FROM euros)": "mixes",
		"SELECT 1 FROM ledger WHERE Date > '4/1/2025'":                                           "not written so",
		"SELECT 1 FROM ledger WHERE Date > 2025-04-01":                                           "not written so",
		"SELECT 1 FROM ledger WHERE Date <= '2025-03'":                                           "miss some rows",
		"SELECT 1 FROM log WHERE At BETWEEN '2025-03-01' AND '2025-03-31'":                       "times of day",
		"SELECT 1 FROM log WHERE '2025-04-01' > Day":                                             "holds numbers",
	} {
		_, err := ask(e, sql)
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Message, want) {
			t.Errorf("%s\n got %v\nwant %s", sql, err, want)
		}
	}
	if got := rowsOf(t, e, "SELECT count(*) FROM ledger"); got != "[[3]]" {
		t.Errorf("afterwards the count is %s", got)
	}
}

func TestNoPhrasingHidesADoubt(t *testing.T) {
	e := engineOf(files, map[string]bool{})
	const several = "several currencies"
	for _, c := range [][2]string{
		{"SELECT Item, Cost FROM doubt ORDER BY 2 DESC LIMIT 5", "€7"},
		{"SELECT Item, d.Cost c FROM doubt d ORDER BY 1, 2", "€7"},
		{"SELECT 'a' UNION SELECT Cost FROM doubt ORDER BY 1", "€7"},
		{"SELECT * FROM doubt ORDER BY 2 DESC", "name the columns"},
		{"WITH x(a, b, c) AS (SELECT * FROM doubt) SELECT max(b) FROM x", "name the columns"},
		{"WITH x(a, b) AS (SELECT Item, Cost FROM doubt) SELECT a FROM x ORDER BY b", "€7"},
		{"SELECT max(a) FROM (SELECT '' AS a UNION ALL SELECT Cost FROM doubt)", "€7"},
		{"SELECT coalesce(Cost, 0) AS c FROM doubt ORDER BY c", "€7"},
		{"SELECT max(c) FROM (SELECT trim(Cost) AS c FROM doubt)", "€7"},
		{"SELECT max(CASE WHEN Item <> '' THEN Cost END) FROM doubt", "€7"},
		{"SELECT sum(CAST(replace(Cost, '$', '') AS REAL)) FROM doubt", "€7"},
		{"SELECT max(Date) - min(Date) FROM ledger", "julianday"},
		{"SELECT Currency, sum(Cost) FROM fx GROUP BY Qty", several},
		{"SELECT sum(Cost) FROM fx WHERE Currency IS NOT NULL", several},
		{"SELECT sum(Cost) FROM fx WHERE Currency IN ('USD', 'EUR')", several},
		{"SELECT sum(Cost), count(DISTINCT Currency) FROM fx", several},
		{"SELECT sum(s) FROM (SELECT sum(Cost) AS s FROM fx GROUP BY Currency)", several},
		{"SELECT Cost FROM fx ORDER BY 1 DESC LIMIT 1", several},

		{"SELECT number(Cost) AS Cost FROM doubt ORDER BY 1 DESC LIMIT 1", "[[7]]"},
		{"SELECT number(Cost) AS Cost FROM doubt ORDER BY Cost DESC LIMIT 1", "[[7]]"},
		{"SELECT sum(number(replace(Cost, '€', '$'))) FROM doubt", "[[13]]"},
		{"SELECT Item, Cost FROM doubt ORDER BY 1 LIMIT 1", `[["12 days","$5"]]`},
		{"SELECT * FROM ledger ORDER BY 3 LIMIT 1", "-310.1]]"},
		{"SELECT sum(Cost) FROM fx WHERE upper(Currency) = 'EUR'", "[[2]]"},
		{"SELECT sum(Cost) FROM fx WHERE Currency IN ('EUR')", "[[2]]"},
		{"SELECT Currency c, sum(Cost) AS s FROM fx GROUP BY c ORDER BY s", `[["USD",1],["EUR",2]]`},
		{"SELECT sum(Cost) OVER (PARTITION BY Currency) FROM fx", "[[2],[1]]"},
		{"SELECT sum(Cost * CASE Currency WHEN 'EUR' THEN 2 ELSE 1 END) FROM fx", "[[5]]"},
		{"WITH r(Currency, rate) AS (VALUES ('EUR', 2), ('USD', 1)) SELECT sum(Cost * rate) FROM fx JOIN r USING (Currency)", "[[5]]"},
	} {
		if got := rowsOf(t, e, c[0]); !strings.Contains(got, c[1]) {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestOnlyWhatIsAllowedAndNamedIsOpened(t *testing.T) {
	opened, denied := map[string]bool{}, errors.New("denied")
	e := engineOf(files, opened)
	if _, err := e.Query(context.Background(), Request{SQL: "SELECT * FROM ledgers", Allow: func() error { return denied }}); !errors.Is(err, denied) || len(opened) > 0 {
		t.Fatalf("got %v after opening %v", err, opened)
	}
	result, err := ask(e, "SELECT count(*) FROM ledger JOIN euros USING (Payee)")
	if err != nil || len(result.Sources) != 2 || result.Sources[1].Table.Path != "ledger.csv" || len(opened) != 2 {
		t.Fatalf("got %+v, %v after opening %v", result, err, opened)
	}
	if !slices.ContainsFunc(result.Notes, func(note string) bool { return strings.HasPrefix(note, "ledger: Left out as totals") }) {
		t.Errorf("the notes are %q", result.Notes)
	}
	_, err = ask(e, "SELECT sum(Item) FROM doubt")
	if fault, _ := errors.AsType[*Error](err); len(fault.Sources) != 1 {
		t.Errorf("an error that quotes a value has the sources %v", fault.Sources)
	}
}

func TestAnAddedRowChangesTheDigest(t *testing.T) {
	before, _ := ask(engineOf(files, map[string]bool{}), "SELECT 1 FROM fx")
	after, _ := ask(engineOf(map[string]string{"fx.csv": files["fx.csv"] + "3|USD|1\n"}, map[string]bool{}), "SELECT 1 FROM fx")
	moved, _ := ask(engineOf(map[string]string{"fx.csv": "A title\n\n" + files["fx.csv"]}, map[string]bool{}), "SELECT 1 FROM fx")
	if before.Sources[0].Digest == after.Sources[0].Digest || before.Sources[0].Digest != moved.Sources[0].Digest {
		t.Error("the digest does not follow the table")
	}
}

// ledger returns a table of payments, and their sum in cents.
func ledger(rows int) (files map[string]string, cents int) {
	pick := rand.New(rand.NewPCG(5, 5))
	var text strings.Builder
	text.WriteString("| Date | Payee | Amount |\n| --- | --- | --- |\n")
	for range rows {
		amount := pick.IntN(1_000_000)
		fmt.Fprintf(&text, "| 2025-%02d-%02d | Payee %d | %d.%02d |\n", 1+pick.IntN(12), 1+pick.IntN(28), pick.IntN(500), amount/100, amount%100)
		cents += amount
	}
	return map[string]string{"big.csv": text.String()}, cents
}

func TestALargeTableStaysLoaded(t *testing.T) {
	files, cents := ledger(5003)
	opened := map[string]bool{}
	e := engineOf(files, opened)
	defer e.Close()
	want := fmt.Sprintf("[[5003,%s]]", formatNumber(float64(cents)/100))
	for i := range 3 {
		if got := rowsOf(t, e, "SELECT count(*), sum(Amount) FROM big"); got != want || i > 0 && len(opened) > 0 {
			t.Fatalf("got %s after opening %v, want %s", got, opened, want)
		}
		if result, err := ask(e, "SELECT * FROM big, links"); err != nil || !result.Truncated || len(result.Rows) != 10 {
			t.Fatalf("got %+v, %v", result, err)
		}
		if _, err := ask(e, "SELECT sum(Payee) FROM big"); err == nil {
			t.Fatal("text is summed")
		}
		clear(opened)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("SELECT sum(coalesce((d.Cost), 0)) AS x FROM doubt d WHERE [Date] NOT BETWEEN 'a''b' AND 1.5 ORDER BY x /* */")
	e := engineOf(files, map[string]bool{})
	if _, err := ask(e, "SELECT 1 FROM doubt, fx, log"); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		q := &query{tokens: tokenize(sql), relations: slices.Collect(maps.Values(e.known))}
		if err := q.checkUses(); err != nil && err.Error() == "" {
			t.Fatal("a refusal has no reason")
		}
	})
}

func BenchmarkLedger(b *testing.B) {
	const sql = "SELECT Payee, round(sum(Amount), 2) FROM big GROUP BY 1 ORDER BY 2 DESC LIMIT 5"
	files, _ := ledger(200_000)
	e := engineOf(files, map[string]bool{})
	want := rowsOf(b, e, sql)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			fresh := engineOf(files, map[string]bool{})
			if got := rowsOf(b, fresh, sql); got != want {
				b.Fatal(got)
			}
			fresh.Close()
		}
	})
	b.Run("later", func(b *testing.B) {
		for b.Loop() {
			if got := rowsOf(b, e, sql); got != want || got[0] != '[' {
				b.Fatal(got)
			}
		}
	})
}

func TestQuantitiesInSeveralUnits(t *testing.T) {
	e := engineOf(map[string]string{
		"stock.md": "| Item | Weight | Unit | Cost |\n| --- | --- | --- | --- |\n| Flour | 12 | kg | 9 |\n| Salt | 500 | g | 2 |\n| Rice | 5 | kg | 4 |\n",
		"rents.md": "| Rent | Unit |\n| --- | --- |\n| 700 | A |\n| 850 | M |\n",
	}, map[string]bool{})
	for sql, want := range map[string]string{
		"SELECT sum(Weight) FROM stock":                   `such as 'kg' and 'g'`,
		"SELECT Unit, sum(Weight) FROM stock GROUP BY 1":  `[["g",500],["kg",17]]`,
		"SELECT sum(Weight) FROM stock WHERE Unit = 'kg'": `[[17]]`,
		"SELECT sum(Cost) FROM stock":                     `[[15]]`,
		"SELECT sum(Rent) FROM rents":                     `[[1550]]`,
	} {
		if got := rowsOf(t, e, sql); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}
