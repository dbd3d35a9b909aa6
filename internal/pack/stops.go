package pack

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// fewestLost is how many documents must be gone before their share counts: a
// small folder loses half of them in an ordinary week.
const fewestLost = 10

// A StopError reports a pack that may publish or drop documents by accident.
type StopError struct {
	ID string
	// Pinned is the name of the image that is still served, if there is one.
	Pinned string
	Causes []string
	// Added are the documents that the pack would publish, if that is a cause.
	Added []string
}

func (e *StopError) Error() string {
	head := e.ID + " was not packed"
	if e.Pinned != "" {
		head += ", and keeps its pin on " + e.Pinned
	}
	return head + ":\n  " + strings.Join(e.Causes, "\n  ")
}

// surprises are the grounds for doubting a pack.
type surprises struct {
	// stops end the run. lapses are rules that no longer work, though nothing comes in by that.
	stops, lapses []string
	added         []string
}

// surprisesIn compares a pack with the image before it. Without that image there
// is no telling what is new, and all counts as such.
func (u *update) surprisesIn(changes *Changes, recipeIsLost bool) (s surprises) {
	p, before := u.result.Packed, u.src.Pinned
	for _, rule := range p.Rules.Gone {
		s.lapses = append(s.lapses, describeRule(rule)+" kept something out of an earlier pack, and is gone")
	}
	for _, rule := range p.Rules.Adrift {
		s.lapses = append(s.lapses, describeRule(rule)+" named something that no longer exists; if that was renamed or moved, the rule must follow it")
	}
	// A wildcard rule that runs dry is usual, so it takes a second sign of a renamed folder.
	inNewFolder := before == nil || addsAFolder(before, changes.Added)
	for _, rule := range p.Rules.Folderless {
		if inNewFolder {
			s.lapses = append(s.lapses, describeRule(rule)+" was for a folder that no longer exists; if that was renamed or moved, the rule must follow it")
		}
	}
	s.lapses = append(s.lapses, u.withdrawnComingBack(changes.Added, inNewFolder)...)
	if recipeIsLost {
		s.lapses = append(s.lapses, "the mount has no recipe, so what earlier packs excluded or withdrew is not known; put the file back, or give those flags again")
	}
	if len(s.lapses) > 0 && (before == nil || len(changes.Added) > 0) {
		s.stops, s.lapses = s.lapses, nil
		if before != nil {
			s.added = changes.Added
		}
	}
	s.stops = append(s.stops, u.keptOutElsewhere()...)
	for _, glob := range p.Rules.Idle {
		s.stops = append(s.stops, describeRule(recipe.Rule{Text: glob})+" matches nothing; check its spelling, and start a path inside the packed folder")
	}
	if before != nil && len(changes.Removed) > 0 {
		s.stops = append(s.stops, losses(p, before, changes)...)
	}
	return s
}

// addsAFolder reports whether a document comes in a folder of which before has none.
func addsAFolder(before *image.Image, added []string) bool {
	if len(added) == 0 {
		return false
	}
	folders := map[string]bool{".": true}
	for i := range before.Len() {
		for dir := path.Dir(document.Describe(before.Object(i)).Path); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return slices.ContainsFunc(added, func(name string) bool { return !folders[path.Dir(name)] })
}

// describeRule shows a rule as it was typed, with no backslash doubled.
func describeRule(rule recipe.Rule) string {
	if rule.File == "" {
		return `--exclude "` + rule.Text + `"`
	}
	return `the rule "` + rule.Text + `" of ` + rule.File
}

// losses tells of removed documents that nobody is likely to have meant to remove.
func losses(p *Packed, before *image.Image, changes *Changes) (causes []string) {
	unreadable := map[string]string{}
	for _, skip := range p.Skipped {
		if why := whyUnreadable(skip); why != "" {
			unreadable[strings.TrimSuffix(skip.Path, "/")] = why
		}
	}
	for _, removed := range changes.Removed {
		for name := removed; name != "." && name != "/"; name = path.Dir(name) {
			if why, found := unreadable[name]; found {
				causes = append(causes, fmt.Sprintf("%q is served, but can no longer be read: %s", name, why))
				delete(unreadable, name) // a folder is named once
			}
		}
	}
	if len(causes) > maxProblems {
		causes = append(causes[:maxProblems], fmt.Sprintf("and %d more that can no longer be read", len(causes)-maxProblems))
	}

	served := changes.Unchanged + len(changes.Changed) + len(changes.Relabeled) + len(changes.Removed)
	isMost := func(n int) bool { return n >= fewestLost && 2*n > served }
	if !isMost(len(changes.Removed)) {
		return causes
	}
	if gone := notMoved(before, p.Image, changes); isMost(len(gone)) {
		causes = append(causes, fmt.Sprintf("%d of its %s are gone, such as %q; is a drive not connected, or a rule too wide?",
			len(gone), text.Count(served, "document"), gone[0]))
	}
	return causes
}

func whyUnreadable(skip folder.Skip) string {
	switch skip.Reason {
	case folder.Binary:
		return "it holds binary data"
	case folder.Special:
		return "it is no longer a regular file"
	case folder.LinkOutside:
		return "it is now a link that leaves the folder"
	default:
		return skip.Warning
	}
}

// notMoved returns the removed documents whose text no added one has.
func notMoved(before, after *image.Image, changes *Changes) (gone []string) {
	was, is := contentsOf(before), contentsOf(after)
	arrived := map[[sha256.Size]byte]int{}
	for _, name := range changes.Added {
		doc, _ := is.Find(name)
		arrived[sha256.Sum256(textOf(after, doc))]++
	}
	for _, name := range changes.Removed {
		doc, _ := was.Find(name)
		if sum := sha256.Sum256(textOf(before, doc)); arrived[sum] > 0 {
			arrived[sum]--
		} else {
			gone = append(gone, name)
		}
	}
	return gone
}
