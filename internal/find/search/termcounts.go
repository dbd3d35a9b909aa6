package search

// termCounts sums tf by term for one chunk, in a table that stays in the
// nearest cache, as an array over the whole vocabulary would not.
type termCounts struct {
	entries []termCount
	slots   []uint32 // open addressing: an index in entries, plus one
}

// countSlots is the usual size of the table.
const countSlots = 1 << 11

type termCount struct {
	id       termID
	tf, slot uint32
}

// goldenRatio spreads an integer over the high bits of its product.
const goldenRatio = 0x9E3779B97F4A7C15

func (c *termCounts) add(id termID, tf uint32) {
	mask := uint32(len(c.slots) - 1)
	slot := uint32(uint64(id)*goldenRatio>>32) & mask
	for ; c.slots[slot] != 0; slot = (slot + 1) & mask {
		if entry := &c.entries[c.slots[slot]-1]; entry.id == id {
			entry.tf += tf
			return
		}
	}
	c.entries = append(c.entries, termCount{id, tf, slot})
	c.slots[slot] = uint32(len(c.entries))
	if 2*len(c.entries) > len(c.slots) {
		c.grow()
	}
}

func (c *termCounts) grow() {
	entries := c.entries
	c.entries, c.slots = c.entries[:0], append(c.slots, c.slots...)
	clear(c.slots)
	for _, entry := range entries { // each goes back to its own place
		c.add(entry.id, entry.tf)
	}
}

func (c *termCounts) reset() {
	for _, entry := range c.entries {
		c.slots[entry.slot] = 0
	}
	// One huge chunk must not leave a huge table for the rest.
	c.entries, c.slots = c.entries[:0], c.slots[:countSlots]
}
