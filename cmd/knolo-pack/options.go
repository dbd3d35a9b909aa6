package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/pack"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

func (o *options) request(cmd *cobra.Command, args []string) (r pack.Request, err error) {
	switch {
	case len(args) == 0 && o.out == "":
		return r, cli.Usagef("give a folder to pack, as in: knolo-pack ./docs --out ./knowledge")
	case len(args) > 1:
		return r, cli.Usagef("expected one folder, but also got %q; if that came from a glob, put the glob in quotes", args[1])
	case slices.Contains(args, ""): // as from a variable that is not set
		return r, cli.Usagef("the folder's name is empty")
	case cmd.Flags().Changed("agents") && len(o.agents) == 0:
		return r, cli.Usagef("--agents names no agent")
	}
	r = pack.Request{Folder: strings.Join(args, ""), Policy: o.policy, Check: o.check, Force: o.force, Fresh: o.fresh, Settings: o.givenSettings(cmd)}
	typed := slices.Concat(o.settings.Include, o.settings.Exclude, []string{o.description, o.principal, o.auditDir, o.settings.BaseURL})
	if !utf8.ValidString(strings.Join(typed, " ")) {
		return r, cli.Usagef("an option's value is not UTF-8")
	}
	if _, err := o.source(); err != nil {
		return r, err
	}
	r.Target, err = o.target()
	return r, err
}

// source checks the flags that shape an image.
func (o *options) source() (pack.Source, error) {
	for i, glob := range o.settings.Include { // so that the recipe holds on other systems
		o.settings.Include[i] = filepath.ToSlash(glob)
	}
	for _, setting := range []*string{&o.settings.OCR, &o.settings.Pictures} {
		if *setting == "none" { // some shells cannot pass an empty value
			*setting = ""
		}
	}
	src, err := pack.SourceOf(o.settings)
	if err != nil {
		return src, cli.Usagef("%w", err)
	}
	return src, nil
}

// givenSettings returns what puts the flags that were given into a recipe, or
// nil if none was. Globs add to the recipe's, so that none is lifted by a slip.
func (o *options) givenSettings(cmd *cobra.Command) func(*recipe.Recipe) {
	given := &o.settings
	setters := map[string]func(*recipe.Recipe){
		"include":       func(r *recipe.Recipe) { r.Include = slices.Concat(r.Include, given.Include) },
		"exclude":       func(r *recipe.Recipe) { r.Exclude = slices.Concat(r.Exclude, given.Exclude) },
		"base-url":      func(r *recipe.Recipe) { r.BaseURL = given.BaseURL },
		"encoding":      func(r *recipe.Recipe) { r.Encoding = given.Encoding },
		"speaker-notes": func(r *recipe.Recipe) { r.SpeakerNotes = given.SpeakerNotes },
		"ocr":           func(r *recipe.Recipe) { r.OCR = given.OCR },
		"libreoffice":   func(r *recipe.Recipe) { r.LibreOffice = given.LibreOffice },
		"pictures":      func(r *recipe.Recipe) { r.Pictures = given.Pictures },
		"allow-secrets": func(r *recipe.Recipe) { r.AllowSecrets = given.AllowSecrets },
		"strict":        func(r *recipe.Recipe) { r.Strict = given.Strict },
	}
	maps.DeleteFunc(setters, func(flag string, _ func(*recipe.Recipe)) bool { return !cmd.Flags().Changed(flag) })
	if len(setters) == 0 {
		return nil
	}
	return func(r *recipe.Recipe) {
		for _, set := range setters {
			set(r)
		}
	}
}

// target checks the flags that say where the image goes.
func (o *options) target() (t pack.Target, err error) {
	if o.out == "" {
		return t, cli.Usagef("--out is required: the folder for the image and its config, as in --out ./knowledge")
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
	if err := configedit.CheckID(t.ID); t.ID != "" && err != nil {
		return t, cli.Usagef("--id: %w", err)
	}
	// What the server expands is kept as typed, so that it suits each user of
	// a shared config.
	if t.AuditDir != "" && !configpath.IsAbbreviated(t.AuditDir) {
		t.AuditDir, err = configpath.Absolute(t.AuditDir)
	}
	return t, err
}
