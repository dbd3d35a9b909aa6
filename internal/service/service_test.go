package service

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"weak"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// A watched search lets a test act while the work is under way.
type watched struct {
	*tools.Search
	during func(*tools.Job)
}

func (w watched) Run(ctx context.Context, j *tools.Job) (tools.Result, error) {
	w.during(j)
	return w.Search.Run(ctx, j)
}

func twoMounts(t *testing.T) (*testenv.Site, *Service) {
	site := testenv.NewSite(t)
	site.Mount("steady", testenv.AllowAll, testenv.Chunk("leave"))
	site.Mount("moving", testenv.AllowAll, testenv.Chunk("leave"))
	set, err := pin.Open(site.Config)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(set, ViaCLI, func(message string) { t.Error(message) })
	if err != nil {
		t.Fatal(err)
	}
	return site, s
}

func TestAMountRemovedDuringACallIsNotServed(t *testing.T) {
	site, s := twoMounts(t)
	remove := func(*tools.Job) { site.Mounts = site.Mounts[:1]; site.Save() }
	answer, err := s.Call(t.Context(), Client{}, watched{&tools.Search{Query: "leave", ImageIDs: []string{"moving"}}, remove})
	if fault.CodeOf(err) != fault.ImageUnavailable || answer.JSON != nil {
		t.Errorf("got %s, %v", answer.JSON, err)
	}
}

func TestACancelledCallGivesAndRecordsNothing(t *testing.T) {
	site, s := twoMounts(t)
	ctx, cancel := context.WithCancel(t.Context())
	if answer, err := s.Call(ctx, Client{}, watched{&tools.Search{Query: "leave"}, func(*tools.Job) { cancel() }}); err == nil || answer.JSON != nil {
		t.Errorf("got %s, %v", answer.JSON, err)
	}
	if recorded := testtrail.Entries(t, site.AuditDir); len(recorded) > 0 {
		t.Errorf("recorded %+v", recorded[0])
	}
}

func TestLongWorkIsStopped(t *testing.T) {
	_, s := twoMounts(t)
	s.patience = 0
	if _, err := s.Call(t.Context(), Client{}, &tools.Search{Query: "leave"}); fault.CodeOf(err) != fault.QueryInvalid {
		t.Errorf("got %v", err)
	}
}

func TestRepinsKeepOtherIndexesAndFreeOldImages(t *testing.T) {
	site, s := twoMounts(t)
	steady := map[*tools.Indexes]bool{}
	var images []weak.Pointer[image.Image]
	for n := range 100 {
		site.Mount("moving", testenv.AllowAll, testenv.Chunk(fmt.Sprint("leave ", n)))
		_, err := s.Call(t.Context(), Client{}, watched{&tools.Search{Query: "leave"}, func(c *tools.Job) {
			steady[c.Mounts[0].Indexes] = true
			images = append(images, weak.Make(c.Mounts[1].Image))
		}})
		if err != nil {
			t.Fatal(err)
		}
	}
	runtime.GC()
	runtime.GC() // the second empties the pools
	for n, img := range images {
		if held := img.Value() != nil; held != (n == len(images)-1) {
			t.Errorf("image %d: held is %v", n, held)
		}
	}
	if len(steady) != 1 {
		t.Errorf("the unchanged mount was indexed %d times", len(steady))
	}
	runtime.KeepAlive(s)
}
