package image

// ObjectRoot returns the digest of the objects' ids, in their stored order.
func (img *Image) ObjectRoot() Digest { return img.commit.objectRoot }
