package pdfium

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlySealedCodeStaysInTheCache(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("whole", "code")
	write("damaged", "code")
	seal(folder)
	write("damaged", "c\x00de")
	write("unsealed", "code")
	if err := dropUnsealed(folder); err != nil {
		t.Fatal(err)
	}
	if left := cachedFiles(folder); len(left) != 1 || filepath.Base(left[0]) != "whole" {
		t.Errorf("the cache has %q", left)
	}
}
