package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/pack"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
)

// source checks the flags that say what to pack.
func (o *options) source(dir string) (src pack.Source, err error) {
	src = pack.Source{Dir: dir, AllowSecrets: o.allowSecrets, Strict: o.strict, SpeakerNotes: o.speakerNotes}
	if src.Include, err = parseGlobs("--include", o.include); err != nil {
		return src, err
	}
	if src.Exclude, err = parseGlobs("--exclude", o.exclude); err != nil {
		return src, err
	}
	if src.Encoding, err = charset.ParseEncoding(o.encoding); err != nil {
		return src, cli.Usagef("--encoding: %w", err)
	}
	if o.baseURL != "" {
		if src.BaseURL, err = pack.ParseBaseURL(o.baseURL); err != nil {
			return src, cli.Usagef("--base-url: %w", err)
		}
	}
	return src, nil
}

func parseGlobs(flag string, patterns []string) ([]folder.Glob, error) {
	globs := make([]folder.Glob, len(patterns))
	for i, pattern := range patterns {
		var err error
		if globs[i], err = folder.ParseGlob(pattern); err != nil {
			return nil, cli.Usagef("%s: %w", flag, err)
		}
	}
	return globs, nil
}

// target checks the flags that say where the image goes.
func (o *options) target(dir string) (t pack.Target, err error) {
	if o.out == "" {
		return t, cli.Usagef("--out is required: the folder for the image and its config, as in --out ./knowledge")
	}
	if !utf8.ValidString(o.description + o.principal + o.auditDir + o.baseURL) {
		return t, cli.Usagef("an option's value is not UTF-8")
	}
	t = pack.Target{ID: o.id, Description: o.description, Principal: o.principal, AuditDir: o.auditDir}
	for _, agent := range o.agents {
		agent = strings.TrimSpace(agent)
		t.Agents = append(t.Agents, agent)
		if configedit.CheckID(agent) != nil {
			return t, cli.Usagef("--agents: %q is no agent's id; ids are made of letters, digits, _ . and -, with commas between them", agent)
		}
	}
	if t.Dir, err = configpath.Absolute(o.out); err != nil {
		return t, err
	}
	if info, err := os.Stat(t.Dir); err == nil && !info.IsDir() {
		return t, fmt.Errorf("--out must be a folder, but %s is a file", o.out)
	} else if ext := filepath.Ext(t.Dir); err != nil && (ext == ".knolo" || ext == ".json") {
		return t, cli.Usagef("--out takes a folder, but %s is named like a file; the image and its config are named for you, as in --out ./knowledge", o.out)
	}
	if t.ID == "" {
		if dir, err = filepath.Abs(dir); err != nil {
			return t, err
		}
		if t.ID = configedit.IDFrom(filepath.Base(dir)); t.ID == "" {
			return t, cli.Usagef("the name of %s makes no id; give one with --id", dir)
		}
	}
	if err := configedit.CheckID(t.ID); err != nil {
		return t, cli.Usagef("--id: %w", err)
	}
	// What the server expands is kept as typed, so that it suits each user of
	// a shared config.
	if t.AuditDir != "" && !configpath.IsAbbreviated(t.AuditDir) {
		t.AuditDir, err = configpath.Absolute(t.AuditDir)
	}
	return t, err
}
