package mail

import (
	"cmp"
	"slices"
	"strings"
)

// content sorts the parts of a message by what a mail program does with them.
type content struct {
	// bodies are shown one after another. Of each one's forms, the best comes first.
	bodies      [][]*entity
	attachments []*entity
	encrypted   bool
	damaged     bool
}

// notForPeople are the types of parts that hold signatures, or only headers.
var notForPeople = []string{
	"application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature", "application/applefile",
	"text/rfc822-headers", "message/delivery-status", "message/disposition-notification",
}

func contentOf(message *entity) (c content) {
	for e := range message.all() {
		c.damaged = c.damaged || e.damaged
	}
	c.add(message)
	return c
}

func (c *content) add(e *entity) {
	switch kind := e.media.value; {
	case kind == "multipart/encrypted", strings.HasSuffix(kind, "pkcs7-mime"):
		c.encrypted = true
	case kind == "multipart/alternative":
		c.addAlternatives(e.parts)
	case strings.HasPrefix(kind, "multipart/"):
		root := e.root()
		for _, part := range e.parts {
			if isDecoration := kind == "multipart/related" && part != root && part.isResource(); !isDecoration {
				c.add(part)
			}
		}
	case slices.Contains(notForPeople, kind):
	case e.isBody():
		c.bodies = append(c.bodies, []*entity{e})
	default:
		c.attachments = append(c.attachments, e)
	}
}

// addAlternatives takes the last form that has a body, which is the one shown.
// A single body keeps the earlier forms, in case it turns out to have no text.
func (c *content) addAlternatives(forms []*entity) {
	var chosen content
	for _, form := range slices.Backward(forms) {
		var other content
		other.add(form)
		switch {
		case len(other.bodies) == 0: // such as an invitation's calendar entry
			chosen.encrypted = chosen.encrypted || other.encrypted
			if form.givenName() != "" || len(form.parts) > 0 {
				chosen.attachments = append(other.attachments, chosen.attachments...)
			}
		case len(chosen.bodies) == 0:
			chosen.bodies, chosen.attachments = other.bodies, append(other.attachments, chosen.attachments...)
		case len(chosen.bodies) == 1 && len(other.bodies) == 1:
			chosen.bodies[0] = append(chosen.bodies[0], other.bodies[0]...)
		}
	}
	c.bodies, c.attachments = append(c.bodies, chosen.bodies...), append(c.attachments, chosen.attachments...)
	c.encrypted = c.encrypted || chosen.encrypted
}

// root returns the part of a multipart/related that the others serve, or nil.
func (e *entity) root() *entity {
	if len(e.parts) == 0 {
		return nil
	}
	start := e.media.parameters["start"]
	named := slices.IndexFunc(e.parts, func(part *entity) bool { return start != "" && part.header.Get("Content-ID") == start })
	return e.parts[max(named, 0)]
}

// isResource reports a picture or a style sheet that a page draws on.
func (e *entity) isResource() bool {
	isDrawn := strings.HasPrefix(e.media.value, "image/") || e.media.value == "text/css"
	return isDrawn && (e.disposition.value != "attachment" || e.header.Has("Content-ID"))
}

func (e *entity) isBody() bool {
	isText := e.media.value == "text/plain" || e.media.value == "text/html"
	return isText && cmp.Or(e.disposition.value, "inline") == "inline" && e.givenName() == ""
}
