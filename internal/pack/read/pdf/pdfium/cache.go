package pdfium

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// wazero checks the code in a file of its cache, but not the table of offsets,
// whose damage would make every PDF seem damaged. So each file has a seal beside
// it: a checksum of all its bytes. It guards against accidents; the folder's
// permissions guard against people.
const sealSuffix = ".crc"

// cachedFiles lists the machine code. Seals, and files that are still being written, have extensions.
func cachedFiles(folder string) []string {
	var names []string
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(name) == "" {
			names = append(names, filepath.Join(folder, name))
		}
		return nil
	})
	return names
}

func checksum(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum(nil), errors.Join(err, file.Close())
}

// dropUnsealed removes the machine code that does not match its seal.
func dropUnsealed(folder string) (err error) {
	for _, name := range cachedFiles(folder) {
		want, sealErr := os.ReadFile(name + sealSuffix)
		got, sumErr := checksum(name)
		if sealErr != nil || sumErr != nil || !bytes.Equal(got, want) {
			err = errors.Join(err, os.RemoveAll(name), os.RemoveAll(name+sealSuffix))
		}
	}
	return err
}

// seal seals what was just compiled. If it fails, the next run compiles again.
func seal(folder string) {
	for _, name := range cachedFiles(folder) {
		if _, err := os.Stat(name + sealSuffix); err == nil {
			continue
		}
		if sum, err := checksum(name); err == nil {
			_ = os.WriteFile(name+sealSuffix, sum, 0o600)
		}
	}
}
