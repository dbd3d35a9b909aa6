package kar

import (
	"context"
	"crypto/sha256"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// Saved returns an evaluation as Knolo would save it.
func Saved(e *Evaluation) []byte { return jcs.Encode(e.full(context.Background())) }

// SetClosing makes dossiers end in other lines than Knolo's, for one test.
func SetClosing(t *testing.T, lines string) {
	was := closingSHA256
	t.Cleanup(func() { closingSHA256 = was })
	closingSHA256 = image.Digest(sha256.Sum256([]byte(lines))).Hex()
}

var (
	Normalize = normalize
	MetaValue = metaValue
	RunSearch = runSearch
)
