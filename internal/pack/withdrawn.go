package pack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A withdrawn file is known by its path and by its digest. This file keeps it
// out when both change, whether in one week or in two.

// followWithdrawn notes in the next recipe which withdrawn paths are gone, and
// the new name of a file that was renamed.
func (u *update) followWithdrawn() {
	u.next.Withdrawn = slices.Clone(u.next.Withdrawn)
	inPlace := map[string]bool{} // by digest; another name for one of these is a copy
	for i, w := range u.next.Withdrawn {
		gone := u.result.Rules.Missing[w.Path]
		u.next.Withdrawn[i].Gone, inPlace[w.SHA256] = gone, inPlace[w.SHA256] || !gone
	}
	for _, found := range u.result.withdrawnByDigest {
		if !inPlace[found.SHA256] {
			u.next.Withdraw(found.Path, found.SHA256)
			u.note("%s is a withdrawn file under a new name, and stays out from now on", found.Path)
		}
	}
}

// withdrawnComingBack tells of what was withdrawn, has left its place since the
// last pack, and may be among the added documents.
func (u *update) withdrawnComingBack(added []string, inNewFolder bool) (causes []string) {
	byName := map[string]string{}
	for _, name := range added {
		byName[gitignore.Fold(path.Base(name))] = name
	}
	digests, renamed := map[string]bool{}, map[string]bool{}
	for _, found := range u.result.withdrawnByDigest {
		digests[found.SHA256] = true
	}
	for _, w := range u.stored.Withdrawn {
		renamed[w.Path] = renamed[w.Path] || digests[w.SHA256]
	}
	for _, w := range u.stored.Withdrawn {
		if newlyGone := u.result.Rules.Missing[w.Path] && !w.Gone; !newlyGone || renamed[w.Path] {
			continue
		}
		namesake := byName[gitignore.Fold(path.Base(w.Path))]
		switch {
		case w.IsFolder() && inNewFolder:
			causes = append(causes, fmt.Sprintf("the withdrawn folder %q is gone, and a new folder has appeared; if it was renamed, name the new one with --exclude", w.Path))
		case !w.IsFolder() && namesake != "":
			causes = append(causes, fmt.Sprintf("the withdrawn %q is gone, and %q has its name; if it has moved, name it with --exclude", w.Path, namesake))
		}
	}
	return slices.Compact(causes) // a path is listed with each of its digests
}

// keptOutElsewhere looks at what the other mounts keep out, when a mount is new
// and is not meant for other agents: its --id may be a slip.
func (u *update) keptOutElsewhere() (causes []string) {
	if u.mount.ID != "" || len(u.Agents) > 0 {
		return nil
	}
	for _, id := range u.others {
		other, err := recipe.Read(u.Dir, id)
		if err != nil {
			u.warn("what the mount %s keeps out is not known: %v", id, err)
		}
		lacksExclude := slices.ContainsFunc(other.Exclude, func(glob string) bool { return !slices.Contains(u.next.Exclude, glob) })
		if lacksExclude && other.Packs(u.Dir, u.src.Dir) {
			u.warn("the mount %s has this folder too, and its --exclude %s does not hold for %s", id, strings.Join(other.Exclude, ", "), u.ID)
		}
		if name := u.firstPacked(other.Withdrawn, other.Packs(u.Dir, u.src.Dir)); name != "" {
			causes = append(causes, fmt.Sprintf("%s would be a new mount with %q, which was withdrawn from %s; to update that mount, pass --id %[3]s", u.ID, name, id))
		}
	}
	return causes
}

// firstPacked returns a document of the new image that is among withdrawals, or "".
func (u *update) firstPacked(withdrawals []recipe.Withdrawal, sameFolder bool) string {
	if len(withdrawals) == 0 {
		return ""
	}
	digests, paths := map[string]bool{}, map[string]bool{}
	for _, w := range withdrawals {
		digests[w.SHA256], paths[gitignore.Fold(w.Path)] = true, sameFolder
	}
	img := u.result.Image
	for i := range img.Len() {
		if card, isCard := document.CardOf(img.Object(i)); isCard && (digests[card.SourceSHA256] || paths[gitignore.Fold(card.Path)]) {
			return card.Path
		}
	}
	return ""
}
