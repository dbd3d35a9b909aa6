// Package sql answers one read-only SQLite SELECT over the tables of a set of documents.
//
// A query sees no file, clock or random number, and loads only the tables that
// it names, so the same query of the same documents gives the same rows in the
// same order. It is bounded in steps and memory. Sums are exact in decimal, and
// what SQLite would answer wrongly without a word, such as a sum of text, is an error.
package sql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/find/links"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// The limits of one query.
const (
	MaxQueryBytes = 16 << 10
	MaxTables     = 64
	// MaxValueBytes bounds a value, and a row that is sorted or grouped.
	MaxValueBytes = 128 << 10

	// A query has baseSteps of SQLite's steps, and more for each row that it loads. Grouping takes about 17 a row.
	baseSteps, stepsPerRow = 20_000_000, 300
	// It has baseMemory bytes, and more for each byte of its tables, up to maxMemory.
	baseMemory, memoryPerByte, maxMemory = 64 << 20, 6, 1 << 30
	// One step can copy a whole value, so steps alone bound time loosely. The
	// clock only ever ends a query: it changes no answer.
	baseTime, timePerRow = 10 * time.Second, 50 * time.Microsecond
)

// A Library is what an engine knows of the documents. Each function is called
// only when a query names its table, and must give the same each time.
type Library struct {
	Tables    *table.Catalog
	Documents func() []Document
	Links     func() []links.Link
}

// A Document is a row of the table documents. An empty text is NULL there.
type Document struct {
	Path, Title, Date, Format string
	Bytes                     int
	// Unread says what of the file could not be read.
	Unread string
}

// A Request is one query.
type Request struct {
	SQL string
	// Allow checks the policy. It is called first, and its error is returned as it is.
	Allow func() error
	// MaxRows and MaxBytes bound the rows that are returned, the latter as JSON.
	MaxRows, MaxBytes int
}

// A Result is the answer to a query.
type Result struct {
	Columns   []string
	Rows      [][]Value
	Sources   []Source
	Notes     []string
	Truncated bool
}

// A Source is a table that was read. All of it counts as read, since a filter
// or a count tells of rows that are not returned.
type Source struct {
	Name string
	// Table is nil for tables, columns, documents and links.
	Table *table.Table
	// Digest changes with any change to Table, a row added at its end included.
	Digest [sha256.Size]byte
}

// An Error says why a query is invalid. Its message may quote names and values,
// so it is to be recorded like an answer.
type Error struct {
	Message string
	// Sources are the tables that the message may tell of.
	Sources []Source
}

func (e *Error) Error() string { return e.Message }

func invalid(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }

// An Engine answers queries, one at a time. It is safe for concurrent use.
type Engine struct {
	library Library

	mu    sync.Mutex
	known map[string]*relation
	// warm is the last database that held a large table.
	warm *database
	// recent is the last large table that was read only to be described. It is the likeliest to be asked for next.
	recent *relation
}

// New does no work.
func New(library Library) *Engine { return &Engine{library: library, known: map[string]*relation{}} }

// Close frees what the engine holds, which is also freed once it is unreachable. It can still be used.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.dropWarm()
	e.keepRecent(nil)
}

// Query answers a request. The error is that of Allow, that of ctx, or an *Error.
func (e *Engine) Query(ctx context.Context, request Request) (*Result, error) {
	if err := request.Allow(); err != nil {
		return nil, err
	}
	q, err := newQuery(request)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	result, err := e.answer(ctx, q)
	for _, r := range q.relations {
		if r != e.recent {
			r.rows = nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		fault := q.explain(err)
		fault.Sources = append(q.sources(), fault.Sources...)
		return nil, fault
	}
	return result, nil
}

func (e *Engine) answer(ctx context.Context, q *query) (*Result, error) {
	if err := e.plan(ctx, q); err != nil {
		return nil, err
	}
	if err := q.checkUses(); err != nil {
		return nil, err
	}
	if e.warm != nil && e.warm.suits(q) {
		result, err := e.run(ctx, e.warm, q)
		if !errors.Is(err, errMemory) {
			return result, err
		}
		// What earlier queries left in memory must not decide this one's fate.
		e.dropWarm()
	}
	isLarge := slices.ContainsFunc(q.relations, (*relation).isLarge)
	if isLarge {
		e.dropWarm()
	}
	db, err := openDatabase(q.memory())
	if err != nil {
		return nil, err
	}
	result, err := e.run(ctx, db, q)
	if isLarge && !errors.Is(err, errMemory) {
		e.warm = db
	} else {
		db.close()
	}
	return result, err
}

func (e *Engine) dropWarm() {
	if e.warm != nil {
		e.warm.close()
		e.warm = nil
	}
}

// plan finds the tables that a query names, by giving an empty database each
// one that SQLite misses. The authorizer would not do: it is not told of a
// table that only a USING clause reads.
func (e *Engine) plan(ctx context.Context, q *query) (err error) {
	db, err := openDatabase(baseMemory)
	if err != nil {
		return err
	}
	defer db.close()
	defer recoverMemory(&err)
	for ctx.Err() == nil {
		err := db.check(q.SQL)
		name, isMissing := missingTable(err)
		if !isMissing {
			return err
		}
		r, err := e.find(ctx, name)
		switch {
		case err != nil:
			return err
		case slices.Contains(q.relations, r):
			return invalid("name the table %s without a schema", name)
		case len(q.relations) == MaxTables:
			return invalid("a query can name at most %d tables", MaxTables)
		}
		q.relations = append(q.relations, r)
		if err := db.create(r); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (e *Engine) run(ctx context.Context, db *database, q *query) (result *Result, err error) {
	defer recoverMemory(&err)
	rows := 0
	for _, r := range q.relations {
		if rows += r.Rows; db.tables[r.Name] != nil {
			continue
		}
		if err := e.read(ctx, r); err != nil {
			return nil, err
		}
		if err := db.load(r); err != nil {
			return nil, err
		}
		if r == e.recent {
			e.recent = nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, baseTime+time.Duration(rows)*timePerRow)
	defer cancel()
	if result, err = db.query(&budget{Context: ctx, steps: baseSteps + int64(rows)*stepsPerRow}, q.Request); err != nil {
		return nil, err
	}
	result.Sources, result.Notes = q.sources(), q.notes()
	return result, nil
}
