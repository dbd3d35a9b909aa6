//go:build !linux && !darwin

package imagefile

import (
	"io/fs"
	"time"
)

// changeTime falls back on the modification time where Go reports no ctime.
func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }
