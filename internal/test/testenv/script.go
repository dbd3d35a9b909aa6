package testenv

import "github.com/rogpeppe/go-internal/testscript"

// Exits is the script command "exits CODE PROGRAM ARGS", which runs a program
// that must fail with that code.
func Exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
