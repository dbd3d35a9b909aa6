package read

import (
	"fmt"
	"path"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
)

// Settings names all that shapes a file's text and pictures, besides its bytes
// and its reader's version. It never depends on what is installed, so a file
// whose card has the same settings need not be read again.
func Settings(format *doc.Format, name string, data []byte, options doc.Options) (settings []string) {
	readers := append([]*doc.Format{format}, format.Through...)
	if format.Nests {
		readers = append(slices.Clone(Formats), Pictures)
	}
	versions := 0 // each only ever rises, so their sum tells of any change
	for _, reader := range readers {
		versions += reader.Version
		if reader.Settings != nil {
			settings = append(settings, reader.Settings(options)...)
		}
	}
	if len(readers) > 1 {
		settings = append(settings, fmt.Sprintf("readers=%d", versions))
	}
	if format.IsBinary() && options.Pictures != doc.NoPictures {
		settings = append(settings, fmt.Sprintf("pictures=%s/%d", options.Pictures, picture.Version))
	}
	if format.FileSettings != nil {
		settings = append(settings, format.FileSettings(doc.Source{Name: path.Base(name), Data: data}, options)...)
	}
	slices.Sort(settings)
	return slices.Compact(settings)
}
