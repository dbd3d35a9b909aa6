package legacy

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// withoutUnshown cuts from an OpenDocument presentation the shapes that are switched
// off, or lie in a layer that is. LibreOffice would convert them to visible ones.
func withoutUnshown(data []byte, extension string, out *doc.Builder) ([]byte, error) {
	c := cutter{out: out, isOff: map[string]bool{}}
	switch extension {
	case ".fodp":
		return c.cut(data)
	case ".odp":
		return c.cutInZip(data)
	}
	return data, nil
}

type cutter struct {
	out   *doc.Builder
	isOff map[string]bool // by the name of a layer
}

func (c cutter) cutInZip(data []byte) ([]byte, error) {
	parts, err := archive.Open(data, c.out)
	if err != nil {
		return nil, err
	}
	if len(parts.SideTree("META-INF/manifest.xml").Find("encryption-data")) > 0 {
		return nil, doc.ErrPassword
	}
	changed := map[string][]byte{}
	for _, name := range []string{"styles.xml", "content.xml"} { // the first declares the layers
		if !parts.Has(name) {
			continue
		}
		part, err := parts.Read(name)
		if err != nil {
			return nil, err
		}
		if changed[name], err = c.cut(part); err != nil {
			return nil, err
		}
	}
	rewritten, err := withParts(data, changed)
	if err != nil {
		return nil, doc.Damage("its parts cannot be read")
	}
	return rewritten, nil
}

// withParts returns a zip in which some entries have other content.
func withParts(data []byte, changed map[string][]byte) ([]byte, error) {
	from, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	to := zip.NewWriter(&file)
	for _, entry := range from.File {
		if content, isChanged := changed[entry.Name]; isChanged {
			err = addEntry(to, entry.Name, content)
		} else {
			err = to.Copy(entry)
		}
		if err != nil {
			return nil, err
		}
		// Entries may share their bytes, and copies do not.
		doc.Enforce(file.Len()>>20, doc.MaxExpandedBytes>>20, "MiB of parts")
	}
	err = to.Close()
	return file.Bytes(), err
}

func addEntry(to *zip.Writer, name string, content []byte) error {
	entry, err := to.Create(name)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}

// cut copies the XML byte for byte, but for those shapes.
func (c cutter) cut(part []byte) ([]byte, error) {
	var kept []byte
	var from int64 // all before it is kept or cut
	tokens := xml.NewDecoder(bytes.NewReader(part))
	for depth := 0; ; {
		at := tokens.InputOffset()
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return append(kept, part[from:]...), nil
		}
		switch element := token.(type) {
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if reason := c.reasonToCut(element); reason != nil {
				err = c.leaveOut(tokens, reason, depth)
				kept, from = append(kept, part[from:at]...), tokens.InputOffset()
			} else {
				depth++
			}
		}
		if err != nil {
			return nil, doc.Damage("its XML is not well formed")
		}
		doc.Enforce(depth, xmltree.MaxNesting, "levels of XML")
	}
}

// reasonToCut also notes the layers as it meets them.
func (c cutter) reasonToCut(element xml.StartElement) *doc.Reason {
	attributes := map[string]string{}
	for _, a := range element.Attr {
		attributes[a.Name.Local] = a.Value
	}
	isOff := attributes["display"] == "none" || attributes["display"] == "printer"
	switch isShape := strings.Contains(element.Name.Space, ":drawing:"); {
	case !isShape:
	case element.Name.Local == "layer":
		c.isOff[attributes["name"]] = isOff
	case c.isOff[attributes["layer"]]:
		return doc.HiddenLayer
	case isOff:
		return doc.Hidden
	}
	return nil
}

// leaveOut reads to the end of an element, and counts the words of its paragraphs.
func (c cutter) leaveOut(tokens *xml.Decoder, reason *doc.Reason, depth int) error {
	var text strings.Builder
	for open := []string{""}; len(open) > 0; {
		token, err := tokens.Token()
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, t.Name.Local)
			doc.Enforce(depth+len(open), xmltree.MaxNesting, "levels of XML")
			if t.Name.Local != "span" {
				text.WriteByte(' ')
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if open[len(open)-1] != "binary-data" {
				text.Write(t)
			}
		}
	}
	c.out.LeaveOut(reason, doc.OneLine(text.String()))
	return nil
}
