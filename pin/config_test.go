package pin_test

import (
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/pin"
)

var (
	hex64 = strings.Repeat("ab", 32)
	mount = `{"id": "docs", "path": "${configDir}/a.knolo", "sha256": "` + hex64 + `", "stateRoot": "sha256-` + hex64 + `",
   "policyPath": "~/p.json", "agents": ["mcp"], "principal": "Zoë"}`
	clean = "{\n  \"auditDir\": \"${configDir}/audit\",\n  \"mounts\": [" + mount + "]\n}\n"
)

func parse(t *testing.T, text string) (*pin.Config, error) {
	t.Helper()
	dir, _ := filepath.Abs("/site")
	return pin.ParseConfig([]byte(text), dir)
}

func TestPathsAndDefaults(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	config, err := parse(t, clean)
	if err != nil {
		t.Fatal(err)
	}
	if m := config.Mounts[0]; !strings.HasSuffix(filepath.ToSlash(m.Path), "/site/a.knolo") || m.PolicyPath != filepath.Join(home, "p.json") {
		t.Errorf("paths are %s and %s", m.Path, m.PolicyPath)
	}
	// The defaults that editors show must be those that apply.
	var schema struct {
		Properties map[string]struct{ Default json.RawMessage }
	}
	var applied map[string]json.RawMessage
	encoded, _ := json.Marshal(config)
	if json.Unmarshal([]byte(pin.Schema()), &schema) != nil || json.Unmarshal(encoded, &applied) != nil {
		t.Fatal("not JSON")
	}
	for key, value := range applied {
		if want := schema.Properties[key].Default; key != "auditDir" && key != "mounts" && key != "sessionId" && string(want) != string(value) {
			t.Errorf("%s defaults to %s, and the schema says %s", key, value, want)
		}
	}
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestSavedAnotherWay(t *testing.T) {
	want, _ := parse(t, clean)
	for name, text := range map[string]string{
		"BOM":                "\ufeff" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16LE":           inUTF16(binary.LittleEndian, "\ufeff"+clean),
		"UTF-16BE":           inUTF16(binary.BigEndian, "\ufeff"+clean),
		"UTF-16 with no BOM": inUTF16(binary.LittleEndian, clean),
		"$schema, and 8.0":   strings.Replace(clean, "{", `{"$schema": "x", "maxHits": 8.0,`, 1),
	} {
		if got, err := parse(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	swap := func(old, replacement string) string { return strings.Replace(clean, old, replacement, 1) }
	add := func(member string) string { return swap("{\n", "{\n  "+member+",\n") }
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{"```json\n" + clean + "```", "Markdown fence"},
		{"[]", "expected object"},
		{clean[:len(clean)-3], "ends too soon"},
		{swap("{\n", "{\n  // ours\n"), "line 2, column 3: JSON allows no comments"},
		{swap("]\n}", "],\n}"), "line 4, column 69: JSON allows no trailing comma"},
		{swap(`"auditDir"`, "“auditDir”"), "straight double quotes"},
		{swap("${configDir}/audit", `C:\Users\audit`), "a backslash in a string must be doubled"},
		{swap("${configDir}/audit", `C:\users\audit`), "a backslash in a string must be doubled"},
		{swap("ë", "\xeb"), "line 4 is not UTF-8"},
		{add(`"mounts": []`), `line 4, column 10: the key "mounts" is repeated`},
		{swap("auditDir", "auditdir"), `unknown key "auditdir"; the nearest valid key is "auditDir"`},
		{swap("principal", "principle"), `mount "docs": mounts[0]: unknown key "principle"; the nearest valid key is "principal"`},
		{add(`"maxHits": 1e9999999`), "maxHits: must be at most 1000"},
		{add(`"maxImageBytes": 536870913`), "maxImageBytes: must be at most 536870912"},
		{add(`"maxHits": "8"`), "maxHits: expected integer"},
		{add(`"agentId": "my agent"`), "must be made of the letters"},
		{add(`"kite": {}`), `"kite" block is not supported`},
		{swap(`"id"`, `"kar": {}, "id"`), `graphPath`},
		{swap(`"id"`, `"kar": {"graphPath": "g.json", "graphSha256": "`+strings.Repeat("a", 64)+`"}, "id"`), `kar.graphPath`},
		{swap(`"id"`, `"kar": {"graphPath": "/g.json", "graphSha256": "sha256-`+strings.Repeat("a", 64)+`"}, "id"`), `takes no prefix`},
		{swap(`"mounts"`, `"kar": {}, "mounts"`), `belongs in a mount`},
		{swap(`"id"`, `"tools": ["write"], "id"`), "mounts[0].tools[0]: value must be one of"},
		{swap(hex64, strings.ToUpper(hex64)), `in capitals, and must be lowercase; write "` + hex64},
		{swap(hex64, "sha256:"+hex64), "takes no prefix"},
		{swap("sha256-", ""), "needs the prefix sha256-"},
		{swap(hex64, "abc"), "is not a digest"},
		{swap("${configDir}/a.", "a."), `mount "docs": path: "a.knolo" is not an absolute path`},
		{swap("~/p", "~other/p"), "is not an absolute path"},
		{swap(mount, mount+","+mount), `another mount has the id "docs"`},
		{swap(mount, ""), "mounts: must not be empty"},
		{`{"mcpServers": {"knolo": {"command": "knolo-mcp"}}}`, "an MCP client's settings"},
		{"KNLOV5\x00\x00\xff", "an image, not a config"},
	} {
		if _, err := parse(t, c[0]); err == nil || !strings.HasPrefix(err.Error(), "IMAGE_INVALID: ") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func TestKnolosFreshnessKeysWarn(t *testing.T) {
	config, err := parse(t, strings.Replace(clean, `"id"`, `"builtAt": "2026-01-01", "sourceRoots": ["/x"], "id"`, 1))
	if err != nil || len(config.Warnings) != 1 || !strings.Contains(config.Warnings[0], "builtAt, sourceRoots") {
		t.Errorf("got %+v, %v", config, err)
	}
}

// FuzzParseConfig checks that any text gives absolute paths, or an error with its code.
func FuzzParseConfig(f *testing.F) {
	for _, seed := range []string{clean, inUTF16(binary.LittleEndian, clean), `{"mounts": [{"a/b~": [1e999],}], "kar": 1}`, `{"auditDir": "", "mounts": [[], {"tools": [0]}]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config, err := parse(t, text)
		if err != nil && !strings.HasPrefix(err.Error(), "IMAGE_INVALID: ") || err == nil && !filepath.IsAbs(config.Mounts[0].Path) {
			t.Errorf("got %+v, %v", config, err)
		}
	})
}

func TestAutoRebuildWarns(t *testing.T) {
	config, err := parse(t, strings.Replace(clean, "{", `{"autoRebuild": {"command": "knolo-box", "args": []},`, 1))
	if err != nil || len(config.Warnings) != 1 || !strings.Contains(config.Warnings[0], "never run") {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestAGraphOfAnotherAgentIsNotBorrowed(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, "shared.json"), []byte(strings.Replace(clean, `"id"`, `"kar": {"graphPath": "~/g.json", "graphSha256": "`+hex64+`"}, "id"`, 1)))
	for agent, borrows := range map[string]bool{"mcp": true, "other": false} {
		testenv.WriteFile(t, filepath.Join(dir, "own.json"), []byte(`{"agentId": "`+agent+`", "auditDir": "~/a", "mountsFrom": "${configDir}/shared.json"}`))
		if config, err := pin.ReadConfig(filepath.Join(dir, "own.json")); err != nil || (config.Mounts[0].KAR != nil) != borrows {
			t.Errorf("%s: got %+v, %v", agent, config, err)
		}
	}
}

func TestOwnMountsBesideSharedOnes(t *testing.T) {
	shared, own := filepath.Join(t.TempDir(), "shared.json"), filepath.Join(t.TempDir(), "own.json")
	from, _ := json.Marshal(shared)
	withShared := strings.Replace(clean, "{", `{"mountsFrom": `+string(from)+",", 1)
	testenv.WriteFile(t, shared, []byte(strings.Replace(clean, "{", `{"maxImageBytes": 300000000,`, 1)))
	testenv.WriteFile(t, own, []byte(strings.Replace(withShared, `"docs"`, `"hr"`, 1)))
	config, err := pin.ReadConfig(own)
	if err != nil || len(config.Mounts) != 2 || config.MaxImageBytes != 300000000 {
		t.Fatalf("got %+v, %v", config, err)
	}
	for id, owner := range map[string]string{"docs": shared, "hr": own} {
		if m, _ := config.Mount(id); filepath.Dir(m.Path) != filepath.Dir(owner) {
			t.Errorf("the image of %s is %s", id, m.Path)
		}
	}
	testenv.WriteFile(t, own, []byte(withShared))
	if _, err := pin.ReadConfig(own); err == nil || !strings.Contains(err.Error(), `a mount with the id "docs"`) {
		t.Errorf("with one id in both: %v", err)
	}
	testenv.WriteFile(t, shared, []byte(withShared))
	if _, err := pin.ReadConfig(own); err == nil || !strings.Contains(err.Error(), "only one is followed") {
		t.Errorf("with a chain of configs: %v", err)
	}
}
