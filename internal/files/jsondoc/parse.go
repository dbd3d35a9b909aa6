// Package jsondoc reads JSON that people or models wrote, checks it against a
// schema, and says what is wrong in their terms.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// maxNumber is where numbers are clamped. It is past every limit that a schema
// sets, and spares the validator numbers such as 1e9999999, on which it panics.
const maxNumber = 1 << 53

// Options make Parse stricter.
type Options struct {
	// DistinctKeys makes a repeated key an error. Otherwise the last one counts.
	DistinctKeys bool
	// MaxValues, if set, bounds the number of values. Each takes far more memory
	// decoded, and more again as a schema violation, than it does as text.
	MaxValues int
}

// Parse decodes one JSON value in UTF-8 or UTF-16 into maps, slices, strings,
// booleans and float64.
func Parse(data []byte, options Options) (any, error) {
	data, err := textfile.DecodeJSON(data)
	if err != nil {
		return nil, err
	}
	if !json.Valid(data) {
		return nil, explainSyntax(data)
	}
	p := &parser{Decoder: json.NewDecoder(bytes.NewReader(data)), Options: options, data: data}
	p.UseNumber()
	return p.value()
}

type parser struct {
	*json.Decoder
	Options
	data   []byte
	values int
}

func (p *parser) value() (any, error) {
	if p.values++; p.MaxValues > 0 && p.values > p.MaxValues {
		return nil, fmt.Errorf("there are more than %d values", p.MaxValues)
	}
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	if number, ok := token.(json.Number); ok {
		return Number(string(number)), nil
	}
	switch token {
	case json.Delim('['):
		return p.array()
	case json.Delim('{'):
		return p.object()
	}
	return token, nil
}

// Number converts a JSON number, clamped to ±2^53.
func Number(literal string) float64 {
	n, _ := strconv.ParseFloat(literal, 64) // out of range gives ±Inf
	return max(-maxNumber, min(n, maxNumber))
}

func (p *parser) array() ([]any, error) {
	items := []any{}
	for p.More() {
		item, err := p.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := p.Token()
	return items, err
}

func (p *parser) object() (map[string]any, error) {
	members := map[string]any{}
	for p.More() {
		token, err := p.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		if _, repeated := members[key]; repeated && p.DistinctKeys {
			return nil, fmt.Errorf("%s: the key %q is repeated", position(p.data, int(p.InputOffset())-1), key)
		}
		if members[key], err = p.value(); err != nil {
			return nil, err
		}
	}
	_, err := p.Token()
	return members, err
}

func position(data []byte, offset int) string {
	before := data[:offset]
	line := before[bytes.LastIndexAny(before, "\r\n")+1:]
	breaks := bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
	return fmt.Sprintf("line %d, column %d", breaks+1, utf8.RuneCount(line)+1)
}

// explainSyntax places the first syntax error, and names the usual slips.
func explainSyntax(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the file is empty; expected JSON")
	}
	err := json.Unmarshal(data, new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	at := max(int(syntax.Offset)-1, 0)
	before := bytes.TrimSpace(data[:at])
	found, _ := utf8.DecodeRune(data[at:])
	cause := syntax.Error()
	switch {
	case cause == "unexpected end of JSON input":
		cause = "the JSON ends too soon; a closing bracket or quote is missing"
	case bytes.HasSuffix(before, []byte(`\`)) || bytes.HasSuffix([]byte(cause), []byte("hexadecimal character escape")):
		cause = `a backslash in a string must be doubled; in paths, / works too`
	case found == '/' || found == '#':
		cause = "JSON allows no comments"
	case (found == '}' || found == ']') && bytes.HasSuffix(before, []byte(",")):
		at = bytes.LastIndexByte(data[:at], ',')
		cause = fmt.Sprintf("JSON allows no trailing comma before %c", found)
	case found == '\'' || found >= '‘' && found <= '„':
		cause = fmt.Sprintf(`JSON takes only straight double quotes ("), not %c`, found)
	case found == 0:
		cause = "the file is not in UTF-8 or UTF-16; save it as UTF-8"
	case found == '`':
		cause = "this is a Markdown fence; remove the lines with ```"
	case found >= utf8.RuneSelf:
		cause = fmt.Sprintf("unexpected character %#U", found)
	}
	return fmt.Errorf("%s: %s", position(data, at), cause)
}
