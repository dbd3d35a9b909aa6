package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// This file checks what must hold for an entry of any version, this release's or not.

// checkRead checks an entry that has one id of its own.
func (c checker) checkRead() error {
	if len(c.IDs()) != 1 || len(c.Pins) == 0 {
		return shelf.Falsef("it has %d ids and %d pins, as no answer does", len(c.IDs()), len(c.Pins))
	}
	return c.checkPinsAndDisclosures()
}

// checkWithoutReply checks a refusal or an evidence check, neither of which is run again.
func (c checker) checkWithoutReply() error {
	if c.Type == trail.TypeImport {
		return nil // it only repeats its receipt, which names no policy
	}
	if r := c.Evidence; r != nil {
		p := c.Pin(r.ImageID)
		sameImage := p.ByteSHA256 == r.ByteSHA256 && p.StateRoot == r.StateRoot
		if !sameImage || r.Caller != c.Caller || r.Tool != c.Tool {
			return shelf.Falsef("the receipt names another image, caller or tool than its entry")
		}
	}
	return c.checkPinsAndDisclosures()
}

func (c checker) checkPinsAndDisclosures() (failure error) {
	for _, p := range c.Pins {
		_, err := c.images.Mount(p)
		failure = graver(failure, err)
	}
	return graver(graver(failure, c.checkDisclosures("")), c.checkTables())
}

// graver prefers an error that shows the record to be false, which a missing image must not hide.
func graver(a, b error) error {
	if a == nil || shelf.IsFalse(b) && !shelf.IsFalse(a) {
		return b
	}
	return a
}

// checkDisclosures checks those from one mount, or from all if imageID is empty.
func (c checker) checkDisclosures(imageID string) (failure error) {
	for _, d := range c.Disclosed {
		switch {
		case c.Pin(d.ImageID) == entry.Pin{}:
			return shelf.Falsef("it discloses part of the image %.80q, which it does not pin", d.ImageID)
		case imageID != "" && d.ImageID != imageID:
		case d.HasObject():
			failure = graver(failure, c.checkObject(d))
		default:
			failure = graver(failure, c.checkPath(d))
		}
	}
	return failure
}

func (c checker) checkPath(d entry.Disclosure) error {
	docs, err := c.images.Documents(c.Pin(d.ImageID))
	switch {
	case d != entry.Disclosure{ImageID: d.ImageID, Path: d.Path}:
		return shelf.Falsef("it discloses text of no object")
	case err != nil:
		return err
	case !docs.Names(d.Path) && !c.images.Partial(c.Pin(d.ImageID)): // a withdrawn document's name is erased too
		return shelf.Falsef("it names the path %.200q, which the image does not have", d.Path)
	}
	return c.requireAllowed(d, document.ChunkKind, policy.Query, policy.Read)
}

func (c checker) checkObject(d entry.Disclosure) error {
	o, err := c.images.Object(&c.Call, d)
	if errors.Is(err, shelf.ErrWithdrawn) {
		return nil // the image had it, and no more can be known
	} else if err != nil {
		return err
	}
	if isWholePicture := o.Kind == document.PictureKind && d.End-d.Start == len(o.Bytes); d.Picture && !isWholePicture {
		return shelf.Falsef("it shows %s as a picture, which those bytes are not", d.ObjectID)
	}
	source := document.DescribeFully(o)
	// An auditor finds entries by these paths. An imported entry has none.
	namesPath := c.Type != trail.TypeImport || d.Path != ""
	if namesPath && d.Path != text.Clip(source.Path, tools.MaxNameBytes) {
		return shelf.Falsef("it has %s under the path %.200q, and the image under %.200q", d.ObjectID, d.Path, source.Path)
	}
	if _, err := d.Labels.In(source); err != nil {
		return shelf.Falsef("%w", err)
	}
	switch {
	case d.Start == d.End && c.Evidence != nil: // as in Knolo, its ids may be of any kind
		return c.requireAllowed(d, document.ChunkKind, policy.Query)
	case d.Start == d.End:
		return c.requireAllowed(d, o.Kind, policy.Query, policy.Read)
	case len(c.Receipts) > 0: // a search's excerpts
		return c.requireAllowed(d, o.Kind, policy.Query)
	}
	return c.requireAllowed(d, o.Kind, policy.Read)
}

