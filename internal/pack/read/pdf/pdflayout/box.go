package pdflayout

// Width is the horizontal extent.
func (b Box) Width() int { return b.Right - b.Left }

// Height is the vertical extent.
func (b Box) Height() int { return b.Bottom - b.Top }

func (b Box) centreX() int { return (b.Left + b.Right) / 2 }
func (b Box) centreY() int { return (b.Top + b.Bottom) / 2 }

// Union returns the smallest box that holds both.
func (b Box) Union(o Box) Box {
	return Box{min(b.Left, o.Left), min(b.Top, o.Top), max(b.Right, o.Right), max(b.Bottom, o.Bottom)}
}

// gapX is the horizontal distance to o. It is negative if the two overlap.
func (b Box) gapX(o Box) int { return max(b.Left, o.Left) - min(b.Right, o.Right) }

// gapY is the vertical distance to o. It is negative if the two overlap.
func (b Box) gapY(o Box) int { return max(b.Top, o.Top) - min(b.Bottom, o.Bottom) }

// Holds reports whether the centre of o is inside b.
func (b Box) Holds(o Box) bool {
	isBetweenSides := b.Left < o.centreX() && o.centreX() < b.Right
	return isBetweenSides && b.Top < o.centreY() && o.centreY() < b.Bottom
}

// Touches reports whether o is no further than slack from b.
func (b Box) Touches(o Box, slack int) bool { return b.gapX(o) <= slack && b.gapY(o) <= slack }

// levelWith reports whether o is on the same line, if only as a superscript.
func (b Box) levelWith(o Box) bool { return -b.gapY(o)*2 >= min(b.Height(), o.Height()) }

// turned returns b as a reader sees it who holds text of that turn upright.
func (b Box) turned(turn Turn) Box {
	for range turn % Slanted {
		b = Box{Left: -b.Bottom, Top: b.Left, Right: -b.Top, Bottom: b.Right}
	}
	return b
}

// from returns the turn that takes a reader who holds text of turn o upright to t.
func (t Turn) from(o Turn) Turn {
	if t == Slanted {
		return t
	}
	return (t + Slanted - o) % Slanted
}

// back returns the turn that undoes t.
func (t Turn) back() Turn { return Turn(0).from(t) }

func allTurned(boxes []Box, turn Turn) []Box {
	turned := make([]Box, len(boxes))
	for i, b := range boxes {
		turned[i] = b.turned(turn)
	}
	return turned
}

func abs(n int) int { return max(n, -n) }

// sameSize allows for programs that scale each line a little.
func sameSize(a, b int) bool { return abs(a-b)*14 <= max(a, b) }
