package folder

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

func TestExcludesAsPeopleTypeThem(t *testing.T) {
	root := tree(t, map[string]string{"a.md": "", "hr/Pay [2025].md": ""})
	for _, typed := range []string{
		"./hr/Pay [2025].md", `HR\pay [2025].md`, `.\hr\*`, `Pay \[2025\].md`, "*].{MD,txt}", filepath.Join(root, "hr", "Pay [2025].md"),
	} {
		listing, err := List(root, Selection{Exclude: globs(t, ParseExclude, Inside(root, typed)...)})
		if err != nil || len(listing.Files) != 1 || len(listing.Rules().Idle) > 0 {
			t.Errorf("%s: got %+v, %v", typed, listing, err)
		}
	}
}

func TestRulesAboveTheFolder(t *testing.T) {
	for rules, want := range map[string]Reason{
		"pay.md":               KnoloIgnored,
		"/team/hr/pay.md":      KnoloIgnored,
		"/team/\npay.md":       KnoloIgnored,
		"*\n!*/\n!a.md":        KnoloIgnored,
		"/team/hr/":            taken,
		"*\n!public":           taken,
		"team/**\n/other/*.md": taken,
	} {
		root := tree(t, map[string]string{".knoloignore": rules, "team/.git/HEAD": "", "team/hr/a.md": "", "team/hr/pay.md": ""})
		t.Run(rules, func(t *testing.T) {
			expect(t, filepath.Join(root, "team/hr"), Selection{}, map[string]Reason{"a.md": taken, "pay.md": want})
		})
	}
}

