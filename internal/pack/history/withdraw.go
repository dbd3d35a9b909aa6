package history

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A Request names a document to withdraw, or a folder of them.
type Request struct {
	Dir string // absolute
	// ID may be empty if Dir has only one mount.
	ID       string
	Path     string
	DryRun   bool
	Progress Progress
}

// Withdrawn says what [Withdraw] did or, in a dry run, would do.
type Withdrawn struct {
	ID     string `json:"id"`
	DryRun bool   `json:"dryRun"`
	// Paths is empty if an earlier run has erased every version.
	Paths        []string `json:"paths"`
	EarlierNames []string `json:"earlierNames"`
	Recipe       string   `json:"recipe"`
	// Pinned is the new image. It is empty if the present one lacked the document.
	Pinned  string `json:"pinned,omitempty"`
	History string `json:"history"`
	// Removed are the files of which the history now has all but the document.
	Removed []string `json:"removed"`
	// ErasedFrom counts the images that lost objects, in those files or in the history.
	ErasedFrom int `json:"erasedFrom"`
	// Notes tell of what needs mending afterwards.
	Notes []string `json:"notes"`

	// Left are files of the mount that still hold the document, or may.
	Left    []Kept    `json:"left"`
	Similar []Similar `json:"similar"`
	// Unchecked are other mounts' files that could not be searched for its text.
	Unchecked []Kept `json:"unchecked"`
	Trail     Traces `json:"trail"`
	// Repository is the git work tree that holds the folder, if there is one.
	Repository string `json:"repository,omitempty"`
}

// Withdraw keeps a document out of later packs, pins the present image without
// it, and erases it from the mount's old images and history. Whatever keeps an
// old file from being erased, the pin moves, and that file is in Left.
func Withdraw(ctx context.Context, request Request) (*Withdrawn, error) {
	if strings.Trim(document.CleanPath(request.Path), "/") == "" {
		return nil, fmt.Errorf("%q is the whole mount; name a document or a folder in it", request.Path)
	}
	w := &withdrawal{Request: request}
	err := editFolder(ctx, request.Dir, func(f *folder) error {
		w.folder = f
		if err := w.plan(ctx); err != nil || w.DryRun {
			return cmp.Or(err, errConfigUnchanged)
		}
		return w.publish(ctx)
	})
	// The config is on the disk now, so no server needs the files that go.
	if err == nil && !w.DryRun {
		err = lockFolder(ctx, request.Dir, func(f *folder) error { return w.removeHolders(ctx, f) })
	}
	if err != nil {
		return nil, err
	}
	w.Progress("Reading the audit trail")
	w.result.Trail = w.target.traces(ctx, w.folder.config.Expand(w.folder.config.AuditDir()), w.ID)
	w.result.Repository = repositoryOf(request.Dir)
	return &w.result, nil
}

type withdrawal struct {
	Request
	folder *folder
	mount  configedit.Present
	pinned *image.Image // nil if it does not load, or only old images remain of the mount
	recipe recipe.Recipe
	// history is empty, and must not be stored, if historyErr is set.
	history    *historyfile.History
	historyErr error
	own        []ownImage
	target     *target
	servedFile map[string]bool // the digests of other documents' files

	next     *configedit.Mount // nil if the pin stays
	nextData []byte
	policy   []byte
	holders  []holder
	result   Withdrawn
}

// A holder is a file that goes, once the history has the rest of its image.
type holder struct {
	file   fs.FileInfo
	sha256 image.Digest
}

func repositoryOf(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}
