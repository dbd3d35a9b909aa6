package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify [IMAGE...]",
		Short: "Check every mount of the config, or the given image files",
		Long: `Check every mount of the config against its pins, and warn of what would fail
later. Given files, check those instead and print their digests. Exits 1 if any fails.`,
		Example: `  knolo-mcp verify --config knowledge/knolo-mcp.json
  knolo-mcp verify handbook.knolo --json`,
		RunE: func(cmd *cobra.Command, files []string) error {
			v := verifier{cmd: cmd, quiet: a.json}
			for _, file := range files {
				v.checkFile(file)
			}
			if len(files) == 0 {
				if err := a.verifyConfig(&v); err != nil {
					return err
				}
			}
			if a.json {
				if err := cli.PrintJSON(cmd.OutOrStdout(), v.result); err != nil {
					return err
				}
			}
			if slices.ContainsFunc(v.result.Results, func(r tools.Verification) bool { return !r.Valid }) {
				return cli.ErrReported
			}
			return nil
		},
	}
}

// A verifier reports on each image as it is checked.
type verifier struct {
	cmd    *cobra.Command
	quiet  bool
	result tools.VerifyResult
}

func (v *verifier) pass(id, sha256 string, img *image.Image) {
	v.result.Results = append(v.result.Results, tools.Valid(id, sha256, img))
	if !v.quiet {
		fmt.Fprintf(v.cmd.OutOrStdout(), "ok    %s: %s\n      sha256      %s\n      state root  %s\n      policy root %s\n",
			cli.EscapeLine(id), countOf(img.Len(), "object"), sha256, img.StateRoot(), img.PolicyRoot())
	}
}

func (v *verifier) fail(id string, err error) {
	v.result.Results = append(v.result.Results, tools.Verification{ImageID: id, Error: err.Error()})
	if !v.quiet {
		fmt.Fprintf(v.cmd.OutOrStdout(), "FAIL  %s\n", cli.EscapeLine(id))
	}
	cli.Report(v.cmd, err)
}

func (v *verifier) checkFile(path string) {
	id := strings.TrimSuffix(filepath.Base(path), ".knolo")
	data, sum, _, err := imagefile.Read(path, image.MaxBytes)
	if err != nil {
		v.fail(id, fault.New(fault.ImageUnavailable, "%v", err))
		return
	}
	switch img, err := image.Open(data, image.MaxBytes); {
	case errors.Is(err, image.ErrTooLarge):
		v.fail(id, fault.New(fault.ImageUnavailable, "%s: %v", path, err))
	case err != nil:
		v.fail(id, fault.New(fault.ImageInvalid, "%s: %v", path, err))
	default:
		v.pass(id, sum.Hex(), img)
	}
}

func (a *app) verifyConfig(v *verifier) error {
	set, err := a.openConfig()
	if err != nil {
		return err
	}
	snapshot, err := set.Snapshot()
	if err != nil {
		return err
	}
	config := snapshot.Config
	warnings := slices.Clone(config.Warnings)
	for _, m := range config.Mounts {
		verified, err := snapshot.Verify(m.ID)
		if err != nil {
			v.fail(m.ID, err)
			continue
		}
		v.pass(m.ID, m.SHA256, verified.Image)
		if slices.Contains(m.Agents, config.AgentID) {
			for _, warning := range configedit.PolicyWarnings(verified.Policy, m.Principal) {
				warnings = append(warnings, fmt.Sprintf("mount %q: %s", m.ID, warning))
			}
		}
	}
	if !slices.ContainsFunc(config.Mounts, func(m pin.Mount) bool { return slices.Contains(m.Agents, config.AgentID) }) {
		warnings = append(warnings, fmt.Sprintf("the agent %q is on no mount's agents, so every search and read will be denied", config.AgentID))
	}
	if err := trail.Probe(config.AuditDir); err != nil {
		warnings = append(warnings, fmt.Sprintf("auditDir cannot be written, so every search and read will be refused: %v", err))
	}
	if warning := trail.FullnessWarning(config.AuditDir, config.MaxJournalBytes); warning != "" {
		warnings = append(warnings, warning)
	}
	for _, warning := range warnings {
		cli.Warn(v.cmd, warning)
	}
	return nil
}
