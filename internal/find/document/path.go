package document

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// CleanPath returns the one spelling of a path that people and agents type in
// many: with ./ or / before it, with backslashes, or in either Unicode form. A
// final slash stays. The top folder is "".
func CleanPath(typed string) string {
	typed = strings.ReplaceAll(norm.NFC.String(typed), `\`, "/")
	clean := strings.TrimPrefix(path.Clean(typed), "/")
	switch {
	case clean == "." || clean == "":
		return ""
	case strings.HasSuffix(typed, "/"):
		return clean + "/"
	}
	return clean
}
