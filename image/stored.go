package image

import "iter"

// Commit returns the commit's payload, of which [Image.CommitDigest] is the
// digest. It must not be changed.
func (img *Image) Commit() []byte { return img.commit.payload }

// StoredIDs yields the objects' ids in stored order, with any repeats, which
// is how the commit's object root covers them.
func (img *Image) StoredIDs() iter.Seq[Digest] {
	return func(yield func(Digest) bool) {
		r := newRecordReader(img.objects.payload, objectFields)
		for range r.Array() {
			if r.next() != nil || !yield(r.digest("id")) { // Open has checked every record
				return
			}
		}
	}
}
