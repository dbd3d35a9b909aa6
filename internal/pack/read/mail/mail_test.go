package mail_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/mail"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const (
	head      = "From: a@example.org\nSubject: Lift\n"
	shownHead = "# Lift\n\nFrom: a@example.org\n"
)

func part(mediaType, body string) string { return "Content-Type: " + mediaType + "\n\n" + body }

// multipart leaves its boundary unquoted, though it has "=", as some programs do.
func multipart(kind string, parts ...string) string {
	all := strings.Join(parts, "")
	boundary := fmt.Sprintf("--=_%d_", len(all))
	text := "Content-Type: multipart/" + kind + "; boundary=" + boundary + "\n\nThis is MIME.\n"
	for _, p := range parts {
		text += "--" + boundary + "\n" + p + "\n"
	}
	return text + "--" + boundary + "--\n"
}

func attached(parameters, content string) string {
	return "Content-Transfer-Encoding: base64\nContent-Disposition: attachment; " + parameters + "\n" +
		part("application/octet-stream", base64.StdEncoding.EncodeToString([]byte(content)))
}

func TestHeaders(t *testing.T) {
	file := "Received: by relay\nFrom: =?iso-8859-2?Q?=A3ukasz?= <l@example.org>\nTo: b@example.org,\n Ren\xe9e <r@example.org>\nCC: c@example.org\n" +
		"BCC: secret@example.org\nResent-Bcc: secret@example.org\nSubject: =?utf-8?b?UsOpdW5pb24=?=\nDate: Tue, 3 Mar 2026 23:15:00 -0800\n\nHello.\n"
	want := "# Réunion\n\nFrom: Łukasz <l@example.org>\nTo: b@example.org, Renée <r@example.org>\nCc: c@example.org\nDate: Tue, 3 Mar 2026 23:15:00 -0800\n\nHello.\n"
	for _, saved := range []string{file, "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"), "From l Tue Mar  3 23:15:00 2026\n" + file} {
		readtest.WantText(t, "a.eml", []byte(saved), want)
	}
	if got, _ := readtest.Read("a.eml", []byte(file), doc.Options{}); got.Title != "Réunion" || got.Date != "2026-03-03" {
		t.Errorf("got the title %q and the date %q", got.Title, got.Date)
	}
}

func TestBodies(t *testing.T) {
	logo := "Content-ID: <logo>\n" + part("image/png; name=logo.png", "x")
	for name, c := range map[string]struct{ body, want string }{
		"the form that is shown": {multipart("alternative", part("text/plain", "plain"), multipart("related", part("text/html", "<h1>Rich</h1><footer>text</footer>"), logo)), "## Rich\n\ntext\n"},
		"HTML with no text":      {multipart("alternative", part("text/plain", "plain"), part("text/html", "<img src=a>")), "plain\n"},
		"an invitation":          {multipart("alternative", part("text/plain", "Come."), part("text/calendar", "BEGIN:VCALENDAR")), "Come.\n"},
		"a signature":            {multipart("signed", part("text/plain", "Mine."), part("application/pkcs7-signature; name=smime.p7s", "x")), "Mine.\n"},
		"the header's charset":   {part("text/html; charset=koi8-r", "<meta charset=utf-8>\xc4\xc1"), "да\n"},
		"undeclared UTF-8":       {part("text/plain; charset=us-ascii", "café"), "café\n"},
		"misdeclared Latin":      {part("text/plain; charset=utf-8", "caf\xe9"), "café\n"},
		"flowed":                 {part("text/plain; format=flowed; delsp=yes", "One  \nli \nne.\nTwo.\n\n> Old  \n> words.\n>50 units\n"), "One line.\nTwo.\n\n> Old words.\n\n\\>50 units\n"},
		"attachments": {multipart("mixed", part("text/plain", "See."), attached("filename=my notes.txt", "Noted."), attached(`filename="C:\mine\a.csv"`, "flat,rent\nAttic,515\n")),
			"See.\n\n## Attachment: my notes.txt\n\nNoted.\n\n## Attachment: a.csv\n\n| flat | rent |\n| --- | --- |\n| Attic | 515 |\n"},
		"blind copies in a body":      {part("text/plain", "To: b\nBcc: secret,\n secret\nDate: May\n\n> BCC: secret\n\nSee Bcc: above.\n"), "To: b\nDate: May\n\nSee Bcc: above.\n"},
		"blind copies in HTML":        {part("text/html", "<p><b>To:</b> b<br><b>Bcc:</b> <i>secret</i><br>Date: May"), "To: b\nDate: May\n"},
		"blind copies in a text file": {attached("filename=a.txt", "To: b\r\nBcc: secret\r\nHello."), "## Attachment: a.txt\n\nTo: b\nHello.\n"},
		"blind copies in a table":     {part("text/html", "<table><tr><th>To:<td>b<tr><th>BCC:<td>secret<tr><th>Cc:<td>c</table>"), "| To: | b |\n| --- | --- |\n| Cc: | c |\n"},
		"an encoded name":             {attached("filename*0*=iso-8859-1''caf%E9; filename*1=\".txt\"", "Menu."), "## Attachment: café.txt\n\nMenu.\n"},
		"a forwarded mail": {multipart("mixed", part(`message/rfc822; name="Re: v1.2"`, "Subject: Old\nBcc: secret@example.org\n\nEarlier.")),
			"## Attachment: Re: v1.2.eml\n\n### Old\n\nEarlier.\n"},
	} {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.eml", []byte(head+c.body), shownHead+"\n"+c.want) })
	}
}

