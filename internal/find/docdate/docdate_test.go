package docdate

import (
	"maps"
	"slices"
	"testing"
	"time"
)

func TestFromNames(t *testing.T) {
	want := map[string]string{
		"us/03_07_2025.md": "2025-03-07", "us/11_24_2019.md": "2019-11-24", "eu/03.07.2025.md": "2025-07-03", "eu/Minutes 24.11.2019.md": "2019-11-24",
		"both/03-07-2025.md": "", "both/24-11-2019.md": "2019-11-24", "both/11-24-2019.md": "2019-11-24",
		"open/03_04_2024.md": "", "open/2021-06-21 board.md": "2021-06-21", "open/04_04_2024.md": "2024-04-04",
		"IMG_20250304_1200.pdf": "2025-03-04", "board_4th March 2025.md": "2025-03-04", "March 4, 2025.md": "2025-03-04", "v2 2025-03-04.md": "2025-03-04",
		"invoice 1202503041.pdf": "", "v10.11.12.md": "", "report 2025.md": "", "2025-02-30.md": "", "2025-03-04/notes.md": "",
	}
	got := FromNames(slices.Collect(maps.Keys(want)))
	for path, date := range want {
		if got[path] != date {
			t.Errorf("%s has the date %q, want %q", path, got[path], date)
		}
	}
}

func TestFromFrontMatter(t *testing.T) {
	for text, want := range map[string]string{
		"---\r\nupdated: 2024-01-01\r\nDate: \"2023-02-01\" # met\r\n---\r\n": "2023-02-01",
		"+++\ndate = 2023-02-01T23:00:00-05:00\n+++\n":                        "2023-02-01",
		"---\ncreated: March 4, 2025\n---":                                    "2025-03-04",
		"---\ndate: 03/04/2025\n---\n":                                        "",
		"---\nevent:\n  date: 2023-02-01\n---\ndate: 2023-02-01\n":            "",
		"---\ndate: 2023-02-01\n":                                             "",
	} {
		if got := FromFrontMatter(text); got != want {
			t.Errorf("%q has the date %q, want %q", text, got, want)
		}
	}
}

func TestFromMailHeader(t *testing.T) {
	if got := FromMailHeader("Tue, 4 Mar 2025 23:30:00 -0800 (PST)"); got != "2025-03-04" || FromMailHeader("soon") != "" {
		t.Errorf("got %q", got)
	}
}

func FuzzDates(f *testing.F) {
	f.Add("---\ndate: 4 Mar 2025\n---\n")
	f.Add("a_03_17_2025.md")
	f.Fuzz(func(t *testing.T, text string) {
		for _, date := range []string{FromFrontMatter(text), FromMailHeader(text), FromNames([]string{text})[text]} {
			if _, err := time.Parse(time.DateOnly, date); date != "" && err != nil {
				t.Fatalf("%q has the date %q", text, date)
			}
		}
	})
}
