package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestScripts(t *testing.T) {
	bin := filepath.Dir(testenv.Binary(t, "knolo-pack"))
	testenv.Binary(t, "knolo-mcp")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, "PATH="+bin+string(os.PathListSeparator)+env.Getenv("PATH"),
				"HOME="+home, "USERPROFILE="+home, "XDG_CACHE_HOME="+filepath.Join(home, ".cache"), "LocalAppData="+filepath.Join(home, ".cache"))
			return nil
		},
		Condition: func(cond string) (bool, error) {
			if cond != "root" {
				return false, os.ErrInvalid
			}
			return os.Geteuid() == 0, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": testenv.Exits, "only": only, "write": write},
	})
}

// "only NAME GLOB" sets the variable NAME to the one file that matches.
func only(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	if err != nil || len(files) != 1 {
		ts.Fatalf("%s matches %v", args[1], files)
	}
	ts.Setenv(args[0], files[0])
}

// "write FILE PARTS" joins its parts, with Go's escapes, into a file: bytes that
// a script cannot hold, and secrets that it must not.
func write(ts *testscript.TestScript, _ bool, args []string) {
	var data []byte
	for _, part := range args[1:] {
		text, err := strconv.Unquote(`"` + part + `"`)
		ts.Check(err)
		data = append(data, text...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o600))
}
