package pack

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A Target says where an image goes. Its paths are absolute.
type Target struct {
	Dir, ID string
	// Each of these replaces what the config has, unless it is empty.
	Description, Principal, AuditDir string
	Agents                           []string
}

// Config returns the path of the target's config.
func (t Target) Config() string { return filepath.Join(t.Dir, configedit.FileName) }

// ImagePath returns where p is stored. The name follows from the content, so a
// new image never replaces one that a server or an old receipt still needs.
func (t Target) ImagePath(p *Packed) string { return imagePath(t.Dir, t.ID, p.SHA256.Hex()) }

func imagePath(dir, id, sha256 string) string {
	return filepath.Join(dir, fmt.Sprintf("%s-%.12s.knolo", id, sha256))
}

// Recipes are a mount's recipe as a pack found it, and as it is to be stored.
type Recipes struct{ Was, Next recipe.Recipe }

// check refuses to write over an edit or a withdrawal that came during the pack.
func (r Recipes) check(target Target) error {
	now, err := recipe.Read(target.Dir, target.ID)
	if err == nil && !now.Equal(r.Was) && !now.Equal(r.Next) {
		return fmt.Errorf("%s changed during the pack, so the pin has not moved; run it again", recipe.Path(target.Dir, target.ID))
	}
	return err
}

// Published says what [Publish] did.
type Published struct {
	Changed bool
	// Notes tell of changes to the config beyond the mount, and Warnings of
	// what will not work.
	Notes, Warnings []string
}

// Publish writes p, its policy and its recipe, and then moves the pin. Old images stay.
func Publish(ctx context.Context, p *Packed, target Target, recipes Recipes) (Published, error) {
	policyJSON, err := json.MarshalIndent(p.Policy, "", "  ")
	if err != nil {
		return Published{}, err
	}
	imagePath := target.ImagePath(p)
	policyPath := configedit.PolicyPathFor(imagePath)
	files := []configedit.Sidecar{{Path: imagePath, Data: p.Bytes}}
	// A checkout or a formatter may have spelt the same policy otherwise.
	if stored, err := configedit.ReadPolicy(policyPath); err != nil || stored.Root() != p.Policy.Root() {
		files = append(files, configedit.Sidecar{Path: policyPath, Data: append(policyJSON, '\n')})
	}
	if !recipes.Next.Equal(recipes.Was) { // else keep the user's layout
		files = append(files, configedit.Sidecar{Path: recipe.Path(target.Dir, target.ID), Data: recipes.Next.Bytes()})
	}

	var done Published
	done.Changed, err = configedit.Update(ctx, target.Config(), files, func(draft *configedit.Draft) error {
		if err := recipes.check(target); err != nil {
			return err
		}
		if was := draft.AuditDir(); target.AuditDir != "" && target.AuditDir != was {
			draft.SetAuditDir(target.AuditDir)
			if was != "" && draft.Expand(was) != draft.Expand(target.AuditDir) {
				done.Notes = append(done.Notes, fmt.Sprintf("auditDir is now %s, once the server restarts; earlier records stay in %s", target.AuditDir, was))
			}
		}
		// A mistyped --id adds a mount, and leaves the old image serving.
		if others := draft.IDs(); len(others) > 0 && !slices.Contains(others, target.ID) {
			done.Notes = append(done.Notes, fmt.Sprintf("%s is a new mount, beside %s; --id names the mount to update", target.ID, strings.Join(others, ", ")))
		}
		done.Warnings = configedit.PolicyWarnings(p.Policy, draft.Principal(target.ID, target.Principal))
		draft.Pin(configedit.Mount{
			ID: target.ID, Path: imagePath, PolicyPath: policyPath,
			SHA256: p.SHA256, StateRoot: p.Image.StateRoot(), PolicyRoot: p.Image.PolicyRoot(),
			Principal: target.Principal, Description: target.Description, Agents: target.Agents,
			Tools: []string{"list", "read", "grep", "cite", "sql"},
		})
		if pictures := recipes.Next.Pictures != ""; pictures || recipes.Was.Pictures != "" {
			draft.OfferTool(target.ID, "view", pictures)
		}
		if limit := draft.FitImage(p.Image.Size()); limit > 0 {
			done.Notes = append(done.Notes, fmt.Sprintf("maxImageBytes is raised to %d (%d MiB) to fit the image", limit, limit>>20))
		}
		return nil
	})
	return done, err
}
