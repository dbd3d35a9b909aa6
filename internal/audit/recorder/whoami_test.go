package recorder

import (
	"os"
	"testing"
)

func TestUserName(t *testing.T) {
	const accounts = "# a comment\nroot:x:0:0::/root:/bin/sh\nsvc:x:999:1000::/:/bin/false\n"
	for _, c := range []struct {
		uid            int
		variable, want string
	}{{0, "USER", "root"}, {999, "", "svc"}, {1000, "USER", "claimed"}, {-1, "USERNAME", "claimed"}, {1000, "", "1000"}} {
		environment := map[string]string{c.variable: "claimed"}
		if got := userName(accounts, c.uid, func(name string) string { return environment[name] }); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestEntriesSayWhereTheyWereWritten(t *testing.T) {
	d := newDesk(t, small)
	d.plant(1)
	call := search("leave", 1)
	call.ClientVersion = "1.2.3"
	check(t, d.record(call))
	imported, e := d.entries()[0], d.entries()[1]
	if e.User == "" || e.Host != must(os.Hostname()) || e.ClientVersion != "1.2.3" {
		t.Errorf("got user %q, host %q and version %q", e.User, e.Host, e.ClientVersion)
	}
	if imported.User+imported.Host != "" {
		t.Errorf("an imported call is put down to %s@%s", imported.User, imported.Host)
	}
}
