// Package checkup checks images and configs for the operator, and foresees what
// would make a server refuse its calls.
package checkup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/pin"
)

// A Result is a verified image, or the reason that it is none.
type Result struct {
	ID, SHA256 string
	Image      *image.Image
	KAR        *pin.KAR // nil without a graph
	Err        error
}

// File checks an image that no config pins.
func File(path string) Result {
	img, sum, err := imagefile.Open(path, image.MaxBytes)
	return Result{ID: strings.TrimSuffix(filepath.Base(path), ".knolo"), SHA256: sum.Hex(), Image: img, Err: err}
}

// Config checks each mount against its pins, and reports it at once. It returns
// warnings of what would fail later.
func Config(set *pin.Set, report func(Result)) (warnings []string, err error) {
	snapshot, err := set.Snapshot()
	if err != nil {
		return nil, err
	}
	config := snapshot.Config
	warnings = slices.Clone(config.Warnings)
	for _, m := range config.Mounts {
		verified, err := snapshot.Verify(m.ID)
		if err != nil {
			report(Result{ID: m.ID, Err: err})
			continue
		}
		report(Result{ID: m.ID, SHA256: m.SHA256, Image: verified.Image, KAR: m.KAR})
		if _, err := configedit.ReadPolicy(m.PolicyPath); err != nil {
			warnings = append(warnings, fmt.Sprintf("mount %q: %v", m.ID, err))
		}
		if m.OpenTo(config.AgentID) {
			for _, warning := range slices.Concat(configedit.PolicyWarnings(verified.Policy, m.Principal), configedit.GraphWarnings(verified.Graph)) {
				warnings = append(warnings, fmt.Sprintf("mount %q: %s", m.ID, warning))
			}
		}
	}
	if len(config.OpenMounts()) == 0 {
		warnings = append(warnings, fmt.Sprintf("the agent %q is on no mount's agents, so every search and read will be denied", config.AgentID))
	}
	if err := recorder.Probe(config.AuditDir); err != nil {
		warnings = append(warnings, fmt.Sprintf("auditDir cannot be written, so every search and read will be refused: %v", err))
	}
	if warning := recorder.FullnessWarning(config.AuditDir, config.MaxJournalBytes); warning != "" {
		warnings = append(warnings, warning)
	}
	return warnings, nil
}
