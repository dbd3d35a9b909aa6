// Package gitignore matches paths against the rules of .gitignore files, as
// gitignore(5) states them. Matching is by byte and case-sensitive on every
// system, so that a folder packs alike everywhere.
package gitignore

import (
	"slices"
	"strings"
)

// Rules are those of the .gitignore files from the top of a tree down to one
// folder. The zero value ignores nothing.
type Rules struct{ rules []rule }

type rule struct {
	base     string   // the folder of its file, with a final slash; empty at the top
	segments []string // the pattern, split at slashes
	anchored bool     // matched from base; otherwise against the last name alone
	negated  bool
	dirOnly  bool
}

// With returns r followed by the rules in content, the .gitignore of the folder
// dir. Paths are relative to the top of the tree, which is "", and use forward
// slashes.
func (r Rules) With(dir, content string) Rules {
	if dir != "" {
		dir += "/"
	}
	rules := slices.Clip(r.rules)
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		line = trimTrailingSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		next := rule{base: dir}
		line, next.negated = strings.CutPrefix(line, "!")
		line, next.dirOnly = strings.CutSuffix(line, "/")
		next.anchored = strings.Contains(line, "/")
		next.segments = strings.Split(strings.TrimPrefix(line, "/"), "/")
		rules = append(rules, next)
	}
	return Rules{rules}
}

// trimTrailingSpaces keeps a space that a backslash quotes.
func trimTrailingSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case ' ':
			continue
		case '\\':
			i++
		}
		end = min(i+1, len(line))
	}
	return line[:end]
}

// Ignores reports whether the last rule that matches path ignores it. As in
// git, the caller does not look inside a folder that is ignored, and so no rule
// can bring back a file in one.
func (r Rules) Ignores(path string, isDir bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for _, rule := range slices.Backward(r.rules) {
		rest, under := strings.CutPrefix(path, rule.base)
		if !under || rule.dirOnly && !isDir {
			continue
		}
		if rule.anchored && matchPath(rule.segments, strings.Split(rest, "/")) ||
			!rule.anchored && matchName(rule.segments[0], name) {
			return !rule.negated
		}
	}
	return false
}
