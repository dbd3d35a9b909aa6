//go:build !linux

package heap

// Fill says that data is about to be written whole, which only Linux makes use of.
func Fill([]byte) (done func()) { return func() {} }
