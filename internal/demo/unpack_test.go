package demo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFolderThatCannotTakeReceiptsIsNotUsed(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData", "TMPDIR", "TMP"} {
		t.Setenv(name, t.TempDir())
	}
	first, err := unpack("")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(first, auditName), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if second, err := unpack(""); err != nil || second == first {
		t.Errorf("got %s, %v; want another folder", second, err)
	}
	if _, err := unpack(first); err == nil || !strings.Contains(err.Error(), "--dir") {
		t.Errorf("got %v, want advice to choose another folder", err)
	}
}