// requireAllowed requires that the policy allows one of the actions on a disclosure.
func (c checker) requireAllowed(d entry.Disclosure, kind string, actions ...policy.Action) error {
	p := c.Pin(d.ImageID)
	rules, err := c.images.Policy(p)
	if err != nil || slices.ContainsFunc(actions, func(a policy.Action) bool { return rules.Allows(p.Principal, a, kind) }) {
		return err
	}
	return shelf.Falsef("it discloses %.200q, and the policy does not let %q %s that", cmp.Or(d.Path, d.ObjectID.String()), p.Principal, actions[0])
}

// checkReceipt checks one image's share of a search or a query.
func (c checker) checkReceipt(r *receipt.Receipt) error {
	if err := cmp.Or(c.agreesWithEntry(r), c.agreesWithArguments(r)); err != nil {
		return err
	}
	p := c.Pin(r.ImageID)
	img, err := c.images.Image(p)
	if err != nil {
		return graver(err, c.checkDisclosures(r.ImageID))
	}
	return graver(cmp.Or(c.checkHits(r, img), c.checkAuthorization(r, p)), c.checkDisclosures(r.ImageID))
}

// agreesWithEntry ties a receipt to what its entry says was shown, and to whom.
func (c checker) agreesWithEntry(r *receipt.Receipt) error {
	p, named := c.Pin(r.ImageID), entry.PinOf(r)
	named.Policy = p.Policy
	switch {
	case !slices.EqualFunc(c.Pins, c.Receipts, func(p entry.Pin, r *receipt.Receipt) bool { return p.ImageID == r.ImageID }):
		return shelf.Falsef("its entry does not have one receipt for each image searched")
	case named != p || r.Caller != c.Caller:
		return shelf.Falsef("the receipt names another image, principal or caller than its entry")
	}
	var disclosed []receipt.Range
	for _, d := range c.Disclosed {
		if d.ImageID == r.ImageID && d.HasObject() {
			disclosed = append(disclosed, receipt.Range{ObjectID: d.ObjectID, Start: d.Start, End: d.End})
		}
	}
	if !tools.IsSearch(&c.Call) { // a query returns no text, and names a page of its hits
		hits := map[receipt.Range]bool{}
		for _, hit := range r.QueryResult.Hits {
			hits[receipt.Range{ObjectID: hit.ObjectID}] = true
		}
		disclosed = slices.DeleteFunc(disclosed, func(span receipt.Range) bool { return hits[span] })
	}
	if !slices.Equal(disclosed, r.Returned) {
		return shelf.Falsef("its entry discloses other objects or ranges than it returns")
	}
	return nil
}

// agreesWithArguments ties a receipt to what its entry says was asked, if that was kept.
func (c checker) agreesWithArguments(r *receipt.Receipt) error {
	if _, known := tools.Named(c.Tool); !known || c.Type == trail.TypeImport || c.ArgumentsCut != nil {
		return nil
	}
	var asked struct {
		Query, EQL, Path string
		Alternatives     []string
	}
	if json.Unmarshal(c.Arguments, &asked) != nil || cmp.Or(asked.Query, asked.EQL) != r.Query {
		return shelf.Falsef("its receipt is not of the query in its entry's arguments")
	}
	plan := entry.RankedPlan(r)
	if plan != nil && (asked.Path != plan.Path || !slices.Equal(asked.Alternatives, plan.Alternatives)) {
		return shelf.Falsef("its path or its alternatives are not those of its entry's arguments")
	}
	return nil
}

func (c checker) checkHits(r *receipt.Receipt, img *image.Image) error {
	for n, hit := range r.QueryResult.Hits {
		i, found := img.Find(hit.ObjectID)
		if !found && c.images.Erased(c.Pin(r.ImageID), hit.ObjectID) {
			continue
		}
		if !found || img.Object(i).Kind != hit.Kind {
			return shelf.Falsef("hit %d is %.40s %s, which the image does not have", n+1, hit.Kind, hit.ObjectID)
		}
	}
	return nil
}

func (c checker) checkAuthorization(r *receipt.Receipt, p entry.Pin) error {
	rules, err := c.images.Policy(p)
	if err != nil {
		return err
	}
	again := receipt.Authorize(r.QueryResult, rules, p.Principal, policy.Query)
	if again.AuthorizationRoot != r.Authorization.AuthorizationRoot {
		return shelf.Falsef("its authorization is not the policy's, which allows %q to query %d of its %d hits",
			p.Principal, len(again.AllowedHits), len(r.QueryResult.Hits))
	}
	if c.Type == trail.TypeCall && tools.IsSearch(&c.Call) && !rules.Allows(p.Principal, policy.Query, document.ChunkKind) {
		return shelf.Falsef("the policy does not let %q search", p.Principal)
	}
	return nil
}
