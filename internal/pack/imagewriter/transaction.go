package imagewriter

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// A transaction puts every object, with one event each. It keeps ids alone and
// encodes each record twice, for its id and for the image, to hold no second
// copy of the content.
type transaction struct {
	actor                   string
	id                      digest
	input                   []Object
	objects                 []record // source is a position in input
	events                  []record // source is a position in objects
	objectsSize, eventsSize int64    // of the two segments' payloads
}

func newTransaction(actor string, input []Object) (*transaction, error) {
	tx := &transaction{actor: actor, input: input, objects: make([]record, len(input))}
	var scratch encoder
	sizes := make([]int, len(input))
	for i, o := range input {
		if meta, err := cbor.Parse(o.Meta); o.Meta != nil && (err != nil || !meta.IsMap()) {
			return nil, fmt.Errorf("the metadata of object %d is not a map of distinct keys and valid text", i+1)
		}
		scratch = o.encode(scratch[:0], nil)
		tx.objects[i], sizes[i] = record{scratch.root("object"), i}, len(scratch)
	}
	tx.objects = sortRecords(tx.objects)
	tx.id = encoder{}.fields(3).text("actor").text(actor).text("objects").ids(tx.objects).text("parents").list(0).root("transaction")

	idFieldSize := len(encoder{}.text("id").digest(digest{}))
	tx.objectsSize = int64(cbor.HeadSize(len(tx.objects)))
	tx.eventsSize = tx.objectsSize
	tx.events = make([]record, len(tx.objects))
	for i, o := range tx.objects {
		scratch = tx.encodeEvent(scratch[:0], i, nil)
		tx.events[i] = record{scratch.root("event"), i}
		tx.objectsSize += int64(sizes[o.source] + idFieldSize)
		tx.eventsSize += int64(len(scratch) + idFieldSize)
	}
	tx.events = sortRecords(tx.events)
	return tx, nil
}

// encode appends the object's record. Without an id, that is what the id covers.
func (o Object) encode(e encoder, id *digest) encoder {
	e = cbor.AppendBytes(e.fields(3+count(id)).text("bytes"), o.Bytes)
	e = e.optionalID(id).text("kind").text(o.Kind).text("meta")
	if o.Meta == nil {
		return e.fields(0)
	}
	return append(e, o.Meta...)
}

// encodeEvent is like Object.encode, for the event that puts object i.
func (tx *transaction) encodeEvent(e encoder, i int, id *digest) encoder {
	object := tx.objects[i]
	kind := tx.input[object.source].Kind
	if kind == "chunk" {
		kind = "document"
	}
	e = e.fields(9 + count(id)).text("actor").text(tx.actor).text("actorCounter").number(i + 1)
	e = e.optionalID(id).text("kind").text(kind + ".put").text("parents")
	if i == 0 {
		e = e.list(0)
	} else {
		e = e.list(1).digest(tx.id)
	}
	return e.text("payload").digest(object.id).
		text("provenance").fields(1).text("objectId").digest(object.id).
		text("target").digest(object.id).
		text("transactionId").digest(tx.id).
		text("version").number(1)
}

func count(id *digest) int {
	if id == nil {
		return 0
	}
	return 1
}

func (e encoder) optionalID(id *digest) encoder {
	if id == nil {
		return e
	}
	return e.text("id").digest(*id)
}

func (tx *transaction) appendObjects(dst []byte) []byte {
	e := encoder(dst).list(len(tx.objects))
	for _, o := range tx.objects {
		e = tx.input[o.source].encode(e, &o.id)
	}
	return e
}

func (tx *transaction) appendEvents(dst []byte) []byte {
	e := encoder(dst).list(len(tx.events))
	for _, event := range tx.events {
		e = tx.encodeEvent(e, event.source, &event.id)
	}
	return e
}

type commit struct {
	actor                             string
	objectRoot, eventRoot, policyRoot digest
	transactionRoot, lexicalView      digest
	objectSegment, eventSegment       digest
}

// commit returns the transaction's commit, less its segment digests.
func (tx *transaction) commit(policyRoot digest) commit {
	objectIDs, eventIDs := encoder{}.ids(tx.objects), encoder{}.ids(tx.events)
	return commit{
		actor:      tx.actor,
		objectRoot: objectIDs.root("object-root"),
		eventRoot:  eventIDs.root("event-root"),
		policyRoot: policyRoot,
		transactionRoot: hashing.Sum("transaction-root", encoder{}.fields(3).text("eventIds"), eventIDs,
			encoder{}.text("objectIds"), objectIDs, encoder{}.text("transactionId").digest(tx.id)),
		lexicalView: hashing.Sum("view", encoder{}.fields(2).text("kind").text("lexical").text("objectIds"), objectIDs),
	}
}

func (c commit) encode() []byte {
	runtimeContract := encoder{}.fields(2).text("codec").text("cbor-v1").text("format").number(5).root("runtime")
	schemaRoot := encoder{}.fields(1).text("version").number(1).root("schema")
	return encoder{}.fields(13).
		text("actor").text(c.actor).
		text("eventRoot").digest(c.eventRoot).
		text("eventSegmentDigest").digest(c.eventSegment).
		text("objectRoot").digest(c.objectRoot).
		text("objectSegmentDigest").digest(c.objectSegment).
		text("parents").list(0).
		text("policyRoot").digest(c.policyRoot).
		text("runtimeContract").digest(runtimeContract).
		text("schemaRoot").digest(schemaRoot).
		text("sequence").number(1).
		text("transactionRoot").digest(c.transactionRoot).
		text("version").number(1).
		text("views").fields(1).text("lexical").digest(c.lexicalView)
}
