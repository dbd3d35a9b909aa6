package mail

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// ignoredAttachment counts the words of a name. Even that is not packed.
var ignoredAttachment = &doc.Reason{Name: "ignored-attachment"}

func isIgnored(attachment *entity, options doc.Options) bool {
	if options.Ignores == nil {
		return false
	}
	given := attachment.givenName()
	return options.Ignores(attachment.name()) || given != "" && options.Ignores(given)
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

func holdsMail(name string) bool { return extensionOf(name) == ".eml" || extensionOf(name) == ".mbox" }

// ignoredSetting tells which attachments the ignore rules drop, by their
// positions alone, so that a change of the rules has the file read again.
func ignoredSetting(src doc.Source, options doc.Options) []string {
	if options.Ignores == nil {
		return nil
	}
	s := survey{options: options, budget: doc.MaxExpandedBytes}
	s.file(src.Name, src.Data, 0)
	if len(s.ignored) == 0 {
		return nil
	}
	digest := sha256.Sum256(fmt.Append(nil, s.ignored))
	return []string{fmt.Sprintf("ignored-attachments=%x", digest[:8])}
}

// A survey goes through the attachments that a reading would meet. It passes
// over faults and limits, since the reading reports those.
type survey struct {
	options doc.Options
	budget  int
	met     int
	ignored []int
}

func (s *survey) file(name string, data []byte, depth int) {
	all := slices.Values([][]byte{data})
	if extensionOf(name) == ".mbox" {
		all = messages(data)
	}
	for data := range all {
		message, err := parse(data)
		if err != nil {
			continue
		}
		for _, attachment := range contentOf(message).attachments {
			s.met++
			withinLimits := depth < doc.MaxAttachmentDepth && len(attachment.data) <= s.budget
			if isIgnored(attachment, s.options) {
				s.ignored = append(s.ignored, s.met)
			} else if holdsMail(attachment.name()) && withinLimits {
				s.budget -= len(attachment.data)
				s.file(attachment.name(), marked(attachment), depth+1)
			}
		}
	}
}
