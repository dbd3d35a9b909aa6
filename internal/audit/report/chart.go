package report

import (
	"slices"
	"time"
)

const maxBars = 64

// An ending is how a call came out.
type ending int

const (
	answered ending = iota
	missed
	refused
	endings
)

// A step is the time that one bar may stand for: a duration, or else some months.
type step struct {
	name   string
	length time.Duration
	months int
	layout string // of a bar's start
	round  int    // a number of bars that makes a round time
}

const day = 24 * time.Hour

// steps ascend. The last spans every year that an entry can name.
var steps = []step{
	{"a minute", time.Minute, 0, "15:04", 5},
	{"10 minutes", 10 * time.Minute, 0, "15:04", 3},
	{"an hour", time.Hour, 0, "2 Jan 15:04", 3},
	{"6 hours", 6 * time.Hour, 0, "2 Jan", 4},
	{"a day", day, 0, "2 Jan", 1},
	{"a week, from Monday", 7 * day, 0, "2 Jan 2006", 1}, // Truncate counts from a Monday
	{"a month", 0, 1, "Jan 2006", 3},
	{"a year", 0, 12, "2006", 1},
	{"200 years", 0, 2400, "2006", 1},
}

func (s step) start(t time.Time) time.Time {
	if s.months == 0 {
		return t.Truncate(s.length)
	}
	month := t.Year()*12 + int(t.Month()) - 1
	return time.Date(0, time.Month(month-month%s.months+1), 1, 0, 0, 0, 0, time.UTC)
}

func (s step) after(t time.Time, bars int) time.Time {
	return t.Add(time.Duration(bars)*s.length).AddDate(0, bars*s.months, 0)
}

// A timeline counts calls by every step that still fits their span into maxBars.
type timeline struct {
	first, last time.Time
	series      []series
}

type series struct {
	step
	counts map[int64][endings]int // by the bar's start, in Unix time
}

func (l *timeline) add(at time.Time, how ending) {
	if l.series == nil {
		l.first, l.last = at, at
		for _, s := range steps {
			l.series = append(l.series, series{s, map[int64][endings]int{}})
		}
	}
	if at.Before(l.first) {
		l.first = at
	} else if at.After(l.last) {
		l.last = at
	}
	for finest := l.series[0]; !l.last.Before(finest.after(finest.start(l.first), maxBars)); finest = l.series[0] {
		l.series = slices.Delete(l.series, 0, 1)
	}
	for _, s := range l.series {
		bar := s.start(at).Unix()
		counts := s.counts[bar]
		counts[how]++
		s.counts[bar] = counts
	}
}

// A Chart is calls over time. Its places and sizes are percentages of the plot.
type Chart struct {
	Step string
	// Top is the number at the plot's upper edge. It is even.
	Top  int
	Bars []Bar
}

// A Bar is the calls of one step.
type Bar struct {
	Start, End                time.Time
	Answered, Missed, Refused int
	X, Middle, Width          float64
	Pieces                    []Piece
	// Tick is the bar's label on the axis, which few have. A narrow page has only those that are Major.
	Tick  string
	Major bool
}

// A Piece is one colour of a bar.
type Piece struct {
	Class     string
	Y, Height float64
}

func (l *timeline) chart() Chart {
	const minBars, ticks = 12, 7
	if l.series == nil {
		return Chart{}
	}
	s := l.series[0]
	c, most := Chart{Step: s.name}, 0
	for at := s.start(l.first); !at.After(l.last); at = s.after(at, 1) {
		n := s.counts[at.Unix()]
		c.Bars = append(c.Bars, Bar{Start: at, End: s.after(at, 1), Answered: n[answered], Missed: n[missed], Refused: n[refused]})
		most = max(most, n[answered]+n[missed]+n[refused])
	}
	c.Top = roundUp(most)
	slots := max(len(c.Bars), minBars) // so that one bar does not fill the plot
	slot, every := 100/float64(slots), s.round
	for every*ticks < slots {
		every *= 2
	}
	firstTick := max(slices.IndexFunc(c.Bars, func(b Bar) bool {
		return s.round == 1 || b.Start.Truncate(time.Duration(every)*s.length).Equal(b.Start)
	}), 0)
	for i := range c.Bars {
		b := &c.Bars[i]
		b.X, b.Middle, b.Width = slot*(float64(i)+0.12), slot*(float64(i)+0.5), slot*0.76
		if i%every == firstTick && b.Middle < 93 {
			b.Tick, b.Major = b.Start.Format(s.layout), i/every%2 == 0
		}
		y := 100.0
		for how, n := range s.counts[b.Start.Unix()] {
			if n > 0 {
				height := max(100*float64(n)/float64(c.Top), 0.6) // one refusal among thousands still shows
				y -= height
				b.Pieces = append(b.Pieces, Piece{[endings]string{"answered", "missed", "refused"}[how], y, height})
			}
		}
	}
	return c
}

// roundUp returns a round number, at least n, whose half is whole.
func roundUp(n int) int {
	for unit := 1; ; unit *= 10 {
		for _, multiple := range []int{2, 4, 6, 8, 10, 12, 16} {
			if multiple*unit >= n {
				return multiple * unit
			}
		}
	}
}
