package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Proof is the first search as an outsider gets it.
type Proof struct {
	Bundle   string `json:"bundle"`
	Verifier string `json:"verifier"`
	// Reveals is what audit export said, and Verdict what audit check did.
	Reveals string `json:"reveals"`
	Verdict string `json:"verdict"`
}

// prove signs the trail with a key that lasts as long as scratch, exports the
// first search, and checks the bundle without the config.
func (t *Tour) prove(ctx context.Context, scratch string) (err error) {
	// audit runs a command unless one has failed, and returns its line that starts with prefix.
	audit := func(prefix string, arguments ...string) string {
		if err != nil {
			return ""
		}
		output, failure := exec.CommandContext(ctx, t.Server, append([]string{"audit"}, arguments...)...).CombinedOutput()
		for line := range strings.Lines(string(output)) {
			if failure == nil && strings.HasPrefix(line, prefix) {
				return strings.TrimSpace(line)
			}
		}
		err = fmt.Errorf("audit %s did not go as it should: %s", arguments[0], output)
		return ""
	}
	id, key, checkpoint := t.Hits[0].ReceiptID, filepath.Join(scratch, "key"), filepath.Join(scratch, "checkpoint")
	p := &t.Proof
	p.Bundle = filepath.Join(t.Dir, "proofs", id+".zip")
	err = os.MkdirAll(filepath.Dir(p.Bundle), 0o755)
	p.Verifier = audit("demo+", "keygen", "demo", "--out", key)
	audit("signed", "sign", "--config", t.Config, "--key", key, "--out", checkpoint)
	p.Reveals = audit("it reveals", "export", "--config", t.Config, "--signed", checkpoint, "--out", p.Bundle, id)
	p.Verdict = audit("ok", "check", p.Bundle, "--key", p.Verifier)
	return err
}
