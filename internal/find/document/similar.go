package document

import (
	"math/bits"
	"path"
	"slices"
	"strings"
)

// shortlisted is how many paths [Catalog.Similar] takes by each of its measures.
const shortlisted = 32

// A sketch has a bit for each run of three bytes in a text. Texts that are a
// few edits apart differ in few bits, and counting those takes nanoseconds.
type sketch [4]uint64

func sketchOf(text string) (s sketch) {
	var run uint32
	for _, b := range []byte(strings.ToLower(text) + "\x00") {
		run = run<<8&0xFFFFFF | uint32(b)
		bit := run * 0x9E3779B1 >> 24
		s[bit/64] |= 1 << (bit % 64)
	}
	return s
}

func (s *sketch) distance(t *sketch) int {
	return bits.OnesCount64(s[0]^t[0]) + bits.OnesCount64(s[1]^t[1]) + bits.OnesCount64(s[2]^t[2]) + bits.OnesCount64(s[3]^t[3])
}

type pathIndex struct {
	known         []string
	wholes, stems []sketch
}

func (c *Catalog) indexPaths() *pathIndex {
	x := &pathIndex{known: c.PathsAndFolders()}
	x.wholes, x.stems = make([]sketch, len(x.known)), make([]sketch, len(x.known))
	for i, known := range x.known {
		x.wholes[i], x.stems[i] = sketchOf(strings.TrimSuffix(known, "/")), sketchOf(Stem(known))
	}
	return x
}

// Similar returns, in order, the few paths and folders that are worth comparing
// with a wrong one: those much like it as a whole, and those with much its name.
func (c *Catalog) Similar(wanted string) []string {
	x := c.similar()
	wanted = strings.Trim(wanted, "/")
	chosen := slices.Concat(closest(x.wholes, sketchOf(wanted)), closest(x.stems, sketchOf(Stem(wanted))))
	for i, _ := slices.BinarySearch(x.known, wanted+"/"); i < len(x.known) && strings.HasPrefix(x.known[i], wanted+"/") && len(chosen) < 3*shortlisted; i++ {
		chosen = append(chosen, i)
	}
	slices.Sort(chosen)
	var similar []string
	for _, i := range slices.Compact(chosen) {
		similar = append(similar, x.known[i])
	}
	return similar
}

// closest returns the positions of the sketches nearest to wanted. Of equals, the first win.
func closest(sketches []sketch, wanted sketch) []int {
	var best, distances []int // ascending by distance
	for i := range sketches {
		distance := wanted.distance(&sketches[i])
		if len(best) == shortlisted && distance >= distances[shortlisted-1] {
			continue
		}
		at, _ := slices.BinarySearch(distances, distance+1)
		kept := min(len(best)+1, shortlisted)
		best, distances = slices.Insert(best, at, i)[:kept], slices.Insert(distances, at, distance)[:kept]
	}
	return best
}

// Stem returns a path's last name without its extension.
func Stem(name string) string {
	name = path.Base(name)
	return strings.TrimSuffix(name, path.Ext(name))
}
