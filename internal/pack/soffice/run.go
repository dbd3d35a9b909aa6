package soffice

import (
	"archive/zip"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/pack/program"
)

// settings switch off macros, links and recalculation.
//
//go:embed settings.xcu
var settings []byte

// maxConvertedBytes is that of any file that we read.
const maxConvertedBytes = 512 << 20

// refusal is what LibreOffice prints, in any language, for a file that it
// cannot open. It exits with 0 all the same.
const refusal = "source file could not be loaded"

// run converts a batch. It finishes the jobs whose fate is clear, and marks at
// least one other to be tried alone, so that calling it again gets further.
func (c *Converter) run(ctx context.Context, batch []*job) error {
	dir, remove, err := replace.Scratch()
	if err != nil {
		return fmt.Errorf("cannot make a folder for LibreOffice: %w", err)
	}
	defer remove()
	call, err := c.prepare(dir, batch)
	if err != nil {
		return fmt.Errorf("cannot write the files for LibreOffice: %w", err)
	}
	out, err := c.program.Run(ctx, call)
	failure, failed := errors.AsType[*program.Failure](err)
	if err != nil && !failed {
		return err
	}

	var left []*job
	for i, j := range batch {
		if converted, ok := readWhole(filepath.Join(dir, "out", strconv.Itoa(i)+j.target.Extension)); ok {
			j.finish(converted, nil)
		} else {
			left = append(left, j)
		}
	}
	switch {
	case len(left) == 0:
	case !failed && bytes.Count(out.Stderr, []byte(refusal)) == len(left):
		for _, j := range left {
			j.finish(nil, ErrRefused)
		}
	case len(batch) > 1:
		left[0].alone = true // files are converted in order
	case failed:
		left[0].finish(nil, failure)
	default:
		left[0].finish(nil, &program.Failure{Command: soffice.Command, What: "wrote no " + left[0].target.Extension + " file"})
	}
	return nil
}

// prepare fills the run's folder, which only this user can enter.
func (c *Converter) prepare(dir string, batch []*job) (program.Call, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return program.Call{}, err
	}
	profile, out, temp := filepath.Join(dir, "profile"), filepath.Join(dir, "out"), filepath.Join(dir, "temp")
	err = errors.Join(
		os.MkdirAll(filepath.Join(profile, "user"), 0o700),
		os.WriteFile(filepath.Join(profile, "user", "registrymodifications.xcu"), settings, 0o600),
		os.Mkdir(out, 0o700),
		os.Mkdir(temp, 0o700),
	)
	if err != nil {
		return program.Call{}, err
	}
	args := []string{
		"-env:UserInstallation=" + fileURL(profile), "--headless", "--norestore", "--nolockcheck",
		"--convert-to", batch[0].target.filter, "--outdir", out,
	}
	for i, j := range batch {
		// Each file has a folder to itself, so that its relative links find no other.
		name := filepath.Join(dir, "in"+strconv.Itoa(i), strconv.Itoa(i)+j.extension)
		if err := errors.Join(os.Mkdir(filepath.Dir(name), 0o700), os.WriteFile(name, j.data, 0o600)); err != nil {
			return program.Call{}, err
		}
		args = append(args, name)
	}
	return program.Call{
		Args: args, Dir: dir, Limit: c.limit,
		Env: []string{"TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp},
		Steps: func() int {
			written, _ := fs.Glob(os.DirFS(out), "[0-9]*")
			return len(written)
		},
	}, nil
}

func fileURL(path string) string {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // as in /C:/Users
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// readWhole returns a converted file, unless a crash cut it short.
func readWhole(name string) ([]byte, bool) {
	if info, err := os.Stat(name); err != nil || info.Size() > maxConvertedBytes {
		return nil, false
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, false
	}
	_, err = zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return data, err == nil
}