// Were the folder ignored in the looser reading, git's other rules would be dropped.
func TestRulesWithACommentOrAWholePath(t *testing.T) {
	dir, err := filepath.EvalSymlinks(tree(t, map[string]string{"hr/pay.md": "", "board/a.md": "", "a/board/a.md": "", "Minutes/a.md": ""}))
	if err != nil {
		t.Fatal(err)
	}
	rules := "hr/  # salaries\nMinutes #12\n\"" + filepath.Join(dir, "Board") + "\"\n"
	if err := os.WriteFile(filepath.Join(dir, ignoreFile), []byte(rules), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(t, dir, Selection{}, map[string]Reason{ignoreFile: Hidden, "hr/": KnoloIgnored, "board/": KnoloIgnored, "a/board/a.md": "taken", "Minutes/a.md": "taken"})
}

func TestLooserReadingLetsNothingIn(t *testing.T) {
	root := tree(t, map[string]string{".git/HEAD": "", ".gitignore": "Docs\npay.md\n", "docs/pay.md": ""})
	expect(t, filepath.Join(root, "docs"), Selection{}, map[string]Reason{"pay.md": Ignored})
}

func TestMisnamedIgnoreFile(t *testing.T) {
	for _, name := range []string{"knoloignore", "knoloignore.txt", "_knoloignore"} {
		if _, err := List(tree(t, map[string]string{name: "hr/"}), Selection{}); err == nil || !strings.Contains(err.Error(), "rename it") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRulesFromWeekToWeek(t *testing.T) {
	type files = map[string]string
	for _, tc := range []struct {
		name          string
		before, after files
		exclude       string
		want          string
	}{
		{"renamed", files{".knoloignore": "/hr/", "hr/a.md": ""}, files{".knoloignore": "/hr/", "people/a.md": ""}, "", "adrift /hr/"},
		{"one of two renamed", files{".knoloignore": "hr", "uk/hr/a.md": "", "us/hr/a.md": ""}, files{".knoloignore": "hr", "uk/hr/a.md": "", "us/people/a.md": ""}, "", "adrift hr"},
		{"excluded and renamed", files{"pay.md": ""}, files{"wages.md": ""}, "pay.md", "adrift pay.md"},
		{"rule deleted", files{".knoloignore": "*pay*", "pay.md": ""}, files{"pay.md": ""}, "", "gone *pay*"},
		{"copied without the hidden file", files{"a/.knoloignore": "pay.md", "a/pay.md": ""}, files{"b/pay.md": ""}, "", "gone pay.md"},
		{"moved with its rules", files{"a/.knoloignore": "pay.md", "a/pay.md": ""}, files{"b/.knoloignore": "pay.md", "b/pay.md": ""}, "", ""},
		{"emptied", files{".knoloignore": "drafts/", "drafts/a.md": ""}, files{".knoloignore": "drafts/", "drafts/.keep": ""}, "", ""},
		{"no documents", files{".knoloignore": "node_modules/\nThumbs.db", "Thumbs.db": ""}, files{}, "", ""},
		{"empty, then filled and renamed", files{".knoloignore": "/hr/", "hr/.keep": ""}, files{".knoloignore": "/hr/", "people/a.md": ""}, "", "adrift /hr/"},
		{"empty, then its rule deleted", files{".knoloignore": "/hr/", "hr/.keep": ""}, files{"hr/a.md": ""}, "", "gone /hr/"},
		{"wildcard", files{".knoloignore": "*wip*", "wip.md": ""}, files{".knoloignore": "*wip*"}, "", ""},
		{"wildcard in a renamed folder", files{".knoloignore": "/hr/*\n!/hr/leave.md", "HR/a.md": ""}, files{".knoloignore": "/hr/*\n!/hr/leave.md", "people/a.md": ""}, "", "folderless /hr/*"},
		{"excluded in a renamed folder", files{"uk/hr/a.md": ""}, files{"uk/people/a.md": ""}, `uk\hr\*.md`, `folderless uk\hr\*.md`},
		{"wildcard in an emptied folder", files{".knoloignore": "drafts/**", "drafts/a.md": ""}, files{".knoloignore": "drafts/**", "drafts/.keep": ""}, "", ""},
		{"wildcard moved with its rules", files{"a/.knoloignore": "hr/*", "a/hr/a.md": ""}, files{"b/.knoloignore": "hr/*", "b/hr/a.md": ""}, "", ""},
		{"respelt", files{".knoloignore": "/hr/", "hr/a.md": ""}, files{".knoloignore": `.\HR\`, "Hr/a.md": ""}, "", ""},
		{"closed in", files{"a/.knoloignore": "pay.md", "a/pay.md": ""}, files{".knoloignore": "/a/", "a/.knoloignore": "pay.md", "a/pay.md": ""}, "", ""},
		{"git's", files{".gitignore": "site/", "site/a.md": ""}, files{}, "", ""},
		{"withdrawn and deleted", files{".knoloignore": "/sick.md", "sick.md": ""}, files{".knoloignore": "/sick.md"}, "", ""},
		{"idle no longer new", files{}, files{}, "typo", ""},
	} {
		selection := Selection{Exclude: globs(t, ParseExclude, strings.Fields(tc.exclude)...)}
		first, err := List(tree(t, tc.before), selection)
		if err != nil {
			t.Fatal(err)
		}
		selection.LastPack, selection.Withdrawn = first.Rules().Found, []recipe.Withdrawal{{Path: "sick.md"}}
		second, err := List(tree(t, tc.after), selection)
		if err != nil {
			t.Fatal(err)
		}
		got := second.Rules().Idle
		for _, rule := range second.Rules().Gone {
			got = append(got, "gone "+rule.Text)
		}
		for _, rule := range second.Rules().Adrift {
			got = append(got, "adrift "+rule.Text)
		}
		for _, rule := range second.Rules().Folderless {
			got = append(got, "folderless "+rule.Text)
		}
		if strings.Join(got, ", ") != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestNewExcludeMayMatchWhatIsOutAnyway(t *testing.T) {
	root := tree(t, map[string]string{".gitignore": "site", "site/pay.md": "", ".git/refs/typo": ""})
	listing, err := List(root, Selection{Exclude: globs(t, ParseExclude, ".git", "site", "pay.md", "typo")})
	if err != nil || !slices.Equal(listing.Rules().Idle, []string{"typo"}) {
		t.Errorf("got %+v, %v", listing, err)
	}
}

func TestRulesApplyToAttachments(t *testing.T) {
	root := tree(t, map[string]string{".knoloignore": "/mail/pay.*", "mail/a.md": ""})
	listing, err := List(root, Selection{Exclude: globs(t, ParseExclude, "*.xlsx")})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"Pay.pdf": true, "rota.xlsx": true, ".env": true, "rota.pdf": false} {
		if listing.Files[0].Ignores(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	if idle := listing.Rules().Idle; len(idle) > 0 {
		t.Errorf("%q matched nothing", idle)
	}
}

func TestDebrisAndPlaceholders(t *testing.T) {
	want := map[string]Reason{
		"a.md": taken, "Conflicts of interest (2026-03-03).md": taken, "Gaza (conflict).md": taken, "b-DESKTOP-AB12CD3.md": taken, "recycle/a.md": taken,
		"a (Ann's conflicted copy 2026-03-03).md": Conflict, "a (conflicted copy 2026-03-03 101010).md": Conflict, "a (Case Conflict).md": Conflict,
		"a (In Konflikt stehende Kopie von Ann 2026-03-03).md": Conflict, "a.sync-conflict-20260303-101010-ABCDEFG.md": Conflict,
		"a_conflict-20260303-101010.md": Conflict, "a_PC_Mar-03-101010-2026_Conflict.md": Conflict, "a [conflicted].md": Conflict,
		"a-DESKTOP-AB12CD3.md": Conflict, "a_REMOTE_4211.md": Conflict, "plan.gdoc": Placeholder, ".knoloignore": Hidden,
	}
	files := map[string]string{"#recycle/a.md": "", "x/$Recycle.Bin/a.md": "", ".c.pdf.icloud": "", "d.docx.nextcloud": "", ".pay.pdf.icloud": ""}
	for name := range want {
		files[name] = "pay.pdf"
	}
	maps.Copy(want, map[string]Reason{"#recycle/": RecycleBin, "x/$Recycle.Bin/": RecycleBin, "c.pdf": Placeholder, "d.docx": Placeholder, "pay.pdf": KnoloIgnored})
	for _, skip := range expect(t, tree(t, files), Selection{}, want).Skipped {
		if (skip.Warning != "") != (skip.Reason == Placeholder) {
			t.Errorf("%s has the warning %q", skip.Path, skip.Warning)
		}
	}
}

// BenchmarkList has a rule and an --exclude for every ten files.
func BenchmarkList(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n, "-files"), func(b *testing.B) {
			files := map[string]string{}
			var patterns []string
			for i := range n {
				files[fmt.Sprintf("team%d/note-%d.md", i/100, i)] = ""
				if i%10 == 0 {
					patterns = append(patterns, fmt.Sprintf([]string{"note-%d.md", "team*/*-%d.*"}[i/10%2], i))
				}
			}
			files[".knoloignore"] = strings.Join(patterns, "\n")
			root, selection := tree(b, files), Selection{Exclude: globs(b, ParseExclude, patterns...)}
			for b.Loop() {
				if listing, err := List(root, selection); err != nil || len(listing.Files) != n-n/10 {
					b.Fatal(err)
				}
			}
		})
	}
}
