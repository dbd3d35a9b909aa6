package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A Request asks for one folder to be packed or, without one, for the mounts in
// an output folder to be brought up to date.
type Request struct {
	// Folder is as it was typed, and may be empty. So may the Target's ID.
	Folder string
	Target
	// Settings, unless it is nil, puts the flags that were given into a recipe.
	Settings func(*recipe.Recipe)
	// Policy is a file that replaces the mount's policy, unless it is empty.
	Policy string
	// Check writes nothing, Force goes on past a [StopError], and Fresh reuses no text.
	Check, Force, Fresh bool
	Progress            func(format string, args ...any)
}

// A RequestError reports a request that does not say enough.
type RequestError struct{ message string }

func (e *RequestError) Error() string { return e.message }

func unclear(format string, args ...any) error { return &RequestError{fmt.Sprintf(format, args...)} }

// Mounts returns the ids of the mounts that the request is for, and warnings of
// those that it cannot cover.
func (r Request) Mounts() (ids, warnings []string, err error) {
	if r.ID != "" {
		return []string{r.ID}, nil, nil
	}
	draft, err := configedit.Read(r.Config())
	if err != nil {
		return nil, nil, err
	}
	if r.Folder != "" {
		id, err := r.mountOfFolder(draft)
		return []string{id}, nil, err
	}
	for _, id := range draft.IDs() {
		if mount, _ := draft.Mount(id); r.hasRecipe(id) || r.wasPackedHere(mount) {
			ids = append(ids, id)
		} else {
			warnings = append(warnings, fmt.Sprintf("the mount %s was not packed here, and is neither checked nor updated", id))
		}
	}
	changesAMount := r.Settings != nil || r.Policy+r.Description+r.Principal != "" || len(r.Agents) > 0
	switch {
	case len(ids) == 0:
		return nil, nil, unclear("nothing has been packed into %s yet; give a folder to pack, as in: knolo-pack ./docs --out ./knowledge", r.Dir)
	case len(ids) > 1 && changesAMount:
		return nil, nil, unclear("say with --id which mount these flags are for: %s", strings.Join(ids, ", "))
	}
	return ids, warnings, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (t Target) hasRecipe(id string) bool { return exists(recipe.Path(t.Dir, id)) }

// wasPackedHere goes by the name and the place of the mount's image.
func (t Target) wasPackedHere(mount configedit.Present) bool {
	return mount.Path == imagePath(t.Dir, mount.ID, mount.SHA256)
}

// mountOfFolder returns the mount that has the folder already, or else an id
// made of the folder's name.
func (r Request) mountOfFolder(draft *configedit.Draft) (string, error) {
	dir, err := filepath.Abs(r.Folder)
	if err != nil {
		return "", err
	}
	named := configedit.IDFrom(filepath.Base(dir))
	var own, adrift []string // adrift mounts have a folder that is not there
	var namesake string      // the other folder that has a mount of that name
	for _, id := range draft.IDs() {
		stored, err := recipe.Read(r.Dir, id)
		if err != nil {
			return "", err
		}
		switch other, _ := stored.Dir(r.Dir); {
		case stored.Packs(r.Dir, dir):
			own = append(own, id)
		case other != "" && !exists(other):
			adrift = append(adrift, id)
		case id == named:
			namesake = other
		}
	}
	switch {
	case len(own) == 1:
		return own[0], nil
	case slices.Contains(own, named):
		return named, nil
	case len(own) > 1:
		return "", unclear("the mounts %s all have this folder; choose one with --id", strings.Join(own, ", "))
	case namesake != "":
		return "", unclear("the mount %s has the folder %s; give this one another --id, or --id %[1]s to replace it", named, namesake)
	case len(adrift) > 0 && !slices.Contains(draft.IDs(), named):
		// As a new mount, a renamed folder would lose its exclusions and its limit to some agents.
		return "", unclear("the folder of the mount %s is gone; if this is it under another name, pass --id %[1]s, and otherwise --id with a new name", adrift[0])
	case configedit.CheckID(named) != nil:
		return "", unclear("the name of %s makes no id; give one with --id", dir)
	}
	return named, nil
}
