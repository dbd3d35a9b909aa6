package configedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// A span is where one JSON value stands in the text.
type span struct{ start, end int }

// A child is a member of an object, or an item of an array.
type child struct {
	key   string
	gap   string // the white space before it
	colon string // what stands between its key and its value
	value span
}

const jsonSpace = " \t\r\n"

func whole(text []byte) span {
	return span{len(text) - len(bytes.TrimLeft(text, jsonSpace)), len(bytes.TrimRight(text, jsonSpace))}
}

// children locates what the object or array at parent holds.
func children(text []byte, parent span) ([]child, error) {
	decoder := json.NewDecoder(bytes.NewReader(text[parent.start:parent.end]))
	offset := func() int { return parent.start + int(decoder.InputOffset()) }
	open, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	if _, isContainer := open.(json.Delim); !isContainer {
		return nil, errors.New("expected an object or a list")
	}
	var found []child
	for after := offset(); decoder.More(); after = offset() {
		rest := text[after:]
		if len(found) > 0 {
			_, rest, _ = bytes.Cut(rest, []byte{','})
		}
		c := child{gap: string(rest[:len(rest)-len(bytes.TrimLeft(rest, jsonSpace))])}
		if open == json.Delim('{') {
			key, err := decoder.Token()
			if err != nil {
				return nil, err
			}
			c.key, _ = key.(string)
		}
		keyEnd := offset()
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return nil, err
		}
		c.value = span{offset() - len(raw), offset()}
		c.colon = string(text[keyEnd:c.value.start])
		found = append(found, c)
	}
	return found, nil
}

// A member is a key with its value as JSON.
type member struct{ key, value string }

// setMember gives the object at parent the member m, and moves no other byte.
// A new member goes last, laid out like the one before it.
func setMember(text []byte, parent span, m member) ([]byte, error) {
	members, err := children(text, parent)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(members, func(c child) bool { return c.key == m.key }); i >= 0 {
		old := members[i].value
		var was string
		if json.Unmarshal(text[old.start:old.end], &was) == nil && quote(was) == m.value {
			return text, nil // the same string, however it was escaped
		}
		return splice(text, old, m.value), nil
	}
	if len(members) == 0 {
		style := layoutOf(text)
		return splice(text, parent, style.object([]member{m}, style.lineBreak)), nil
	}
	last := members[len(members)-1]
	return splice(text, span{last.value.end, last.value.end}, ","+last.gap+quote(m.key)+last.colon+m.value), nil
}

// removeMember takes the member with m's key out of an object that has others too.
func removeMember(text []byte, parent span, m member) ([]byte, error) {
	members, err := children(text, parent)
	switch i := slices.IndexFunc(members, func(c child) bool { return c.key == m.key }); {
	case i < 0:
		return text, err
	case i > 0:
		return splice(text, span{members[i-1].value.end, members[i].value.end}, ""), nil
	}
	end := members[0].value.end
	return splice(text, span{parent.start + 1, end + bytes.IndexByte(text[end:parent.end], ',') + 1}, ""), nil
}

// appendObject adds an object to the array at parent, a member of the top level.
func appendObject(text []byte, parent span, members []member) ([]byte, error) {
	items, err := children(text, parent)
	if err != nil {
		return nil, err
	}
	style := layoutOf(text)
	outer := style.lineBreak + style.indent
	gap := outer + style.indent
	if len(items) == 0 {
		return splice(text, parent, "["+gap+style.object(members, gap)+outer+"]"), nil
	}
	last := items[len(items)-1]
	if strings.Contains(last.gap, "\n") {
		gap = last.gap
	}
	return splice(text, span{last.value.end, last.value.end}, ","+gap+style.object(members, gap)), nil
}

// A layout is how a file is indented. Both parts are empty if it is on one line.
type layout struct{ lineBreak, indent string }

func layoutOf(text []byte) layout {
	style := layout{"\n", "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		style.lineBreak = "\r\n"
	}
	members, err := children(text, whole(text))
	if err != nil || len(members) == 0 {
		return style
	}
	gap := members[len(members)-1].gap
	i := strings.LastIndexByte(gap, '\n')
	if i < 0 {
		return layout{}
	}
	style.indent = gap[i+1:]
	return style
}

// object writes an object whose first line follows gap.
func (l layout) object(members []member, gap string) string {
	lines := make([]string, len(members))
	for i, m := range members {
		lines[i] = gap + l.indent + quote(m.key) + ": " + m.value
	}
	return "{" + strings.Join(lines, ",") + gap + "}"
}

func splice(text []byte, at span, with string) []byte {
	return slices.Concat(text[:at.start], []byte(with), text[at.end:])
}

func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes, and a Builder never fails
	return strings.TrimSuffix(out.String(), "\n")
}

func quoteList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
