package journal

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/blake3"
)

// sealWindow keeps sealing within a few megabytes. Entries repeat their near
// neighbours, and the rest is hashes, so a larger window gains little.
const sealWindow = 512 << 10

// seal replaces a full segment by its compressed form: compress, check, sync,
// rename, and only then delete.
func (w *Writer) seal(first uint64) error {
	plain := w.dir.path(first, plainSuffix)
	err := w.disk.publishDurably(w.dir.path(first, sealedSuffix), w.dir.temp(), func(out io.Writer) error {
		if err := compress(out, plain); err != nil {
			return err
		}
		return sameContent(plain, w.dir.temp())
	})
	if err != nil {
		return err
	}
	if err := w.disk.Remove(plain); err != nil {
		return err
	}
	return w.disk.syncDir(w.dir.files())
}

func compress(out io.Writer, plain string) error {
	in, err := openRegular(plain)
	if err != nil {
		return err
	}
	defer closeQuietly(in)
	buffered := bufio.NewWriterSize(out, 256<<10)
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
func sameContent(plain, sealed string) error {
	original, err := openRegular(plain)
	if err != nil {
		return err
	}
	defer closeQuietly(original)
	expanded, err := openSealed(sealed)
	if err != nil {
		return err
	}
	defer closeQuietly(expanded)
	want, err := digest(original)
	if err != nil {
		return err
	}
	got, err := digest(expanded)
	if isDiskError(err) {
		return err
	}
	if err != nil || !bytes.Equal(got, want) {
		return fmt.Errorf("%s does not expand to %s", sealed, plain)
	}
	return nil
}

func digest(r io.Reader) ([]byte, error) {
	hasher := blake3.New()
	_, err := io.Copy(hasher, r)
	return hasher.Sum(nil), err
}
