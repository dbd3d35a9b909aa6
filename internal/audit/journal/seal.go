package journal

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/blake3"
)

// sealWindow keeps sealing within a few megabytes. Entries repeat their near
// neighbours, and the rest is hashes, so a larger window gains little.
const sealWindow = 512 << 10

// seal replaces a full segment by its compressed form: compress, check, sync,
// rename, and only then delete.
func (w *Writer) seal(first uint64) error {
	plain := nameOf(first, plainSuffix)
	err := w.disk.publishDurably(w.dir.path(first, sealedSuffix), w.dir.Path(tempName), func(out io.Writer) error {
		if err := compress(out, w.dir, plain); err != nil {
			return err
		}
		return sameContent(w.dir, plain, tempName)
	})
	if err != nil {
		return err
	}
	if err := w.disk.Remove(w.dir.Path(plain)); err != nil {
		return err
	}
	return w.disk.syncDir(w.dir.files())
}

func compress(out io.Writer, dir Dir, plain string) error {
	in, err := openContent(dir, plain, false)
	if err != nil {
		return err
	}
	defer closeQuietly(in)
	buffered := bufio.NewWriterSize(out, 256<<10) // the encoder writes each small block by itself
	encoder, err := zstd.NewWriter(buffered, zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(sealWindow))
	if err != nil {
		return err
	}
	if _, err := encoder.ReadFrom(in); err != nil {
		return err
	}
	if err := encoder.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// sameContent checks that the file sealed expands to the file plain.
func sameContent(fsys fs.FS, plain, sealed string) error {
	want, err := digestOf(fsys, plain, false)
	if err != nil {
		return err
	}
	got, err := digestOf(fsys, sealed, true)
	if !isDiskError(err) && (err != nil || !bytes.Equal(got, want)) {
		return fmt.Errorf("%s does not expand to %s", sealed, plain)
	}
	return err
}

func digestOf(fsys fs.FS, name string, sealed bool) ([]byte, error) {
	c, err := openContent(fsys, name, sealed)
	if err != nil {
		return nil, err
	}
	defer closeQuietly(c)
	return digest(c)
}

func digest(r io.Reader) ([]byte, error) {
	hasher := blake3.New()
	_, err := io.Copy(hasher, r)
	return hasher.Sum(nil), err
}
