package quote

// Squeeze returns source without white space, but for one space wherever
// that parts two words.
func Squeeze(source []byte) []byte { return squeezed(source) }

// InWord reports whether an offset of text lies between two characters of one word.
func InWord(text []byte, at int) bool { return within(text, at, spaced) }
