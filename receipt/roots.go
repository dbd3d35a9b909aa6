package receipt

import (
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// The maps below are written with their keys ascending, as the CBOR requires.

const (
	digestTextBytes = len("sha256-") + 2*len(image.Digest{})
	digestCBORBytes = 2 + digestTextBytes
)

func planRoot(plan cbor.Value) image.Digest { return hashing.Sum("query-plan", plan) }

func (q *QueryResult) root(plan cbor.Value) image.Digest {
	out := make([]byte, 0, (len(q.Hits)+3)*digestCBORBytes)
	if plan.Get("joins").Len() == 0 {
		out = cbor.AppendMap(out, 3)
	} else {
		out = cbor.AppendText(cbor.AppendMap(out, 4), "joinedObjectIds")
		out = cbor.AppendArray(out, len(q.Hits))
		for _, hit := range q.Hits {
			out = cbor.AppendArray(out, len(hit.JoinedObjectIDs))
			for _, id := range hit.JoinedObjectIDs {
				out = appendDigest(out, id)
			}
		}
	}
	out = appendIDs(cbor.AppendText(out, "objectIds"), q.Hits)
	out = appendDigest(cbor.AppendText(out, "planRoot"), q.PlanRoot)
	out = appendDigest(cbor.AppendText(out, "stateRoot"), q.StateRoot)
	return hashing.Sum("query-result", out)
}

func (a *Authorization) root() image.Digest {
	out := cbor.AppendMap(make([]byte, 0, (len(a.AllowedHits)+len(a.DeniedHits)+6)*digestCBORBytes), 8)
	out = cbor.AppendText(cbor.AppendText(out, "action"), string(a.Action))
	out = appendIDs(cbor.AppendText(out, "allowedObjectIds"), a.AllowedHits)
	out = cbor.AppendText(cbor.AppendText(out, "decision"), a.Decision)
	out = appendIDs(cbor.AppendText(out, "deniedObjectIds"), a.DeniedHits)
	out = appendDigest(cbor.AppendText(out, "planRoot"), a.PlanRoot)
	out = appendDigest(cbor.AppendText(out, "policyRoot"), a.PolicyRoot)
	out = cbor.AppendText(cbor.AppendText(out, "principal"), a.Principal)
	out = appendDigest(cbor.AppendText(out, "stateRoot"), a.StateRoot)
	return hashing.Sum("authorization", out)
}

// recordDigest hashes a receipt's map without its recordDigest key, which it must have.
func recordDigest(record cbor.Value) image.Digest {
	hasher := hashing.New("openclaw-query-receipt")
	head := cbor.AppendMap(make([]byte, 0, 32), max(record.Len()-1, 0))
	hasher.Add(head)
	for key, value := range record.Pairs() {
		if string(key) != "recordDigest" {
			head = cbor.AppendText(head[:0], key)
			hasher.Add(head)
			hasher.Add(value)
		}
	}
	return hasher.Finish()
}

func appendIDs(dst []byte, hits []Hit) []byte {
	dst = cbor.AppendArray(dst, len(hits))
	for _, hit := range hits {
		dst = appendDigest(dst, hit.ObjectID)
	}
	return dst
}

func appendDigest(dst []byte, digest image.Digest) []byte {
	dst, _ = digest.AppendText(cbor.AppendTextHead(dst, digestTextBytes)) // never fails
	return dst
}
