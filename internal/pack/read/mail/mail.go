// Package mail reads messages, mailboxes and web pages saved as MHTML.
//
// A message gives its subject as a heading, who and when, its body once, and a
// section for each attachment. No other header is packed, and so no blind copy.
package mail

import (
	"cmp"
	"errors"
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
)

// The formats.
var (
	Message = &doc.Format{Name: "Mail", Extensions: []string{".eml"}, Converter: "mail", Version: 1, Nests: true, FileSettings: ignoredSetting, Read: readMessage}
	Mailbox = &doc.Format{Name: "Mailbox", Extensions: []string{".mbox"}, Converter: "mail", Version: 1, Nests: true, FileSettings: ignoredSetting, Read: readMailbox}
)

const maxMessages = 200_000

var (
	otherHeader = &doc.Reason{Name: "mail-header"}
	deletedMail = &doc.Reason{Name: "deleted-mail", Warned: true}

	damagedMail   = &doc.Gap{Name: "damaged-mail", Found: "it has a message that is damaged, cut short or in an unknown encoding", Remedy: "save it again from the mail program"}
	encryptedMail = &doc.Gap{Name: "encrypted-mail", Found: "it has a message that is encrypted, or sealed in its signature", Remedy: "save its text and attachments from the mail program"}
)

// shownHeaders are all that is packed of a header, besides the subject.
var shownHeaders = []string{"From", "To", "Cc", "Date"}

func readMessage(src doc.Source, out *doc.Builder) error {
	message, err := parse(src.Data)
	if err != nil {
		return err
	}
	out.SetTitle(decodeWords(message.header.Get("Subject")))
	if date, err := netmail.ParseDate(message.header.Get("Date")); err == nil {
		out.SetDate(date)
	}
	return write(message, out)
}

func write(message *entity, out *doc.Builder) error {
	writeHeader(message, out)
	c := contentOf(message)
	if c.damaged {
		out.Unread(damagedMail)
	}
	if c.encrypted {
		out.Unread(encryptedMail)
	}
	for _, forms := range c.bodies {
		if err := writeBody(forms, out); err != nil {
			return err
		}
	}
	for _, attachment := range c.attachments {
		if err := writeAttachment(attachment, out); err != nil {
			return err
		}
	}
	return nil
}

func writeHeader(message *entity, out *doc.Builder) {
	out.Heading(1, cmp.Or(doc.OneLine(decodeWords(message.header.Get("Subject"))), "(no subject)"))
	var lines []string
	for _, key := range shownHeaders {
		if value := doc.OneLine(decodeWords(strings.Join(message.header.Values(key), ", "))); value != "" {
			lines = append(lines, key+": "+value)
		}
	}
	out.Paragraph(strings.Join(lines, "\n"))
	// They have one reason for all, so that the card does not tell of a blind copy.
	for fields := message.header.Fields(); fields.Next(); {
		if key := fields.Key(); key != "Subject" && !slices.Contains(shownHeaders, key) {
			out.LeaveOut(otherHeader, key+": "+decodeWords(fields.Value()))
		}
	}
}

// writeBody writes the first of a body's forms that has text.
func writeBody(forms []*entity, out *doc.Builder) error {
	for _, form := range forms {
		blocks, err := bodyBlocks(form, out)
		if skip, ok := errors.AsType[*doc.SkipError](err); ok && (skip.Cause == doc.Encoding || skip.Cause == doc.Damaged) {
			out.Unread(damagedMail)
		} else if err != nil && (!ok || skip.Cause != doc.NoText) {
			return err
		}
		if len(blocks) > 0 {
			addUnder(1, blocks, out)
			break
		}
	}
	return nil
}

// htmlBody is HTML that is all content: a message has no navigation to drop.
var htmlBody = &doc.Format{Decode: html.Format.Decode, Read: func(src doc.Source, out *doc.Builder) error { return html.Write(out, src.Data) }}

var errCharset = doc.Skip(doc.Encoding, "it declares an unknown encoding", "save it again")

func bodyBlocks(body *entity, out *doc.Builder) ([]doc.Block, error) {
	if body.media.value == "text/html" {
		return out.Embedded(htmlBody, doc.Source{Name: "body.html", Data: marked(body)})
	}
	text, ok := toUTF8(body.data, body.media.parameters["charset"])
	if !ok {
		return nil, errCharset
	}
	doc.EnforceOutput(len(text))
	return plainBlocks(text, body.media), nil
}

// marked returns a text part for a reader that knows nothing of mail. If the
// header gives its encoding it comes as UTF-8 with a byte order mark, which
// overrides whatever the text itself declares.
func marked(e *entity) []byte {
	label := e.media.parameters["charset"]
	if label == "" || !strings.HasPrefix(e.media.value, "text/") || charset.HasMark(e.data) {
		return e.data
	}
	text, ok := toUTF8(e.data, label)
	if !ok {
		return e.data
	}
	return []byte("\uFEFF" + text)
}

func writeAttachment(e *entity, out *doc.Builder) error {
	name := e.name()
	if isIgnored(e, out.Options) {
		out.LeaveOut(ignoredAttachment, name)
		return nil
	}
	out.Heading(2, "Attachment: "+name)
	if e.damaged {
		return nil
	}
	if holdsMail(name) { // each level holds a copy of the next
		if uint64(len(e.data)) > out.Expandable() {
			return doc.OverLimit(doc.MaxExpandedBytes>>20, "MiB of mail within mail")
		}
		out.CountExpanded(uint64(len(e.data)))
	}
	blocks, err := out.Attachment(name, marked(e))
	addUnder(2, blocks, out)
	return err
}

// addUnder adds blocks to the section of a heading of some level.
func addUnder(level int, blocks []doc.Block, out *doc.Builder) {
	for _, block := range blocks {
		if block.Kind == doc.Heading {
			block.Level += level
		}
		block.Text = withoutBlindCopies(block.Text)
		if block.Table != nil {
			dropBlindCopyRows(block.Table, out)
		}
		block.Aside = true // its reader has found the headings
		out.Add(block)
	}
}

// leaveOut counts the subject and the body of a message.
func leaveOut(out *doc.Builder, reason *doc.Reason, message *entity) {
	out.LeaveOut(reason, cmp.Or(decodeWords(message.header.Get("Subject")), "(no subject)"))
	for _, forms := range contentOf(message).bodies {
		plainest := forms[len(forms)-1]
		text, _ := toUTF8(plainest.data, plainest.media.parameters["charset"])
		out.LeaveOut(reason, text)
	}
}
