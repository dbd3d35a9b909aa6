package tools

import (
	"context"

	"github.com/knolomcp/knolo-mcp/image"
)

var verifyTool = &Tool{
	Name: "knolo_verify", Title: "Verify images", Record: Unrecorded, FromDisk: true,
	Description: "Check images on disk against their pinned digests, and return those digests. It fails if an image does not match.",
	Input:       inputOf[Verify](),
	New:         func() Request { return new(Verify) }, result: new(VerifyResult),
}

// Verify is the request of knolo_verify.
type Verify struct {
	ImageID string `json:"imageId,omitempty" help:"Only this image. By default, all that you may use."`
}

// VerifyResult is the result of knolo_verify, and of the verify command.
type VerifyResult struct {
	Results []Verification `json:"results"`
}

// A Verification is what was found of one image. The tool fails as a whole on a
// bad image; only the command reports one here, with an Error and no digests.
type Verification struct {
	ImageID      string       `json:"imageId"`
	ByteSHA256   string       `json:"byteSha256,omitempty"`
	StateRoot    image.Digest `json:"stateRoot,omitzero"`
	CommitDigest image.Digest `json:"commitDigest,omitzero"`
	PolicyRoot   image.Digest `json:"policyRoot,omitzero"`
	Valid        bool         `json:"valid"`
	Error        string       `json:"error,omitempty"`
}

// Valid returns the Verification of an image that has passed.
func Valid(imageID, sha256 string, img *image.Image) Verification {
	return Verification{
		ImageID: imageID, ByteSHA256: sha256, Valid: true,
		StateRoot: img.StateRoot(), CommitDigest: img.CommitDigest(), PolicyRoot: img.PolicyRoot(),
	}
}

func (*VerifyResult) isResult() {}

// Tool implements Request.
func (*Verify) Tool() *Tool { return verifyTool }

// Subject implements Request.
func (*Verify) Subject() string { return "" }

// Images implements Request.
func (r *Verify) Images() []string { return optionalImage(r.ImageID) }

// Permit implements Request.
func (*Verify) Permit(*Mount) error { return nil }

// Check implements Request.
func (*Verify) Check(Settings) error { return nil }

// Run implements Request. The work was done in loading the mounts from disk.
func (*Verify) Run(_ context.Context, j *Job) (Result, error) {
	result := &VerifyResult{Results: []Verification{}}
	for _, m := range j.Mounts {
		result.Results = append(result.Results, Valid(m.ID, m.SHA256, m.Image))
	}
	return result, nil
}
