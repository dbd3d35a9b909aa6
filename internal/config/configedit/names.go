package configedit

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// FileName is the name of the config that knolo-pack keeps.
	FileName = "knolo-mcp.json"

	// DefaultPrincipal is that of a new mount.
	DefaultPrincipal = "reader"
)

var (
	notInID = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
	accents = regexp.MustCompile(`\p{Mn}+`)
)

// IDFrom makes a mount id of a file's or folder's name. It may come out empty.
// Accents are dropped, in whichever form the file system stores them.
func IDFrom(name string) string {
	name = accents.ReplaceAllString(norm.NFD.String(name), "")
	return strings.Trim(notInID.ReplaceAllString(name, "-"), ".-")
}

// ErrBadID is wrapped by the errors of [CheckID].
var ErrBadID = errors.New("cannot be a mount's id")

// CheckID is stricter than the server, because the id of a mount made here
// also names files and is typed as an argument.
func CheckID(id string) error {
	if id == "" || len(id) > 100 || notInID.MatchString(id) || id[0] == '.' || id[0] == '-' {
		return fmt.Errorf("%q %w: use up to 100 letters, digits, _, . and -, and start with neither . nor -", id, ErrBadID)
	}
	return nil
}
