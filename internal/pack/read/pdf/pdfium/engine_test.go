package pdfium

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestCacheFolderIsPrivateOrNone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it sets the cache folder as Linux does")
	}
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	if folder := cacheFolder(); folder != "" {
		t.Errorf("with no home, the cache is %s", folder)
	}
	cache := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	want := filepath.Join(cache, "knolo-pack", "pdfium")
	if folder := cacheFolder(); folder != want {
		t.Fatalf("the cache is %q, want %s", folder, want)
	}
	if err := os.Chmod(want, 0o777); err != nil {
		t.Fatal(err)
	}
	if folder := cacheFolder(); folder != "" {
		t.Errorf("others can write to %s, yet it is used", folder)
	}
}
