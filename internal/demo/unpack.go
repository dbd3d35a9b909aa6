package demo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/knolomcp/knolo-mcp/fixtures"
	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

const (
	configName = "knowledge/" + configedit.FileName
	auditName  = "audit"
)

// errOccupied reports a file that the demo would have to overwrite.
var errOccupied = errors.New("it is already there with other content")

// unpack puts the sample in dir and returns that folder's absolute path.
func unpack(dir string) (string, error) {
	if dir != "" {
		dir, err := configpath.Absolute(dir)
		if err != nil {
			return "", err
		}
		return dir, explain(unpackInto(dir))
	}
	// The folder outlives the run, for the client that is registered with it.
	if cache, err := os.UserCacheDir(); err == nil {
		dir = filepath.Join(cache, "knolo-mcp", "demo")
		err = unpackInto(dir)
		if errors.Is(err, errOccupied) { // the user has changed it, or another release made it
			config, _ := fs.ReadFile(fixtures.Handbook(), configName) // which pins this release's sample
			dir += fmt.Sprintf("-%.4x", sha256.Sum256(config))
			err = unpackInto(dir)
		}
		if err == nil {
			return dir, nil
		}
	}
	// Containers often have no home, or one that cannot be written.
	dir, err := os.MkdirTemp("", "knolo-demo-")
	if err == nil {
		err = unpackInto(dir)
	}
	return dir, explain(err)
}

func explain(err error) error {
	if err != nil {
		return fmt.Errorf("cannot unpack the sample: %w; choose another folder with --dir", err)
	}
	return nil
}

// unpackInto writes nothing unless each file is absent or already as it should be.
func unpackInto(dir string) error {
	missing := map[string][]byte{}
	err := fs.WalkDir(fixtures.Handbook(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fixtures.Handbook(), name)
		if name == configName {
			data, err = configFor(dir)
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, statErr := os.Lstat(path); statErr != nil {
			missing[path] = data
		} else if err == nil && !replace.Holds(path, data) {
			err = fmt.Errorf("%s: %w", path, errOccupied)
		}
		return err
	})
	if err != nil {
		return err
	}
	for path, data := range missing {
		if err := create(path, data, 0o644); err != nil {
			return err
		}
	}
	// The sample may be there from another user's run, as after sudo.
	return recorder.Probe(filepath.Join(dir, auditName))
}

// configFor returns the sample's config with its receipts kept under dir, and
// so apart from those of a real mount of the same name.
func configFor(dir string) ([]byte, error) {
	data, err := fs.ReadFile(fixtures.Handbook(), configName)
	if err != nil {
		return nil, err
	}
	draft, err := configedit.Parse(data, filepath.Dir(filepath.Join(dir, configName)))
	if err != nil {
		return nil, err
	}
	draft.SetAuditDir("${configDir}/../" + auditName)
	return draft.Bytes()
}

// create makes a file, and never replaces one.
func create(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		if replace.Holds(path, data) {
			return nil
		}
		return fmt.Errorf("%s: %w", path, errOccupied)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// goRun matches where "go run" keeps a program: its work folder, which it
// deletes, or the build cache, which it trims.
var goRun = regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{2}/[0-9a-f]{64}-d)/[^/]+$`)

// lastingCopy returns program, or a copy under dir if it is a temporary one.
func lastingCopy(program, dir string) (string, error) {
	if !goRun.MatchString(filepath.ToSlash(program)) {
		return program, nil
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "bin", filepath.Base(program))
	if err = create(path, data, 0o755); errors.Is(err, errOccupied) {
		// A client may be registered with that earlier build.
		path = filepath.Join(dir, fmt.Sprintf("bin-%.4x", sha256.Sum256(data)), filepath.Base(program))
		err = create(path, data, 0o755)
	}
	return path, explain(err)
}