func TestWhatCannotBeReadIsWarnedOf(t *testing.T) {
	whole := multipart("mixed", part("text/plain", "See."), attached("filename=a.txt", strings.Repeat("word ", 100)))
	for want, body := range map[string]string{
		"cut short":        whole[:len(whole)-100],
		"unknown encoding": part("text/plain; charset=x-none", "\xff"),
		"encrypted":        multipart("encrypted", part("application/octet-stream", "word")),
		"embeds a file":    attached("filename=a.zip", "word"),
		`"a.rtf" is not read: it is in a format that is read only through LibreOffice; pass --libreoffice`: attached("filename=a.rtf", `{\rtf1 word}`),
	} {
		if got := readtest.PagedText(t, "a.eml", []byte(head+body)); !strings.Contains(got, want) || strings.Contains(got, "word") {
			t.Errorf("got %s, want a warning with %s", got, want)
		}
	}
	readtest.WantSkipped(t, "a.eml", []byte("Dear all,\n\nhello"), doc.Damaged, "headers")
	readtest.WantSkipped(t, "a.mbox", []byte("Dear all,\n\nhello"), doc.Damaged, "headers")
}

func TestAMailboxHasASectionForEachMessage(t *testing.T) {
	const mark = "From a@example.org Mon Feb  2 10:00:00 2026\n"
	file := mark + "Subject: One\n\n>From here.\n\nFrom the office\nNote: this is no header.\n\n" +
		"From - \nSubject: Gone\nX-Mozilla-Status: 0009\n\nmarmalade\n\nFrom MAILER-DAEMON\n>" + mark + "From: a@example.org\n\nLast.\n"
	want := "# One\n\nFrom here.\n\nFrom the office\nNote: this is no header.\n\n# (no subject)\n\nFrom: a@example.org\n\nLast.\n"
	readtest.WantText(t, "a.mbox", []byte(file), want)
	readtest.WantText(t, "a.mbox", []byte(strings.ReplaceAll(file, "\n", "\r\n")), want)
	readtest.WantAccounted(t, "a.mbox", []byte(file), nil, []string{"Gone", "marmalade"})
}

