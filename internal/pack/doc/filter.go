package doc

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Shown is the one filter. It drops and counts the runs that are hidden, and
// returns the rest with symbol fonts mapped and raised text spelled out. Every
// block passes through it, but a reader may call it sooner to learn whether any
// text is left. A second call on its result changes and counts nothing.
func (b *Builder) Shown(t Text) Text {
	if len(t) == 0 {
		return nil
	}
	t = t.joined(sameLook)
	shown := make(Text, 0, len(t))
	for _, run := range t {
		if run.Hidden != nil {
			b.LeaveOut(run.Hidden, run.Text)
			if run.Hidden.TakesRoom || IsBlank(run.Text) {
				shown.Add(" ")
			}
			continue
		}
		if run.Font != nil {
			run.Text, run.Font = b.mapSymbols(run.Text, run.Font), nil
		}
		run.Bold = run.Bold && !IsBlank(run.Text)
		shown.AddRun(b.clean(run.Text), run.Look)
	}
	if slices.ContainsFunc(shown, func(run Run) bool { return run.Raised || run.Lowered }) {
		shown = shown.joined(sameButForWeight)
		settleScripts(shown)
	}
	return shown
}

// Line filters text and returns it as one line, for a cell or a title.
func (b *Builder) Line(t Text) string {
	if len(t) == 1 && t[0].Look == (Look{}) {
		return OneLine(b.clean(t[0].Text))
	}
	return OneLine(b.Lines(t))
}

// Lines is Line for text whose line breaks are to stay.
func (b *Builder) Lines(t Text) string { return b.sink.Inline(b.Shown(t)) }

// Flatten filters blocks and returns them as one line, for a cell or a note.
func (b *Builder) Flatten(blocks []Block) string {
	var texts []string
	for _, block := range blocks {
		if block.Kind == Tabular {
			for _, r := range block.Table.Rows {
				texts = append(texts, r.Line())
			}
			continue
		}
		switch line := b.Line(block.Text); {
		case line == "":
		case block.Kind == Note:
			texts = append(texts, b.sink.Inline(Text{{block.Label, Look{Role: NoteMark}}})+":", line)
		case block.Kind == Item && block.Label == "" && len(blocks) > 1:
			texts = append(texts, "•", line)
		case block.Kind == Code:
			texts = append(texts, line)
		default:
			texts = append(texts, block.Label, line)
		}
	}
	return OneLine(JoinWithin(texts, " "))
}

func (b *Builder) mapSymbols(codes string, font *SymbolFont) string {
	return strings.Map(func(code rune) rune {
		r, known := font.Rune(code)
		if !known {
			b.LeaveOut(Pictogram, string(code))
			return ' '
		}
		return r
	}, codes)
}

const (
	// tagPrefix starts every tag character in UTF-8.
	tagPrefix         = "\xf3\xa0"
	firstTag, lastTag = 0xe0000, 0xe007f
)

// taggedFlags are the only text in which tag characters are drawn: the flags of England, Scotland and Wales.
var taggedFlags = []string{
	"🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f",
	"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	"🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
}

// clean removes what no person reads in any format.
func (b *Builder) clean(text string) string {
	if strings.Contains(text, tagPrefix) {
		text = b.withoutTags(text)
	}
	if strings.Contains(text, dataScheme) {
		text = string(withoutDataPayloads([]byte(text), b.leaveOutPayload))
	}
	return text
}

// cleanBytes is clean for a whole file, which it copies only if it must.
func (b *Builder) cleanBytes(text []byte) []byte {
	if bytes.Contains(text, []byte(tagPrefix)) {
		text = []byte(b.withoutTags(string(text)))
	}
	return withoutDataPayloads(text, b.leaveOutPayload)
}

func (b *Builder) leaveOutPayload(payload []byte) {
	b.LeaveOut(DataPayload, string(payload[:longestKept])+"…")
}

// withoutTags drops Unicode's tag characters, which show nothing and which a model reads as ASCII.
func (b *Builder) withoutTags(text string) string {
	var kept, spelled strings.Builder
	endTags := func() {
		if spelled.Len() > 0 && IsBlank(spelled.String()) {
			spelled.WriteString("�") // so that it counts
		}
		b.LeaveOut(TagCharacters, spelled.String())
		spelled.Reset()
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if firstTag <= r && r <= lastTag {
			spelled.WriteRune(r - firstTag)
			text = text[size:]
			continue
		}
		endTags()
		if flag := slices.IndexFunc(taggedFlags, func(flag string) bool { return strings.HasPrefix(text, flag) }); flag >= 0 {
			size = len(taggedFlags[flag])
			kept.WriteString(text[:size])
		} else {
			kept.WriteRune(r)
		}
		text = text[size:]
	}
	endTags()
	return kept.String()
}
