package report

import "time"

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") + " UTC" }
