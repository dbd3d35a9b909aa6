package picture

import (
	"image"
	"math/bits"
)

// cellBits of each channel decide the cell that a colour is counted in.
const cellBits = 5

// A cell holds the pixels of nearly one colour.
type cell struct {
	count int64
	sum   [3]int64
}

func (c cell) mean(channel int) int64 { return (c.sum[channel] + c.count/2) / c.count }

func (c *cell) add(other cell) {
	c.count += other.count
	for channel := range c.sum {
		c.sum[channel] += other.sum[channel]
	}
}

// A histogram counts a bitmap's colours.
type histogram struct {
	cells []cell
	used  []int // the cells that are not empty, in rising order
}

func cellOf(pixel []byte) int {
	const drop = 8 - cellBits
	return int(pixel[0]>>drop)<<(2*cellBits) | int(pixel[1]>>drop)<<cellBits | int(pixel[2]>>drop)
}

func countColours(bitmap *image.RGBA) histogram {
	h := histogram{cells: make([]cell, 1<<(3*cellBits))}
	for i := 0; i < len(bitmap.Pix); i += 4 {
		pixel := bitmap.Pix[i:][:3]
		h.cells[cellOf(pixel)].add(cell{1, [3]int64{int64(pixel[0]), int64(pixel[1]), int64(pixel[2])}})
	}
	for i, c := range h.cells {
		if c.count > 0 {
			h.used = append(h.used, i)
		}
	}
	return h
}

// paletteSizes returns the numbers of colours worth trying, the best first.
func (h histogram) paletteSizes() []int {
	for _, i := range h.used {
		if c := h.cells[i]; c.sum[0] != c.sum[1] || c.sum[1] != c.sum[2] {
			return []int{64, 16}
		}
	}
	return []int{16, 4}
}

// A group is the cells that get one colour of the palette.
type group struct {
	cells   []int
	total   cell
	channel int   // in which its colours differ most
	middle  int64 // of that channel's range
	urgency int64 // of splitting it; 0 if it cannot be
}

func (h histogram) group(cells []int) group {
	g := group{cells: cells}
	low, high := [3]int64{255, 255, 255}, [3]int64{}
	for _, i := range cells {
		g.total.add(h.cells[i])
		for channel := range low {
			value := h.cells[i].mean(channel)
			low[channel], high[channel] = min(low[channel], value), max(high[channel], value)
		}
	}
	for channel := range low {
		// The count weighs little, or a chart's thin lines would lose their colours to the paper.
		urgency := (high[channel] - low[channel]) * int64(bits.Len64(uint64(g.total.count)))
		if urgency > g.urgency {
			g.channel, g.middle, g.urgency = channel, (low[channel]+high[channel])/2, urgency
		}
	}
	return g
}

// split halves the most varied group, until there are enough.
func (h histogram) split(most int) []group {
	groups := []group{h.group(h.used)}
	for len(groups) < most {
		worst := 0
		for i, g := range groups {
			if g.urgency > groups[worst].urgency {
				worst = i
			}
		}
		g := groups[worst]
		if g.urgency == 0 {
			break
		}
		var below, above []int
		for _, i := range g.cells {
			if h.cells[i].mean(g.channel) <= g.middle {
				below = append(below, i)
			} else {
				above = append(above, i)
			}
		}
		groups[worst] = h.group(below)
		groups = append(groups, h.group(above))
	}
	return groups
}

// A paletted is a bitmap whose pixels are places in a list of colours.
type paletted struct {
	size    image.Point
	palette []byte // red, green and blue of each colour
	pixels  []byte
}

// reduce does not dither, which would blur print and compress badly.
func (h histogram) reduce(bitmap *image.RGBA, most int) paletted {
	p := paletted{size: bitmap.Rect.Size(), pixels: make([]byte, len(bitmap.Pix)/4)}
	places := make([]byte, len(h.cells))
	for place, g := range h.split(most) {
		p.palette = append(p.palette, byte(g.total.mean(0)), byte(g.total.mean(1)), byte(g.total.mean(2)))
		for _, i := range g.cells {
			places[i] = byte(place)
		}
	}
	for i := range p.pixels {
		p.pixels[i] = places[cellOf(bitmap.Pix[4*i:])]
	}
	return p
}
