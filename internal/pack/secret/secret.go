// Package secret finds private keys and well-known access tokens in text.
//
// It knows only shapes with a fixed prefix, which are rarely anything else. It
// is a net for accidents and does not find passwords.
package secret

import (
	"bytes"
	"regexp"
)

// A Finding says where a secret stands, and never holds the secret itself.
type Finding struct {
	Line int
	Kind string // such as "a GitHub token"
}

type shape struct {
	kind     string
	prefixes []string
	rest     string // a regular expression for what follows the prefix
}

const privateKey = "a private key"

var shapes = []shape{
	// The header alone is a mention; with the start of a body, in a file or in
	// a quoted string, it is a key. A table or a list puts its own marks and line
	// numbers before the body, and a cell joins its lines.
	{privateKey, []string{"-----BEGIN "},
		`[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\n|\\r|\\n|[\s>#"'+,])*(?:\n|\\n)[\s>#"'+]*[A-Za-z0-9+/]{3,}|[\s|>*•,;"\d.)-]*(?:[A-Za-z0-9+/]{32,}|Proc-Type:|Version:))`},
	{privateKey, []string{"PuTTY-User-Key-File-"}, `\d: \S+\nEncryption:`},
	{"an age secret key", []string{"AGE-SECRET-KEY-1"}, `[A-Z0-9]{58}`},
	{"an AWS access key", []string{"AKIA", "ASIA"}, `[A-Z0-9]{16}\b`},
	{"an Azure storage key", []string{"AccountKey="}, `[A-Za-z0-9+/]{86}==`},
	{"a GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, `[A-Za-z0-9]{36,}`},
	{"a GitHub token", []string{"github_pat_"}, `\w{60,}`},
	{"a GitLab token", []string{"glpat-"}, `[\w-]{20,}`},
	{"a Google API key", []string{"AIza"}, `[\w-]{35}`},
	{"a Hugging Face token", []string{"hf_"}, `[A-Za-z]{34}\b`},
	{"a Slack token", []string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"}, `\d+-[A-Za-z0-9-]{10,}`},
	{"a Slack webhook", []string{"hooks.slack.com/services/"}, `T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{24}`},
	{"a Stripe key", []string{"sk_live_", "rk_live_"}, `[A-Za-z0-9]{24,}`},
	{"a SendGrid key", []string{"SG."}, `[\w-]{22}\.[\w-]{43}`},
	{"an Anthropic key", []string{"sk-ant-"}, `[\w-]{40,}`},
	{"an OpenAI key", []string{"sk-proj-", "sk-svcacct-", "sk-admin-"}, `[\w-]{40,}`},
	{"an OpenAI key", []string{"sk-"}, `[A-Za-z0-9]{48}\b`},
	{"an npm token", []string{"npm_"}, `[A-Za-z0-9]{36}\b`},
	{"a PyPI token", []string{"pypi-AgE"}, `[\w-]{50,}`},
}

// placeholder marks the stand-ins that manuals print, among them AWS's example
// key and the published key of Azure's storage emulator.
var placeholder = regexp.MustCompile(`(?i:x{8}|your[-_])|EXAMPLE|\AEby8vdM02xNO`)

// maxSecretBytes is how far past its prefix a shape is matched.
const maxSecretBytes = 256

type matcher struct {
	kind   string
	prefix []byte
	rest   *regexp.Regexp
}

// An index holds the shapes by the first two bytes of their prefixes, so that
// one pass over the text rules out nearly every position by a look-up.
type index struct {
	starts   [1 << 16]bool
	matchers map[uint16][]matcher
}

var known = newIndex()

func newIndex() *index {
	x := &index{matchers: map[uint16][]matcher{}}
	for _, s := range shapes {
		rest := regexp.MustCompile(`\A(?:` + s.rest + `)`)
		for _, prefix := range s.prefixes {
			key := pair(prefix[0], prefix[1])
			x.starts[key] = true
			x.matchers[key] = append(x.matchers[key], matcher{s.kind, []byte(prefix), rest})
		}
	}
	return x
}

func pair(a, b byte) uint16 { return uint16(a)<<8 | uint16(b) }

// Scan returns the first secrets in text, at most limit of them.
func Scan(text []byte, limit int) []Finding {
	var found []Finding
	line, counted := 1, 0
	for i := 0; i+1 < len(text) && len(found) < limit; i++ {
		if !known.starts[pair(text[i], text[i+1])] {
			continue
		}
		if kind, length := matchAt(text, i); length > 0 {
			line += bytes.Count(text[counted:i], []byte{'\n'})
			counted = i
			found = append(found, Finding{line, kind})
			i += length - 1
		}
	}
	return found
}

func matchAt(text []byte, i int) (kind string, length int) {
	if i > 0 && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i]) && !endsInEscape(text[:i]) {
		return "", 0 // inside a longer word, or a picture in base64
	}
	for _, m := range known.matchers[pair(text[i], text[i+1])] {
		after, ok := bytes.CutPrefix(text[i:], m.prefix)
		if !ok {
			continue
		}
		after = after[:min(len(after), 2*maxSecretBytes)] // and as much again for an ellipsis
		rest := m.rest.Find(after[:min(len(after), maxSecretBytes)])
		if rest == nil && m.kind != privateKey {
			after = unwrapped(after)
			rest = m.rest.Find(after)
		}
		if rest != nil && !placeholder.Match(rest) && !isElided(m.kind, after, len(rest)) {
			return m.kind, len(m.prefix) + len(rest)
		}
	}
	return "", 0
}

// wrappedToken matches the pieces of a token that a narrow cell has wrapped. They
// are longer than words, and have digits or capitals within them.
var wrappedToken = regexp.MustCompile(`\A[\w+/-]{8,}(?: [\w+/-]+[A-Z0-9][\w+/-]*)+`)

// unwrapped returns a text without the spaces in the token that it starts with.
func unwrapped(text []byte) []byte {
	token := wrappedToken.Find(text)
	if token == nil {
		return nil
	}
	return append(bytes.ReplaceAll(token, []byte(" "), nil), text[len(token):]...)
}

var (
	elidedToken = regexp.MustCompile(`\A[\w+/=-]*(?:\.\.\.|…)`)
	// The body of a key runs over lines, which may be quoted, up to its END line.
	elidedKey = regexp.MustCompile(`\A[\w+/=\s>#"',\\[(]*(?:\.\.\.|…)`)
)

// isElided reports whether a secret, of which text[:matched] is the start, ends
// in an ellipsis as a manual's example does.
func isElided(kind string, text []byte, matched int) bool {
	rest := text[matched:min(len(text), matched+maxSecretBytes)]
	return elidedToken.Match(rest) || kind == privateKey && elidedKey.Match(rest)
}

// endsInEscape is true after such as \n and %20, whose last character is no part of a word.
func endsInEscape(before []byte) bool {
	n := len(before)
	return n >= 2 && before[n-2] == '\\' || n >= 3 && before[n-3] == '%'
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
