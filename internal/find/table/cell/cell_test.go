package cell

import (
	"math"
	"strconv"
	"testing"
	"time"
)

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{
		"12": 12, "-0.5": -0.5, ".5": 0.5, "+3": 3, "1,234.50": 1234.5, "1.234,50": 1234.5, "1\u202f234,50 €": 1234.5, "1'234.50": 1234.5,
		"($310.10)": -310.1, "$(310.10)": -310.1, "-$5": -5, "$-5": -5, "−310.10": -310.1, "310.10-": -310.1, "12,34,567": 1234567,
		"12.5%": 0.125, "1.1 %": 0.011, "1.98E+08": 1.98e8, "CHF 120.-": 120, "120,-": 120, "120,- €": 120, "Rs.5": 5, "１２": 12, "0,125": 0.125, "5kg": 5, "12 days": 12,
	} {
		if n, ok := ParseNumber(text); !ok || n.Code || n.Ambiguous() || n.Value(n.Marks) != want {
			t.Errorf("%q gives %+v, %v, want %v", text, n, ok, want)
		}
	}
	for _, text := range []string{"", "-", "1,23,4", "1.2.3", "12-15", "(-5)", "<5", "~5", "65+", "12E3", "3rd", "A4", "PHP-12", "4 Mar", "5 CR", "2 1/2", "(5", "~~5~~", "1 2"} {
		if n, ok := ParseNumber(text); ok {
			t.Errorf("%q gives %+v", text, n)
		}
	}
	for _, text := range []string{"007", "4111111111111111", "+4930123456"} {
		if n, _ := ParseNumber(text); !n.Code {
			t.Errorf("%q is no code", text)
		}
	}
	if n, _ := ParseNumber("1,200"); !n.Ambiguous() || n.Value(Point) != 1200 || n.Value(Comma) != 1.2 {
		t.Errorf("1,200 gives %+v", n)
	}
}

func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"2025-03-04": "2025-03-04", "2025/3/4": "2025-03-04", "15.03.2025": "2025-03-15", "3/15/25": "2025-03-15", "3/3/2025": "2025-03-03",
		"4 Mar 2025": "2025-03-04", "Tuesday, March 4th, 2025": "2025-03-04", "04-Mar-25": "2025-03-04", "4. März 2025": "2025-03-04",
		"1er août 2025": "2025-08-01", "4 de marzo de 2025": "2025-03-04", "2025年3月4日": "2025-03-04", "2025-03-04T23:30:00+01:00": "2025-03-04",
		"03/04/2025": "", "2025-02-30": "", "13/13/2025": "", "1.2.10": "", "4 jui 2025": "", "2025-03-04 25:00": "", "2025-03/04": "",
	} {
		d, _ := ParseDate(text)
		if got, _ := d.Only(AnyOrder); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if d, _ := ParseDate("3/15/2025 12:05 AM"); d.Clock != "00:05:00" {
		t.Errorf("the clock is %q", d.Clock)
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"($1,234.50)", "1.234,5 €", "1e-7%", "12,34,567-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, ok := ParseNumber(text)
		if !ok {
			return
		}
		got := n.Value(n.Marks)
		if math.IsNaN(got) || math.IsInf(got, 0) || IsAbsent(text) {
			t.Fatalf("%q gives %v", text, got)
		}
		if want, err := strconv.ParseFloat(text, 64); err == nil && n.Marks&Point != 0 && n.Value(Point) != want {
			t.Fatalf("%q gives %v, want %v", text, n.Value(Point), want)
		}
	})
}

func FuzzDate(f *testing.F) {
	for _, seed := range []string{"03/04/25 1:02:03.5 PM UTC+1", "4th of March, 2025", "2025年3月4日"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, ok := ParseDate(text)
		for _, order := range []Order{DayFirst, MonthFirst, YearFirst} {
			if !ok || d.Orders&order == 0 {
				continue
			}
			again, _ := ParseDate(d.Day(order))
			if _, err := time.Parse(time.DateOnly, d.Day(order)); err != nil || again.Day(YearFirst) != d.Day(order) {
				t.Fatalf("%q gives %q: %v", text, d.Day(order), err)
			}
		}
	})
}
