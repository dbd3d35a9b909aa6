package main

import (
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
)

// These set apart the files of another type that --include could not add.
const (
	otherBinary  folder.Reason = "other-binary"
	otherPicture folder.Reason = "other-picture"
)

// skipReasons are in the order shown: the least expected first.
var skipReasons = []struct {
	reason folder.Reason
	words  string
}{
	{folder.Reason(doc.PackerFault), "not read, by a fault in knolo-pack"},
	{folder.Reason(doc.ProgramFailed), "not read, as Tesseract or LibreOffice failed"},
	{folder.Reason(doc.Damaged), "damaged"},
	{folder.Reason(doc.Password), "with a password"},
	{folder.Reason(doc.NoText), "without text"},
	{folder.Reason(doc.OldFormat), "in an old Office format"},
	{folder.Reason(doc.TooLarge), "over a limit"},
	{folder.Reason(doc.Encoding), "in another encoding"},
	{folder.Reason(doc.Unpublished), "draft or unpublished"},
	{folder.LFSPointer, "Git LFS pointer"},
	{folder.Placeholder, "cloud placeholder"},
	{folder.Junction, "junction"},
	{folder.Conflict, "conflict copy"},
	{folder.RecycleBin, "recycle bin or system folder"},
	{folder.Binary, "binary"},
	{folder.Empty, "empty"},
	{folder.Special, "not a regular file"},
	{folder.LinkOutside, "link that leaves the folder"},
	{folder.LinkBroken, "broken link"},
	{folder.LinkFolder, "link to a folder"},
	{folder.LinkSkipped, "link to a skipped file"},
	{folder.OtherType, "other type (--include adds it)"},
	{folder.Reason(doc.PictureOnly), "picture with no text read"},
	{otherPicture, "picture (--ocr reads its text, --pictures stores it)"},
	{otherBinary, "other type that is not plain text (save a document as PDF to add it)"},
	{folder.KnoloIgnored, "named by .knoloignore"},
	{folder.Ignored, "named by .gitignore"},
	{folder.Excluded, "named by --exclude"},
	{folder.Withdrawn, "withdrawn"},
	{folder.Hidden, "hidden"},
	{folder.OwnOutput, "own output"},
}

func describeSkips(skips []folder.Skip, verbose bool) string {
	if len(skips) == 0 {
		return ""
	}
	byReason := map[folder.Reason][]string{}
	for _, s := range skips {
		if s.Picture {
			s.Reason = otherPicture
		} else if s.NotText {
			s.Reason = otherBinary
		}
		byReason[s.Reason] = append(byReason[s.Reason], s.Path)
	}
	description := fmt.Sprintf("Skipped %d:\n", len(skips))
	for _, r := range skipReasons {
		description += describeNames(r.words, byReason[r.reason], verbose)
	}
	return description
}

// describeNames lists paths under a label: all of them, or else the first few.
func describeNames(label string, paths []string, all bool) string {
	const shown = 5
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = cli.EscapeLine(path)
	}
	switch {
	case len(names) == 0:
		return ""
	case all:
		return fmt.Sprintf("  %s:\n    %s\n", label, strings.Join(names, "\n    "))
	case len(names) > shown:
		return fmt.Sprintf("  %s: %s and %d more (-v names all)\n", label, strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return fmt.Sprintf("  %s: %s\n", label, strings.Join(names, ", "))
}
