package journal

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
)

// MaxNoteBytes bounds the note that a writer's user may keep in the state.
const MaxNoteBytes = 3 << 10

const stateVersion = 1

// state is what one writer leaves the next, so that an append needs no
// listing and no scan. It is written after the sync and is never synced
// itself. Nothing rests on it: it counts only while the active segment ends
// exactly at tail, and is otherwise worked out again from the segments.
type state struct {
	tail  Mark
	bytes int64 // of all the journal's files
	stale bool  // set ahead of a change that leaves the tail as it is
	note  []byte
}

var stateFixedBytes = len(state{}.encode())

func (s state) encode() []byte {
	out := make([]byte, 8, 128+len(s.note))
	out[4] = stateVersion
	if s.stale {
		out[5] = 1
	}
	binary.LittleEndian.PutUint16(out[6:], uint16(len(s.note)))
	out = binary.LittleEndian.AppendUint64(out, uint64(s.bytes))
	out = append(s.tail.Append(out), s.note...)
	binary.LittleEndian.PutUint32(out, crc32.ChecksumIEEE(out[4:]))
	return out
}

// readState gives the zero state for a file that is new, damaged, or from
// another release.
func readState(file io.Reader) state {
	data := make([]byte, stateFixedBytes+MaxNoteBytes)
	n, _ := io.ReadFull(file, data)
	size := stateFixedBytes + int(binary.LittleEndian.Uint16(data[6:]))
	if n < size || data[4] != stateVersion || binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[4:size]) {
		return state{}
	}
	return state{
		stale: data[5] != 0,
		bytes: int64(binary.LittleEndian.Uint64(data[8:])),
		tail:  DecodeMark(data[16:]),
		note:  data[stateFixedBytes:size],
	}
}

// MarkBytes is the size of an encoded [Mark].
const MarkBytes = 3*8 + len(Hash{})

// Append appends the mark's binary form, for a note.
func (m Mark) Append(dst []byte) []byte {
	for _, n := range [...]uint64{m.Seq, m.Segment, uint64(m.Offset)} {
		dst = binary.LittleEndian.AppendUint64(dst, n)
	}
	return append(dst, m.Hash[:]...)
}

// DecodeMark reads the [MarkBytes] bytes that [Mark.Append] wrote.
func DecodeMark(data []byte) Mark {
	return Mark{
		Head:    Head{binary.LittleEndian.Uint64(data), Hash(data[24:MarkBytes])},
		Segment: binary.LittleEndian.Uint64(data[8:]),
		Offset:  int64(binary.LittleEndian.Uint64(data[16:])),
	}
}

// LastWritten returns the tail and the note that the last writer left, or
// zero values. It is a hint, which anyone who can write the folder can change.
func LastWritten(fsys fs.FS) (Mark, []byte) {
	defer pauseWriters(fsys)()
	s := lastState(fsys)
	return s.tail, s.note
}

func lastState(fsys fs.FS) state {
	file, err := openContent(fsys, stateName, false)
	if err != nil {
		return state{}
	}
	defer closeQuietly(file)
	return readState(file)
}
