package folder

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// recycleBins are where systems and file servers keep deleted files, old
// versions and their own data, in lower case.
var recycleBins = []string{
	"$recycle.bin", "recycler", "system volume information", // Windows
	"#recycle", "#snapshot", "@eadir", // Synology
	"@recycle", "@recently-snapshot", // QNAP
	"~snapshot",                        // NetApp
	"network trash folder", "__macosx", // macOS
	"lost+found",
}

func isRecycleBin(name string) bool { return slices.Contains(recycleBins, strings.ToLower(name)) }

var (
	// conflictMark is what sync tools put in the name of the version that lost.
	// Each is more than the word, which "Conflicts of interest (2026-03-03)" has too.
	conflictMark = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\([^()]*conflicted copy\b[^()]*\)`,                                                                                    // Dropbox, Nextcloud
		`\((?:case|selective sync|unicode encoding) conflict(?: \(?\d+\)?)?\)`,                                                 // Dropbox
		`\([^()]*(?:konflikt stehende kopie|copie en conflit|copia en conflicto|copia in conflitto|cópia em conflito)[^()]*\)`, //nolint:misspell // Dropbox in other languages
		`\.sync-conflict-\d{8}-\d{6}`,                                                                                          // Syncthing
		`_conflict-(?:\S+-)?\d{8}-\d{6}`,                                                                                       // ownCloud
		`\(SFConflict [^()]*\)`,                                                                                                // Seafile
		`_[a-z]{3}-\d\d-\d{6}-\d{4}_\w*Conflict`,                                                                               // Synology Drive
		`\(# Edit conflict \d{4}-[^()]*\)`,                                                                                     // Proton Drive
	}, "|"))

	// doubtfulMark might be a person's, and so counts only beside the original:
	// Google Drive's and pCloud's, the default name of a PC as OneDrive appends
	// it, and those of git mergetool.
	doubtfulMark = regexp.MustCompile(` ?[\[(](?i:conflict(?:ed)?(?: \d+)?)[\])]|-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(?:-\d+)?|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+`)
)

func isConflictCopy(source string) bool {
	dir, name := filepath.Split(source)
	lower := strings.ToLower(name)
	if (strings.Contains(lower, "confli") || strings.Contains(lower, "konflikt")) && conflictMark.MatchString(norm.NFC.String(name)) {
		return true
	}
	original := doubtfulMark.ReplaceAllString(name, "")
	return original != name && original != "" && exists(dir+original)
}

// ErrLFSPointer reports a file whose content git has not fetched.
var ErrLFSPointer = errors.New("it is a Git LFS pointer, without the file's content; run git lfs pull")

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*\z`)

func isLFSPointer(head []byte) bool {
	return bytes.HasPrefix(head, []byte("version ")) && lfsPointer.Match(head)
}

// placeholderOf returns the name of the file that a cloud drive has left a stub
// for under another name, as iCloud does, and Nextcloud and ownCloud outside Windows.
func placeholderOf(entry fs.DirEntry) (name string, isStub bool) {
	name = norm.NFC.String(entry.Name())
	extension := path.Ext(name)
	switch {
	case entry.IsDir() || name == extension:
		return "", false
	case extension == ".icloud":
		return strings.CutPrefix(strings.TrimSuffix(name, extension), ".")
	}
	return strings.TrimSuffix(name, extension), extension == ".nextcloud" || extension == ".owncloud"
}

// isOnlineDocument reports a file that holds only the address of a document at
// Google or Dropbox.
func isOnlineDocument(p place) bool {
	return !p.isDir && slices.Contains([]string{".gdoc", ".gsheet", ".gslides", ".paper"}, strings.ToLower(path.Ext(p.path)))
}

// isJunction tells the two things apart that are irregular on Windows: a
// junction leads somewhere, and a cloud drive's file does not.
func isJunction(source string, mode fs.FileMode) bool {
	if mode&fs.ModeIrregular == 0 {
		return false
	}
	_, err := os.Readlink(source)
	return err == nil
}
