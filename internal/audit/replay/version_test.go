package replay_test

import (
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func TestAnEntryOfAnUnknownVersionIsUnavailable(t *testing.T) {
	o := newOffice(t, "ranked")
	for tool, arguments := range map[string]string{"list": `{"imageId":"hr"}`, "search": `{"query":"leave","imageIds":["hr"]}`} {
		e, _ := o.call(tool, arguments)
		if e.ReplyVersion != tools.ReplyVersion {
			t.Errorf("%s recorded the reply version %d", tool, e.ReplyVersion)
		}
		want(t, o.shelf(), e, "", match)
		e.ReplyVersion++
		want(t, o.shelf(), e, "does not know version", unavailable)
	}
}

func TestARefusedCallNamesItsImages(t *testing.T) {
	e, _ := newOffice(t, "ranked").call("read", `{"requests":[{"imageId":"gone","path":"a"},{"imageId":"hr","path":"a"}]}`)
	if named := tools.ImagesNamed(e); len(e.Pins) > 0 || !slices.Equal(named, []string{"gone", "hr"}) {
		t.Errorf("it has the pins %v, and names %v", e.Pins, named)
	}
}
