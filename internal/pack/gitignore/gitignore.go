// Package gitignore matches paths against the rules of ignore files.
//
// A rule is read as gitignore(5) states it, and also as the person who typed it
// may have meant it. It excludes what any of its readings matches, while a rule
// with ! has git's reading alone, so nothing that git ignores comes in. The
// result is the same on every system.
package gitignore

import (
	"regexp"
	"slices"
	"strings"
)

// Rules are those of the ignore files from the top of a tree down to one
// folder. The zero value ignores nothing.
type Rules struct{ innermost *file }

type file struct {
	above    *file
	base     string // its folder, with a final slash; empty at the top
	rules    []*Rule
	readings []reading
	index    Index // of readings
}

// A Rule is one line of an ignore file.
type Rule struct {
	Text    string
	Negated bool
}

// A reading is one way to understand a rule.
type reading struct {
	rule     *Rule
	segments []string // the pattern, split at slashes
	anchored bool     // matched from base; otherwise against the last name alone
	dirOnly  bool
	folded   bool // matched against the path in any letter case
	literal  bool // it has no wildcards
}

// With returns r followed by the rules in content, the .gitignore of the folder
// dir, which also match in any letter case. Paths are relative to the top of
// the tree, which is "", and use forward slashes.
func (r Rules) With(dir, content string) Rules {
	return r.with(dir, content, func(pattern string) []string { return []string{pattern} })
}

// WithTyped is With for a file that git never reads, whose rules also match in
// each of their [Spellings], without a comment after them, and as a whole path
// from the top of the tree.
func (r Rules) WithTyped(dir, content string) Rules {
	return r.with(dir, content, func(pattern string) []string {
		spellings := Spellings(pattern)
		if at := trailingComment.FindStringIndex(pattern); at != nil {
			spellings = append(spellings, Spellings(pattern[:at[0]])...)
		}
		for _, spelling := range spellings {
			fromTop := drive.ReplaceAllString(Fold(spelling), "/")
			if rest, found := strings.CutPrefix(fromTop, "/"+Fold(dir)+"/"); found && dir != "" {
				spellings = append(spellings, "/"+rest)
			}
		}
		return spellings
	})
}

var (
	// trailingComment takes a space after its mark too, which "Minutes #12" lacks.
	trailingComment = regexp.MustCompile(`\s+#+\s`)
	drive           = regexp.MustCompile(`^[a-z]:/`)
)

func (r Rules) with(dir, content string, spellings func(string) []string) Rules {
	f := &file{above: r.innermost}
	if dir != "" {
		f.base = dir + "/"
	}
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		line = trimTrailingSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		pattern, negated := strings.CutPrefix(line, "!")
		rule := &Rule{line, negated}
		f.rules, f.readings = append(f.rules, rule), append(f.readings, read(rule, pattern, false))
		if !negated {
			for _, spelling := range spellings(pattern) {
				f.readings = append(f.readings, read(rule, Fold(spelling), true))
			}
		}
	}
	if len(f.rules) == 0 {
		return r
	}
	f.indexReadings()
	return Rules{f}
}

func (f *file) indexReadings() {
	patterns := make([]string, len(f.readings))
	for i, r := range f.readings {
		patterns[i] = strings.Join(r.segments, "/")
	}
	f.index = NewIndex(patterns)
}

func read(rule *Rule, pattern string, folded bool) reading {
	r := reading{rule: rule, folded: folded, literal: !HasAny(pattern, "*?[")}
	pattern, r.dirOnly = strings.CutSuffix(pattern, "/")
	r.anchored = strings.Contains(pattern, "/")
	r.segments = strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	return r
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

// AddedTo returns the rules of the file that made r from above.
func (r Rules) AddedTo(above Rules) []*Rule {
	if r == above {
		return nil
	}
	return r.innermost.rules
}

// A Match is a rule that matches a path.
type Match struct {
	*Rule
	// Literal says that it names the path without a wildcard.
	Literal bool
	exact   bool // by git's reading
}

// Matches are the rules that match one path, the decisive one first.
type Matches []Match

// Ignored reports whether the path is left out. As in git, the caller does not
// look inside a folder that is, and so no rule can bring back a file in one.
func (m Matches) Ignored() bool { return len(m) > 0 && !m[0].Negated }

// IgnoredByGit is Ignored by git's reading of the rules alone.
func (m Matches) IgnoredByGit() bool {
	i := slices.IndexFunc(m, func(match Match) bool { return match.exact })
	return i >= 0 && !m[i].Negated
}

// Match returns the rules that match path.
func (r Rules) Match(path string, isDir bool) (matches Matches) {
	for f := r.innermost; f != nil; f = f.above {
		rest, under := strings.CutPrefix(path, f.base)
		if !under {
			continue
		}
		folded := Fold(rest)
		for _, i := range slices.Backward(f.index.Candidates(folded)) {
			reading := f.readings[i]
			if !reading.matches(rest, folded, isDir) {
				continue
			}
			if len(matches) == 0 || matches[len(matches)-1].Rule != reading.rule {
				matches = append(matches, Match{Rule: reading.rule})
			}
			last := &matches[len(matches)-1]
			last.Literal, last.exact = last.Literal || reading.literal, last.exact || !reading.folded
		}
	}
	return matches
}

func (r reading) matches(path, folded string, isDir bool) bool {
	if r.folded {
		path = folded
	}
	switch {
	case r.dirOnly && !isDir:
		return false
	case r.anchored:
		return matchPath(r.segments, strings.Split(path, "/"))
	}
	return matchName(r.segments[0], path[strings.LastIndexByte(path, '/')+1:])
}

// WithoutBlankets returns r less those of the matches that take every name in a
// folder, such as * and site/**.
func (r Rules) WithoutBlankets(matches Matches) Rules {
	if r.innermost == nil {
		return r
	}
	f := *r.innermost
	f.above = Rules{f.above}.WithoutBlankets(matches).innermost
	f.readings = slices.DeleteFunc(slices.Clone(f.readings), func(r reading) bool {
		blanket := !r.rule.Negated && strings.Trim(r.segments[len(r.segments)-1], "*") == ""
		return blanket && slices.ContainsFunc(matches, func(m Match) bool { return m.Rule == r.rule })
	})
	f.indexReadings()
	return Rules{&f}
}
