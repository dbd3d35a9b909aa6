//go:build unix

package recorder

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWhatRootMakesGoesToTheFoldersOwner(t *testing.T) {
	const owner = 4242
	home, roots := t.TempDir(), filepath.Join(t.TempDir(), "roots")
	if os.Chown(home, owner, owner) != nil {
		t.Skip("only root can give files away")
	}
	d := (&desk{t: t, dir: filepath.Join(home, "state", "audit"), caps: defaultCaps}).restart(small)
	d.searches(4)
	rewrite(t, d.active(), func(s string) string { return s + s[:50] })
	d.remove("journal.state journal.lock")
	d.searches(1)
	ownerOf := func(path string) uint32 { return must(os.Stat(path)).Sys().(*syscall.Stat_t).Uid }
	for path := range d.files() {
		if ownerOf(path) != owner || ownerOf(filepath.Dir(path)) != owner {
			t.Errorf("%s, or its folder, is not the owner's", path)
		}
	}
	check(t, os.WriteFile(roots, nil, 0o600))
	d.remove("journal.state")
	check(t, os.Link(roots, filepath.Join(d.dir, "journal.state")))
	d.searches(1)
	if ownerOf(roots) == owner {
		t.Error("a file that was already there was given away")
	}
}
