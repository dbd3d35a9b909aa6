package mcpb

import (
	"archive/zip"
	"errors"
	"io"
	"regexp"

	"github.com/knolomcp/knolo-mcp/image"
)

// imageInArchive matches the names that addKnowledge gives, and captures the mount's id.
var imageInArchive = regexp.MustCompile(`^` + knowledgeFolder + `/\d+-(.+)-[0-9a-f]{12}\.knolo$`)

// EachImage visits what the extension at path has of the mount id.
func EachImage(path, id string, visit func(*image.Image)) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close() //nolint:errcheck // only read
	for _, file := range archive.File {
		if match := imageInArchive.FindStringSubmatch(file.Name); match == nil || match[1] != id {
			continue
		}
		img, err := openImage(file)
		if err != nil {
			return err
		}
		visit(img)
	}
	return nil
}

func openImage(file *zip.File) (*image.Image, error) {
	member, err := file.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(member, image.MaxBytes+1))
	if err := errors.Join(err, member.Close()); err != nil {
		return nil, err
	}
	return image.Open(data, image.MaxBytes)
}
