package doc

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An account is the record of what a file had and the image will not.
type account struct {
	Facts
	warned     map[string]bool // the names of the reasons that call for a warning
	gaps       []*Gap          // in the order met
	gapPlaces  map[*Gap][]Place
	pieceBytes int

	lastFigure    int
	figureNumbers map[figureKey]int // 0 for one that is not stored
}

// LeaveOut counts text of the present part that will not be packed.
func (b *Builder) LeaveOut(reason *Reason, text string) { b.LeaveOutAt(b.place, reason, text) }

// LeaveOutAt is LeaveOut for a reader that is not at the text's place.
func (b *Builder) LeaveOutAt(place Place, reason *Reason, text string) {
	if IsBlank(text) {
		return
	}
	text = OneLine(text)
	b.account.LeftOut[reason.Name] += 1 + strings.Count(text, " ")
	if reason.Warned {
		b.account.warned[reason.Name] = true
	}
	const pieceCharge = 64
	if b.Explain && b.account.pieceBytes <= MaxOutputBytes {
		if b.account.pieceBytes += pieceCharge + len(text); b.account.pieceBytes > MaxOutputBytes {
			text = "(this and what follows is too much to list)"
		}
		b.account.Pieces = append(b.account.Pieces, Piece{place, reason, text})
	}
}

// Warn records, once, something that an author should know and what to do about
// it. It goes on the card, so it must not quote hidden text or a library's error.
func (b *Builder) Warn(format string, args ...any) {
	const most = 20
	if len(b.account.Warnings) < most {
		b.account.warn(Brief(b.clean(fmt.Sprintf(format, args...))))
	}
}

func (a *account) warn(warning string) {
	if !slices.Contains(a.Warnings, warning) {
		a.Warnings = append(a.Warnings, warning)
	}
}

// Unread records content of the present part that could not be read. A file
// gets one warning for each kind of gap.
func (b *Builder) Unread(gap *Gap) { b.account.addGap(gap, b.place) }

// UnreadPage records a page whose text, or much of it, could not be read.
func (b *Builder) UnreadPage(gap *Gap, page int) {
	if b.depth > 0 { // its pages are not the file's
		b.Unread(gap)
		return
	}
	b.account.addGap(gap, Place{Page: page})
	b.account.UnreadPages = append(b.account.UnreadPages, page)
}

func (a *account) addGap(gap *Gap, place Place) {
	if !slices.Contains(a.gaps, gap) {
		a.gaps = append(a.gaps, gap)
	}
	a.Gaps[gap.Name]++
	places := a.gapPlaces[gap]
	if place != (Place{}) && (len(places) == 0 || places[len(places)-1] != place) {
		a.gapPlaces[gap] = append(places, place)
	}
}

// close adds the warnings that sum up a file.
func (a *account) close() Facts {
	for _, gap := range a.gaps {
		a.warn(gap.Found + placeList(a.gapPlaces[gap]) + "; " + gap.Remedy)
	}
	var counts []string
	for _, name := range slices.Sorted(maps.Keys(a.warned)) {
		counts = append(counts, name+" "+strconv.Itoa(a.LeftOut[name]))
	}
	if len(counts) > 0 {
		a.warn(HiddenWarning + " (words: " + strings.Join(counts, ", ") + "); knolo-pack show lists it")
	}
	slices.Sort(a.UnreadPages)
	a.UnreadPages = slices.Compact(a.UnreadPages)
	return a.Facts
}

// HiddenWarning starts the one warning of a file that has hidden text.
const HiddenWarning = "it has text that a reader cannot see, which is left out"

func placeList(places []Place) string {
	const most = 10
	if len(places) == 0 {
		return ""
	}
	var names []string
	for _, place := range places[:min(len(places), most)] {
		names = append(names, place.String())
	}
	if len(places) > most {
		names = append(names, fmt.Sprintf("and %d more", len(places)-most))
	}
	return " (" + strings.Join(names, ", ") + ")"
}
