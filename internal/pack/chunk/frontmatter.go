package chunk

import (
	"bytes"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// maxFrontMatterBytes bounds the search for the line that closes front matter.
const maxFrontMatterBytes = 64 << 10

var (
	// firstKey tells front matter from a document that opens with a rule.
	firstKey = regexp.MustCompile(`\A(?:[ \t]*(?:#.*)?\n)*(?:[ \t]*["']?[\pL\pN_$.-]+["']?[ \t]*(?::\s|=)|\[[\w.-]+\]\n)`)

	// titleEntry matches a top-level title in YAML or TOML, with the indented
	// lines that continue it.
	titleEntry = regexp.MustCompile(`(?m)^[Tt]itle[ \t]*[:=](.*(?:\n[ \t]+.*)*)`)

	// tomlTable matches the line after which keys are no longer top-level.
	tomlTable = regexp.MustCompile(`(?m)^\[\[?[^\[\]\n]+\]\]?[ \t]*(?:#.*)?$`)
)

// frontMatter returns the length of the YAML or TOML block that opens doc, or
// 0, and the title that it gives.
func frontMatter(doc []byte) (length int, title string) {
	head := doc[:min(len(doc), maxFrontMatterBytes)]
	bodyStart := lineEnd(head, 0)
	mark := string(bytes.TrimRight(head[:bodyStart], " \t\n"))
	if mark != "---" && mark != "+++" {
		return 0, ""
	}
	for pos := bodyStart; pos < len(head); pos = lineEnd(head, pos) {
		end := lineEnd(doc, pos)
		line := string(bytes.TrimRight(doc[pos:end], " \t\n"))
		if line != mark && (mark != "---" || line != "...") {
			continue
		}
		if body := head[bodyStart:pos]; len(body) == 0 || firstKey.Match(body) {
			return end, titleOf(body)
		}
		break
	}
	return 0, ""
}

// titleOf reads the title alone, so that a fault elsewhere in the front matter
// does not lose it. TOML's strings read as YAML's do.
func titleOf(frontMatter []byte) string {
	if table := tomlTable.FindIndex(frontMatter); table != nil {
		frontMatter = frontMatter[:table[0]]
	}
	m := titleEntry.FindSubmatch(frontMatter)
	if m == nil {
		return ""
	}
	value := clip(m[1], maxMarkupBytes)
	var entry struct{ Title string }
	if err := yaml.Unmarshal(append([]byte("title: "), value...), &entry); err != nil {
		return tidy(value) // such as "Runbook: restarts", which lacks its quotes
	}
	return tidy([]byte(entry.Title))
}
