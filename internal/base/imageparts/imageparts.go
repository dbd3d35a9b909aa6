// Package imageparts has the argument of image.Assemble. As no other module can
// import it, that function is no part of the public API.
package imageparts

// Parts are an image as a history keeps it.
type Parts struct {
	// Commit is the commit's payload.
	Commit []byte
	// Objects are in stored order.
	Objects []Object
}

// An Object is an id with the CBOR map {bytes, kind, meta}, which is nil if that is not at hand.
type Object struct {
	ID      [32]byte
	Content []byte
}
