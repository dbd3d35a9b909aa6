package imagefile

import (
	"io/fs"
	"os"
	"time"
)

// clockTick is more than the step of the clock that file systems take their
// times from. A second write within one step can leave the times as they were.
const clockTick = 20 * time.Millisecond

// A Stamp is a file's identity, size and times. The zero Stamp matches no file.
type Stamp struct{ info fs.FileInfo }

// newStamp returns the zero Stamp for a file that was written just now.
func newStamp(info fs.FileInfo) Stamp {
	if time.Since(changeTime(info)).Abs() < clockTick {
		return Stamp{}
	}
	return Stamp{info}
}

// Matches reports whether path still is the file that was stamped, untouched.
func (s Stamp) Matches(path string) bool {
	if s.info == nil {
		return false
	}
	now, err := os.Stat(path)
	return err == nil && os.SameFile(s.info, now) && now.Size() == s.info.Size() &&
		now.ModTime().Equal(s.info.ModTime()) && changeTime(now).Equal(changeTime(s.info))
}
