package configedit_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/pin"
)

// TestMain fixes the property tests' seed; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func mount(dir, id string, version byte) configedit.Mount {
	return configedit.Mount{
		ID: id, Path: filepath.Join(dir, fmt.Sprintf("v%d.knolo", version)), PolicyPath: filepath.Join(dir, "policy.json"),
		SHA256: image.Digest{version, 1}, StateRoot: image.Digest{version, 2}, PolicyRoot: image.Digest{version, 3},
	}
}

// fill puts a version's pins into the text of a config.
func fill(text string, version byte) string {
	m := mount("", "", version)
	return strings.NewReplacer("FILE", m.Path, "SHA", m.SHA256.Hex(), "STATE", m.StateRoot.String(), "POLICY", m.PolicyRoot.String()).Replace(text)
}

func update(t *testing.T, path string, m configedit.Mount, sidecars ...configedit.Sidecar) (bool, error) {
	return configedit.Update(t.Context(), path, sidecars, func(d *configedit.Draft) error {
		d.Pin(m)
		return nil
	})
}

const handWritten = `
{	"mounts" : [ { "principal":"st\u0061ff", "id":"a",
		"description": "<b>\"sha256\": é 😀</b>",
		"sha256"  :  "SHA", "path": "${configDir}/FILE", "policyRoot": "POLICY",
		"stateRoot":"STATE" , "policyPath": "${configDir}/./policy.json", "agents": [ ], "builtAt": {"path": 1.50} } ],

	"maxHits": 1e1, "auditDir": "~/audit"
}`

func TestMovingAPinKeepsEveryOtherByte(t *testing.T) {
	for name, codec := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "bare UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "bare UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		t.Run(name, func(t *testing.T) {
			saved := func(version byte) []byte {
				data, err := codec.NewEncoder().Bytes([]byte(fill(handWritten, version)))
				if err != nil {
					t.Fatal(err)
				}
				return data
			}
			dir := t.TempDir()
			path := filepath.Join(dir, "config.json")
			testenv.WriteFile(t, path, saved(1))
			for _, wantChange := range []bool{true, false} {
				if changed, err := update(t, path, mount(dir, "a", 2)); err != nil || changed != wantChange {
					t.Fatalf("changed: %v, %v", changed, err)
				}
				if got := testenv.ReadFile(t, path); string(got) != string(saved(2)) {
					t.Fatalf("got %q", got)
				}
			}
		})
	}
}

func TestAdditionsFollowTheLayout(t *testing.T) {
	const made = `{
  "auditDir": "~/.local/state/knolo/a",
  "mounts": [
    {
      "id": "a",
      "path": "${configDir}/FILE",
      "sha256": "SHA",
      "stateRoot": "STATE",
      "policyPath": "${configDir}/policy.json",
      "policyRoot": "POLICY",
      "principal": "reader",
      "agents": ["mcp"]
    }
  ]
}
`
	windows := strings.NewReplacer("  ", "\t", "\n", "\r\n")
	const auditOnly = "{\n  \"auditDir\": \"~/.local/state/knolo/a\"\n}\n"
	const oneLine = `{"agentId":"ci","auditDir":"~/x","mounts":[{"id":"a","sha256":"UNPINNED","agents":["x"]`
	for before, want := range map[string]string{
		"":                         made,
		auditOnly:                  made,
		windows.Replace(auditOnly): windows.Replace(made),
		oneLine + `}]}`: strings.Replace(oneLine, "UNPINNED", "SHA", 1) +
			`,"path":"${configDir}/FILE","stateRoot":"STATE","policyPath":"${configDir}/policy.json","policyRoot":"POLICY","principal":"reader"}]}`,
	} {
		dir := t.TempDir()
		draft, err := configedit.Parse([]byte(before), dir)
		if err != nil {
			t.Fatal(err)
		}
		draft.Pin(mount(dir, "a", 1))
		got, err := draft.Bytes()
		if got = regexp.MustCompile(`knolo/a-[0-9a-f]{8}"`).ReplaceAll(got, []byte(`knolo/a"`)); err != nil || string(got) != fill(want, 1) {
			t.Errorf("%q became %s, %v", before, got, err)
		}
	}
}

