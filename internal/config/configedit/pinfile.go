package configedit

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A Request asks to pin an image that is already on the disk. All but Image
// may be empty.
type Request struct{ Image, Policy, Graph, ID, Principal string }

// Pinned says what [Draft.PinFile] did.
type Pinned struct {
	Mount
	// Was is the mount as it stood before, or nil if it is new.
	Was      *Present
	Warnings []string
}

// PinFile verifies an image, finds the policy that it was built with, and pins
// the two, with the graph that is given or that the mount has.
func (d *Draft) PinFile(r Request) (*Pinned, error) {
	path, err := configpath.Absolute(r.Image)
	if err != nil {
		return nil, err
	}
	img, sum, err := d.openImage(path)
	if err != nil {
		return nil, err
	}
	p := &Pinned{Mount: Mount{ID: r.ID, Path: path, SHA256: sum, StateRoot: img.StateRoot(), PolicyRoot: img.PolicyRoot()}}
	if p.ID == "" {
		if p.ID, err = d.idFor(path); err != nil {
			return nil, err
		}
	}
	if err := d.CheckOwn(p.ID); err != nil {
		return nil, err
	}
	if was, found := d.Mount(p.ID); found {
		p.Was = &was
	} else if err := CheckID(p.ID); err != nil {
		return nil, fmt.Errorf("%w; give one with --id", err)
	}
	rules, err := p.findPolicy(r.Policy)
	if err != nil {
		return nil, errUnfit.Detail("%w", err)
	}
	p.Principal = d.Principal(p.ID, r.Principal)
	p.Warnings = PolicyWarnings(rules, p.Principal)
	if err := d.findGraph(p, r.Graph, img); err != nil {
		return nil, errUnfit.Detail("%w", err)
	}
	if err := d.checkGraphAccess(p, rules); err != nil {
		return nil, fault.New(fault.AccessDenied, "%v", err)
	}
	d.Pin(p.Mount)
	if limit := d.FitImage(img.Size()); limit > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("maxImageBytes is raised to %d to fit the image", limit))
	}
	return p, nil
}

var errUnfit = fault.New(fault.ImageInvalid, "the image cannot be pinned")

// openImage holds the image to a limit that the operator has set, but not to
// the default one.
func (d *Draft) openImage(path string) (*image.Image, image.Digest, error) {
	limit := int64(image.MaxBytes)
	if d.found.MaxImageBytes != 0 {
		limit = d.maxImageBytes()
	}
	img, sum, err := imagefile.Open(path, limit)
	if errors.Is(err, image.ErrTooLarge) {
		err = fmt.Errorf("%w (see maxImageBytes)", err)
	}
	return img, sum, err
}

var digestSuffix = regexp.MustCompile(`-[0-9a-f]{12}$`)

// idFor names the mount that already has this file, else the file's name
// without the digest that knolo-pack puts in it.
func (d *Draft) idFor(path string) (string, error) {
	var ids []string
	for _, m := range d.found.Mounts {
		if m.Path == path {
			ids = append(ids, m.ID)
		}
	}
	switch len(ids) {
	case 0:
		name := filepath.Base(path)
		return IDFrom(digestSuffix.ReplaceAllString(strings.TrimSuffix(name, filepath.Ext(name)), "")), nil
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("the mounts %s all have this file; choose one with --id", strings.Join(ids, ", "))
}

// findPolicy sets PolicyPath to the first candidate that has the image's root.
func (p *Pinned) findPolicy(given string) (*policy.Policy, error) {
	candidates := []string{PolicyPathFor(p.Path)}
	if given != "" {
		path, err := configpath.Absolute(given)
		if err != nil {
			return nil, err
		}
		candidates[0] = path
	} else if was := p.Was; was != nil && filepath.IsAbs(was.PolicyPath) && was.PolicyPath != candidates[0] {
		candidates = []string{was.PolicyPath, candidates[0]}
		if was.PolicyPath == PolicyPathFor(was.Path) {
			slices.Reverse(candidates) // it may be deleted along with the old image
		}
	}
	if given == "" { // as knolo-box and Knolo's skills keep it
		candidates = append(candidates, filepath.Join(filepath.Dir(p.Path), "policy.json"))
	}
	var tried []string
	for _, path := range candidates {
		rules, err := ReadPolicy(path)
		if err == nil && rules.Root() == p.PolicyRoot {
			p.PolicyPath = path
			return rules, nil
		}
		if _, ignoredKey := errors.AsType[*ignoredKeyError](err); ignoredKey && given != "" {
			return nil, err
		}
		if err == nil {
			err = fmt.Errorf("%s has the root %s", path, rules.Root())
		}
		tried = append(tried, err.Error())
	}
	const denyAll = `{"version": 1, "default": "deny"}`
	if rules, err := policy.Parse([]byte(denyAll)); err == nil && rules.Root() == p.PolicyRoot {
		tried = append(tried, "it is the root of "+denyAll+", as in images migrated from V4: no one can search this image, so pack its documents anew")
	}
	return nil, fmt.Errorf("the image was built with the policy root %s; give that policy with --policy:\n  %s", p.PolicyRoot, strings.Join(tried, "\n  "))
}
