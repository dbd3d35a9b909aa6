package recipe

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// The fixture is what release 0.3 stores. It is never to be written again.
func TestVersion1OpensWhole(t *testing.T) {
	want := Recipe{
		Comment: "Ask R&D before you lift an exclusion.", Folder: "../docs", Include: []string{"*.py"}, Exclude: []string{"drafts"},
		Withdrawn: []Withdrawal{{Path: "people/sick.md", SHA256: "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"}},
		BaseURL:   "https://docs.example.com/", Encoding: "windows-1252", SpeakerNotes: true, OCR: "eng+deu", LibreOffice: true, Pictures: "figures",
		AllowSecrets: true, Strict: true, LastPack: []Rule{{Text: "drafts"}, {".knoloignore", "/hr/", 1}},
	}
	got, err := Read("testdata", "v1")
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if stored, _ := os.ReadFile(Path("testdata", "v1")); string(got.Bytes()) != string(stored) {
		t.Errorf("it is written back as\n%s", got.Bytes())
	}
}

func TestEditsThatAreNotUnderstood(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "excludes": ["hr"]}`:               `the nearest valid key is "exclude"`,
		`{"version": 1, "Exclude": ["hr"]}`:                `unknown key "Exclude"`,
		`{"version": 1, "exclude": "hr"}`:                  "exclude: expected array",
		`{"version": 1, "exclude": ["hr"], "exclude": []}`: `"exclude"`,
		`{"version": 2, "new": true}`:                      "use a later knolo-pack",
		"{\n<<<<<<< HEAD\n":                                "line 2",
		"":                                                 "",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestFolderMovesWithTheRecipe(t *testing.T) {
	root := t.TempDir()
	project, clone := filepath.Join(root, "project"), filepath.Join(root, "clone")
	if err := os.MkdirAll(filepath.Join(project, "docs"), 0o755); err != nil {
		t.Fatal(err)
	}
	var r Recipe
	r.SetDir(filepath.Join(project, "out", "kb"), filepath.Join(project, "docs"))
	if err := os.Rename(project, clone); err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(clone, "out", "kb")
	if r.Folder != "../../docs" || !r.Packs(out, filepath.Join(clone, "docs")) || r.Packs(out, clone) {
		t.Errorf("the folder is %q", r.Folder)
	}
}
