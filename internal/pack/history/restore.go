package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

// ErrBadDigest is wrapped by the error for a name that no image could have.
var ErrBadDigest = errors.New("expected the 12 hex digits in an image's name, that name, or its sha256")

// Restored says what [Restore] did.
type Restored struct {
	ID     string `json:"id"`
	Image  string `json:"image"`
	SHA256 string `json:"sha256"`
	// AlreadyThere says that the image's file needed no writing.
	AlreadyThere bool `json:"alreadyThere"`
}

var typedDigest = regexp.MustCompile(`(?:^|-)([0-9a-f]{12,64})(?:\.knolo)?$`)

// Restore gives back, with its policy, the image whose sha256 starts with the
// typed digits. Each mount whose history has it gets its file. No pin moves.
func Restore(ctx context.Context, dir, typed string) (done []Restored, err error) {
	match := typedDigest.FindStringSubmatch(strings.ToLower(strings.TrimSpace(typed)))
	if match == nil {
		return nil, fmt.Errorf("%.80q names no image: %w", typed, ErrBadDigest)
	}
	digits := match[1]
	err = lockFolder(ctx, dir, func(f *folder) error {
		found, unread := f.findInHistories(digits)
		for _, at := range found {
			restored, err := f.restore(ctx, at.id, at.SHA256)
			if err != nil {
				return err
			}
			done = append(done, restored)
		}
		if len(done) == 0 {
			done = f.findInFiles(digits)
		}
		switch {
		case len(done) > 0:
			return nil
		case unread != nil:
			return unread
		}
		return fmt.Errorf("no history in %s has an image whose sha256 starts with %s", dir, digits)
	})
	return done, err
}

type foldedImage struct {
	id string
	historyfile.Entry
}

func (f *folder) findInHistories(digits string) (found []foldedImage, unread error) {
	for _, file := range f.files {
		id, isHistory := strings.CutSuffix(file.Name(), historyfile.Suffix)
		if !isHistory {
			continue
		}
		entries, err := historyfile.List(f.path(file.Name()))
		unread = errors.Join(unread, err)
		for _, e := range entries {
			if strings.HasPrefix(e.SHA256.Hex(), digits) || e.StateRoot.Hex() == digits {
				found = append(found, foldedImage{id, e})
			}
		}
	}
	return found, unread
}

// findInFiles finds an image that was never folded.
func (f *folder) findInFiles(digits string) (found []Restored) {
	for _, file := range f.files {
		if name := file.Name(); strings.HasSuffix(name, "-"+digits[:12]+".knolo") {
			if sum, _, err := imagefile.Hash(f.path(name), image.MaxBytes); err == nil && strings.HasPrefix(sum.Hex(), digits) {
				found = append(found, Restored{mountOf(name), name, sum.Hex(), true})
			}
		}
	}
	return found
}

func (f *folder) restore(ctx context.Context, id string, sum image.Digest) (Restored, error) {
	name, source := imageName(id, sum), f.path(id+historyfile.Suffix)
	info, err := os.Stat(source)
	if err != nil {
		return Restored{}, err
	}
	h, err := historyfile.OpenOnly(source, sum)
	if err != nil {
		return Restored{}, err
	}
	r := h.Find(sum)
	switch {
	case r == nil:
		return Restored{}, fmt.Errorf("%s changed while it was being read", source)
	case !h.Whole(r):
		return Restored{}, fmt.Errorf("%s cannot come back, because a document was withdrawn from it; the audit commands still read the rest of it in %s", name, filepath.Base(source))
	}
	data, err := rebuildFrom(h, r)
	if err != nil {
		return Restored{}, fmt.Errorf("%s: %w", name, err)
	}
	path, mode := f.path(name), info.Mode().Perm()
	if _, err := os.Lstat(configedit.PolicyPathFor(path)); err != nil && len(r.Policy) > 0 {
		if err := write(ctx, configedit.PolicyPathFor(path), mode, r.Policy); err != nil {
			return Restored{}, err
		}
	}
	done := Restored{id, name, sum.Hex(), replace.Holds(path, data)}
	if done.AlreadyThere {
		return done, nil
	}
	if err := write(ctx, path, mode, data); err != nil {
		return Restored{}, err
	}
	// With its old time, it is not taken for the image before the pinned one.
	_ = os.Chtimes(path, r.Modified, r.Modified)
	return done, nil
}