func TestAnyEditsGiveTheMountsAskedFor(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(fill(handWritten, 1))
		if indent := rapid.SampledFrom([]string{"keep", "", "\t", "    "}).Draw(t, "indent"); indent != "keep" {
			text, _ = json.MarshalIndent(json.RawMessage(text), "", indent)
		}
		want := map[string]configedit.Mount{"a": mount(dir, "a", 1)}
		for range rapid.IntRange(1, 5).Draw(t, "edits") {
			m := mount(dir, rapid.StringMatching("[a-c]").Draw(t, "id"), rapid.Byte().Draw(t, "version"))
			m.Description = rapid.StringN(1, 20, -1).Draw(t, "description")
			want[m.ID] = m
			draft, err := configedit.Parse(text, dir)
			if err != nil {
				t.Fatal(err)
			}
			draft.Pin(m)
			if text, err = draft.Bytes(); err != nil {
				t.Fatal(err)
			}
		}
		config, err := pin.ParseConfig(text, dir)
		if err != nil || len(config.Mounts) != len(want) || config.MaxHits != 10 {
			t.Fatalf("%s: %v", text, err)
		}
		for _, got := range config.Mounts {
			m := want[got.ID]
			if got.Path != m.Path || got.StateRoot != m.StateRoot || *got.PolicyRoot != m.PolicyRoot || m.Description != "" && got.Description != m.Description {
				t.Fatalf("got %+v, want %+v", got, m)
			}
		}
	})
}

func TestFitImage(t *testing.T) {
	for size, want := range map[int64]int64{250 << 20: 250 << 20, 250<<20 + 1: 256 << 20, 300 << 20: 320 << 20, image.MaxBytes: image.MaxBytes} {
		dir := t.TempDir()
		draft := configedit.New()
		draft.Pin(mount(dir, "a", 1))
		raised := draft.FitImage(size)
		text, err := draft.Bytes()
		if err != nil {
			t.Fatal(err)
		}
		config, err := pin.ParseConfig(text, dir)
		if err != nil || config.MaxImageBytes != want || (raised != 0) != (size > 250<<20) {
			t.Errorf("size %d: raised to %d in %s, %v", size, raised, text, err)
		}
	}
}

func TestIDFrom(t *testing.T) {
	for name, want := range map[string]string{"r\u00e8gles": "regles", "re\u0300gles": "regles", "My Docs (2)": "My-Docs-2", "手册": ""} {
		if got := configedit.IDFrom(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestABrokenConfigIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"auditDir": "~/a", "mounts": [],}`:              "line 1",
		`{"auditDir": "~/a", "maxHit": 3}`:                "maxHits",
		`{"auditDir": "~/a", "mounts": [], "mounts": []}`: "mounts",
		`{"auditDir": "~/a", "Mounts": [{"id": "a"}]}`:    "Mounts",
		`{"auditDir": "~/a", "mounts": {"a": {}}}`:        "mounts",
		`{"mcpServers": {"knolo": {"command": "x"}}}`:     "mcpServers",
		`null`: "object",
		`[]`:   "object",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "config.json")
		testenv.WriteFile(t, path, []byte(text))
		_, err := update(t, path, mount(dir, "a", 1), configedit.Sidecar{Path: filepath.Join(dir, "image"), Data: []byte("x")})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a word of %q", text, err, want)
		}
		if files, _ := filepath.Glob(filepath.Join(dir, "[^.]*")); len(files) != 1 || string(testenv.ReadFile(t, path)) != text {
			t.Errorf("%s: left %v", text, files)
		}
	}
}

func TestConcurrentUpdatesLoseNoMount(t *testing.T) {
	const runs = 12
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "config.json")
	var group sync.WaitGroup
	for i := range runs {
		group.Go(func() {
			if _, err := update(t, path, mount(dir, fmt.Sprint("m", i), 1)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if config, err := pin.ReadConfig(path); err != nil || len(config.Mounts) != runs {
		t.Errorf("%+v, %v", config, err)
	}
}

func TestThePinMovesLast(t *testing.T) {
	dir := t.TempDir()
	path, before := filepath.Join(dir, "config.json"), fill(handWritten, 1)
	testenv.WriteFile(t, path, []byte(before))
	if _, err := update(t, path, mount(dir, "a", 2), configedit.Sidecar{Path: filepath.Join(dir, "missing", "image"), Data: []byte("x")}); err == nil {
		t.Error("a sidecar that cannot be written went unnoticed")
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := configedit.Update(ctx, path, nil, func(d *configedit.Draft) error {
		d.Pin(mount(dir, "a", 2))
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || string(testenv.ReadFile(t, path)) != before {
		t.Errorf("%v, and the config is %s", err, testenv.ReadFile(t, path))
	}
}

func TestLinkAndModeSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes differ here")
	}
	dir, store := t.TempDir(), t.TempDir()
	link, file := filepath.Join(dir, "config.json"), filepath.Join(store, "config.json")
	testenv.WriteFile(t, file, []byte(fill(handWritten, 1)))
	testenv.WriteFile(t, filepath.Join(store, ".knolo.tmp"), []byte("left by a killed run"))
	if err := errors.Join(os.Chmod(file, 0o640), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	if _, err := update(t, link, mount(dir, "a", 2)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o640 || string(testenv.ReadFile(t, file)) != fill(handWritten, 2) {
		t.Errorf("%v, %v: %s", info.Mode(), err, testenv.ReadFile(t, file))
	}
	if entries, _ := os.ReadDir(store); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}
