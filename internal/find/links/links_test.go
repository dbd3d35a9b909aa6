package links

import "testing"

func TestFind(t *testing.T) {
	paths := []string{"fees/Dues.md", "fees/Dues.pdf", "fees/Late fees.md", "guide/README.md", "x/Same.md", "y/Same.md", "notes/a.md"}
	for text, want := range map[string]string{
		"[a](../fees/Dues.md#top) [b](/fees/Dues.md)":                        "fees/Dues.md",
		"[a][1]\n\n[1]: ../fees/Late%20fees.md":                              "fees/Late fees.md",
		"[a](<../fees/Late fees.md> \"Title\")":                              "fees/Late fees.md",
		"[a](../guide/)":                                                     "guide/README.md",
		"[a](../fees/Dues.html)":                                             "fees/Dues.md",
		`<a href="../fees/Dues.pdf">a</a>`:                                   "fees/Dues.pdf",
		"[[dues#Rates|the dues]]":                                            "fees/Dues.md",
		"| ![[Late fees\\|x]] |":                                             "fees/Late fees.md",
		"[[x/Same]]":                                                         "x/Same.md",
		"[[Same]] [[Gone]] [a](gone.md) [a](#top) [a](a.md)":                 "",
		"[a](https://example.org/fees/Dues.md) `[[Dues]]`":                   "",
		"```\n[[Dues]]\n```\n<!-- [[Dues]] <a href=\"/fees/Dues.md\"> -->\n": "",
	} {
		got := ""
		for _, link := range Find(paths, func(path string) []byte { return []byte(map[string]string{"notes/a.md": text}[path]) }) {
			got += link.Target
		}
		if got != want {
			t.Errorf("%q leads to %q, want %q", text, got, want)
		}
	}
}
