package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// The limits on one message.
const (
	maxNesting     = 32 // of parts within parts
	maxParts       = 10_000
	maxHeaderBytes = 1 << 20
)

var (
	errNotMail = doc.Skip(doc.Damaged, "it does not start with the headers of a mail", "give it the right extension, or save the message again")
	errNesting = doc.OverLimit(maxNesting, "levels of parts in a mail")
	errParts   = doc.OverLimit(maxParts, "parts in a mail")
	errHeader  = doc.OverLimit(maxHeaderBytes>>20, "MiB of headers")
)

// An entity is a message, or one of its parts.
type entity struct {
	header      textproto.Header
	media       field // Content-Type
	disposition field
	data        []byte // with the transfer encoding undone; only if it has no parts
	parts       []*entity
	damaged     bool // it is cut short, or wrongly encoded
}

// parse reads one message. Its error is a [*doc.SkipError].
func parse(data []byte) (*entity, error) {
	data = bytes.TrimLeft(bytes.TrimPrefix(data, []byte("\uFEFF")), "\r\n")
	for bytes.HasPrefix(data, []byte(mboxMark)) { // each relay may have added one
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	if head := data[:min(len(data), maxHeaderBytes)]; len(head) < len(data) && !emptyLine.Match(head) {
		return nil, errHeader
	}
	body := bufio.NewReader(bytes.NewReader(data))
	header, err := textproto.ReadHeader(body)
	if err != nil || !hasAny(header, "From", "Date", "Subject", "MIME-Version", "Content-Type") {
		return nil, errNotMail
	}
	var p parser
	return p.entity(header, body, "text/plain", 0)
}

var emptyLine = regexp.MustCompile(`\n\r?\n`)

func hasAny(header textproto.Header, keys ...string) bool {
	for _, key := range keys {
		if header.Has(key) {
			return true
		}
	}
	return false
}

type parser struct{ parts int }

func (p *parser) entity(header textproto.Header, body io.Reader, defaultType string, depth int) (*entity, error) {
	e := &entity{header: header, media: fieldOf(header, "Content-Type"), disposition: fieldOf(header, "Content-Disposition")}
	if !strings.Contains(e.media.value, "/") {
		e.media.value = defaultType
	}
	switch p.parts++; {
	case p.parts > maxParts:
		return nil, errParts
	case depth > maxNesting:
		return nil, errNesting
	case strings.HasPrefix(e.media.value, "multipart/"):
		return e, p.readParts(e, body, depth)
	}
	// Only this header is passed on, so that an attachment keeps its own bytes whatever its character set.
	var transfer message.Header
	transfer.Set("Content-Transfer-Encoding", fieldOf(header, "Content-Transfer-Encoding").value)
	decoded, err := message.New(transfer, body)
	if err == nil {
		e.data, err = io.ReadAll(decoded.Body)
	}
	e.damaged = err != nil
	return e, nil
}

func (p *parser) readParts(e *entity, body io.Reader, depth int) error {
	defaultType := "text/plain"
	if e.media.value == "multipart/digest" {
		defaultType = "message/rfc822"
	}
	guard := &headerGuard{Reader: body}
	parts := textproto.NewMultipartReader(guard, cmp.Or(e.media.parameters["boundary"], e.media.text("boundary")))
	for {
		guard.on, guard.count = true, 0
		next, err := parts.NextPart()
		guard.on = false
		switch {
		case guard.count > maxHeaderBytes:
			return errHeader
		case err != nil:
			e.damaged = err != io.EOF //nolint:errorlint // a wrapped EOF is one that came too soon
			return nil                //nolint:nilerr // the parts so far are kept, and the damage is warned of
		}
		part, err := p.entity(next.Header, next, defaultType, depth+1)
		if err != nil {
			return err
		}
		e.parts = append(e.parts, part)
		_, _ = io.Copy(io.Discard, next) // what is left must not count as the next one's header
	}
}

// A headerGuard bounds the header of a part, which takes many times its size in memory.
type headerGuard struct {
	io.Reader
	on    bool
	count int
}

func (g *headerGuard) Read(to []byte) (int, error) {
	if g.on && g.count > maxHeaderBytes {
		return 0, errors.New("the header is too long")
	}
	n, err := g.Reader.Read(to)
	if g.on {
		g.count += n
	}
	return n, err
}

// all yields an entity and all within it, in order.
func (e *entity) all() iter.Seq[*entity] {
	return func(yield func(*entity) bool) { e.walk(yield) }
}

func (e *entity) walk(yield func(*entity) bool) bool {
	if !yield(e) {
		return false
	}
	for _, part := range e.parts {
		if !part.walk(yield) {
			return false
		}
	}
	return true
}

// extensions names the attachments that come without a name. The system's own
// table is not used, since it differs from machine to machine.
var extensions = map[string]string{
	"message/rfc822": ".eml", "message/global": ".eml", "application/pdf": ".pdf",
	"text/plain": ".txt", "text/html": ".html", "text/csv": ".csv", "text/markdown": ".md",
	"image/png": ".png", "image/jpeg": ".jpg", "image/tiff": ".tif",
	"application/msword": ".doc", "application/vnd.ms-excel": ".xls", "application/vnd.ms-powerpoint": ".ppt",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   ".docx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         ".xlsx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}

// givenName is the name that the sender gave, without any folder.
func (e *entity) givenName() string {
	name := cmp.Or(e.disposition.text("filename"), e.media.text("name"))
	return doc.OneLine(name[strings.LastIndexAny(name, `/\`)+1:])
}

// name is the name under which a mail program would save an attachment.
func (e *entity) name() string {
	name := cmp.Or(e.givenName(), "unnamed")
	isMail := e.isMessage() && !strings.HasSuffix(strings.ToLower(name), ".eml") // named by its subject, dots and all
	if isMail || !strings.Contains(name, ".") {
		name += extensions[e.media.value]
	}
	return name
}

func (e *entity) isMessage() bool { return extensions[e.media.value] == ".eml" }
