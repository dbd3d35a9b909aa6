package mail

import (
	"bytes"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// mboxMark starts the line before each message of a mailbox.
const mboxMark = "From "

var (
	// Some programs do not escape a body's "From ", so a message starts only where
	// the line has a time of day, or a lone word, and a header follows.
	messageStart = regexp.MustCompile(`\AFrom (?:[^\n]*\d:\d\d[^\n]*|\S* *\r?)\n(?:>From [^\n]*\n)*[!-9;-~]+:`)
	escapedMark  = regexp.MustCompile(`(?m)^>(>*From )`)
)

// messages yields the messages of a mailbox, or the whole of a file that has no marks.
func messages(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF"))); len(rest) > 0; {
			end := nextMessage(rest)
			message := rest[:end]
			if bytes.Contains(message, []byte(">"+mboxMark)) {
				message = escapedMark.ReplaceAll(message, []byte("$1"))
			}
			if !yield(message) {
				return
			}
			rest = rest[end:]
		}
	}
}

func nextMessage(data []byte) int {
	for at := 0; ; {
		i := bytes.Index(data[at:], []byte("\n"+mboxMark))
		if i < 0 {
			return len(data)
		}
		if at += i + 1; messageStart.Match(data[at:]) {
			return at
		}
	}
}

// isDeleted reports a message that its mail program no longer shows, and keeps
// in the file until the mailbox is compacted.
func isDeleted(message *entity) bool {
	const expunged = 0x0008
	flags, _ := strconv.ParseUint(message.header.Get("X-Mozilla-Status"), 16, 16)
	return flags&expunged != 0 || strings.Contains(message.header.Get("X-Status"), "D")
}

func readMailbox(src doc.Source, out *doc.Builder) error {
	count := 0
	for data := range messages(src.Data) {
		count++
		doc.Enforce(count, maxMessages, "messages")
		message, err := parse(data)
		switch {
		case err == errNotMail && count > 1: //nolint:errorlint // parse wraps nothing
			out.Unread(damagedMail)
		case err != nil:
			return err
		case isDeleted(message):
			leaveOut(out, deletedMail, message)
		default:
			if err := write(message, out); err != nil {
				return err
			}
		}
	}
	return nil
}