func TestIgnoreRulesReachEveryAttachment(t *testing.T) {
	inner := head + multipart("mixed", attached("filename==?utf-8?q?salaries.csv?=", "a,b\nmarmalade,1\n"), attached("filename=menu.txt", "Soup."))
	file := []byte(head + multipart("mixed", part("message/rfc822", inner)))
	ignoring := func(suffix string) doc.Options {
		return doc.Options{Ignores: func(name string) bool { return strings.HasSuffix(name, suffix) }}
	}
	got, err := readtest.Read("a.eml", file, ignoring(".csv"))
	if err != nil {
		t.Fatal(err)
	}
	if text := string(got.Parts[0].Text); strings.Contains(text, "marmalade") || strings.Contains(text, "salaries") || !strings.Contains(text, "Soup.") {
		t.Errorf("got %s", text)
	}
	settings := func(options doc.Options) []string { return read.Settings(mail.Message, "a.eml", file, options) }
	if !slices.Equal(settings(ignoring(".pdf")), settings(doc.Options{})) {
		t.Error("a rule that drops nothing changes the settings")
	}
	if slices.Equal(settings(ignoring(".csv")), settings(doc.Options{})) || slices.Equal(settings(ignoring(".csv")), settings(ignoring(".txt"))) {
		t.Error("text would be reused after a change of the rules")
	}
}

func TestLimits(t *testing.T) {
	parts, mails := part("text/plain", "deep"), head+"\ndeep"
	for range 40 {
		parts, mails = multipart("mixed", parts), head+part("message/rfc822", mails)
	}
	longHeader := strings.Repeat("X: y\n", 300_000)
	for words, file := range map[string]string{
		"32 levels of parts":      head + parts,
		"8 levels of attachments": mails,
		"10000 parts":             head + "Content-Type: multipart/mixed; boundary=b\n\n" + strings.Repeat("--b\n\nx\n", 10_001),
		"MiB of headers":          head + longHeader + "\nbody",
		"1 MiB of headers":        head + multipart("mixed", longHeader+"\nbody"),
	} {
		readtest.WantSkipped(t, "a.eml", []byte(file), doc.TooLarge, words)
	}
}

func TestWebArchives(t *testing.T) {
	page := "Content-Transfer-Encoding: quoted-printable\n" +
		part("text/html; charset=UTF-8", "<link rel=3Dstylesheet href=3D\"cid:css\"><h1>Caf=C3=A9</h1><p>Open da=\nily.</p><p class=3Dx>marmalade</p>")
	file := []byte("Date: Tue, 3 Mar 2026 09:15:00 +0000 (UTC)\nSubject: Exported From Confluence\nMIME-Version: 1.0\n" +
		multipart("related", page, "Content-Location: cid:css\n"+part("text/css", ".x{display:none}"), part("application/octet-stream", "x")))
	for _, name := range []string{"a.mhtml", "a.doc"} {
		readtest.WantText(t, name, file, "# Café\n\nOpen daily.\n")
		readtest.WantSkipped(t, name, file[:len(file)-20], doc.Damaged, "cut short")
	}
}

func TestEveryWordIsAccountedFor(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var visible, unseen []string
		word := func(list *[]string) string {
			*list = append(*list, fmt.Sprintf("w%dz", len(visible)+len(unseen)))
			return (*list)[len(*list)-1]
		}
		var message func(depth int) string
		message = func(depth int) string {
			text := "Subject: " + word(&visible) + "\nBcc: " + word(&unseen) + "\n"
			var parts []string
			for range 1 + random.IntN(4) {
				switch random.IntN(4) {
				case 0:
					parts = append(parts, part("text/plain", "> "+word(&visible)+"\n"+word(&visible)))
				case 1:
					parts = append(parts, part("text/html", "<p>"+word(&visible)+"<p style=display:none>"+word(&unseen)))
				case 2:
					parts = append(parts, attached("filename=a.txt", word(&visible)))
				case 3:
					if depth < 3 {
						parts = append(parts, part("message/rfc822", message(depth+1)))
					}
				}
			}
			return text + multipart("mixed", parts...)
		}
		file := message(0)
		readtest.WantAccounted(t, "a.eml", []byte(file), visible, unseen)
	}
}

func FuzzMail(f *testing.F) {
	f.Add(head + multipart("mixed", multipart("alternative", part("text/plain; format=flowed", "> a \nb"), multipart("related", part("text/html", "<p>b"))),
		attached(`filename*0*=utf-8''a; filename*1=".csv"`, "a,b"), part("message/rfc822", head)))
	f.Fuzz(func(t *testing.T, file string) {
		for _, name := range []string{"a.eml", "a.mbox", "a.mht", "a.doc"} {
			readtest.CheckCleanOrSkipped(t, name, []byte(file))
		}
	})
}
