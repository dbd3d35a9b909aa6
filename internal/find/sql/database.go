package sql

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// A database is one SQLite connection, in memory of its own.
type database struct {
	*connection
	cleanup runtime.Cleanup
}

// A connection is apart from its database so that SQLite's callbacks, which
// point to it, do not keep the database reachable.
type connection struct {
	conn   *sqlite3.Conn
	spill  *spill
	memory int64
	tables map[string]*relation
	// calendar answers the functions of dates, once their arguments are checked.
	calendar calendar

	// These belong to the statement that is being run.
	guarded bool
	budget  *budget
	fault   error
}

var errMemory = errors.New("out of memory")

// recoverMemory turns the panic with which the library meets its limit on
// memory into an error. The connection is then unfit for use.
func recoverMemory(err *error) {
	switch cause := recover(); {
	case cause == nil:
	case strings.Contains(fmt.Sprint(cause), "out of memory"):
		*err = errMemory
	default:
		*err = errors.Join(errMemory, invalid("the query could not be run: %v", cause))
	}
}

func openDatabase(memory int64) (*database, error) {
	spill := newSpill(memory)
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), memory), "file::memory:?vfs="+spill.name)
	if err != nil {
		spill.close()
		return nil, err
	}
	c := &connection{conn: conn, spill: spill, memory: memory, tables: map[string]*relation{}}
	db := &database{connection: c}
	db.cleanup = runtime.AddCleanup(db, (*connection).free, c)
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 200)
	conn.Limit(sqlite3.LIMIT_EXPR_DEPTH, 200)
	conn.Limit(sqlite3.LIMIT_VDBE_OP, 100_000)
	_, err = conn.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	err = errors.Join(err, conn.Exec("PRAGMA temp_store = file; PRAGMA page_size = 16384"), c.addFunctions(), conn.SetAuthorizer(c.authorize))
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) close() {
	db.cleanup.Stop()
	db.free()
}

func (c *connection) free() {
	c.calendar.close()
	// A panic leaves its statement open, and an open statement would keep the memory.
	for _, statement := range slices.Collect(c.conn.Stmts()) {
		closeStatement(statement)
	}
	_ = c.conn.Close() // nothing is open now
	c.spill.close()
}

// suits reports whether the database has the query's large tables, and no more
// room than a new one would have: a query must not pass only because of another.
func (c *connection) suits(q *query) bool {
	var large []*relation
	for _, r := range c.tables {
		if r.isLarge() {
			large = append(large, r)
		}
	}
	isMissing := func(r *relation) bool { return r.isLarge() && c.tables[r.Name] == nil }
	isUnused := func(r *relation) bool { return !slices.Contains(q.relations, r) }
	return !slices.ContainsFunc(q.relations, isMissing) && !slices.ContainsFunc(large, isUnused)
}

// authorize lets a query select, recurse, read our tables and call the listed functions.
func (c *connection) authorize(action sqlite3.AuthorizerActionCode, name, detail, _, _ string) sqlite3.AuthorizerReturnCode {
	switch {
	case !c.guarded, action == sqlite3.AUTH_SELECT, action == sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	case action == sqlite3.AUTH_READ && (c.tables[name] != nil || detail == ""): // the rows of a WITH clause are counted so
		return sqlite3.AUTH_OK
	case action == sqlite3.AUTH_FUNCTION && isListed(functions, lowerASCII(detail)):
		return sqlite3.AUTH_OK
	case action == sqlite3.AUTH_FUNCTION:
		c.fail(unknownFunction(detail))
	default:
		c.fail(invalid("%s, and only over the documents' tables; %s", onlySelect, listTables))
	}
	return sqlite3.AUTH_DENY
}

// fail keeps the first fault of a statement, which says more than SQLite's own error.
func (c *connection) fail(fault error) {
	if c.fault == nil {
		c.fault = fault
	}
}

func (c *connection) create(r *relation) error {
	var columns []string
	for _, column := range r.Columns {
		affinity := table.Text
		if column.Type.IsNumber() {
			affinity = column.Type
		}
		columns = append(columns, quoteName(column.Name)+" "+string(affinity))
	}
	err := c.conn.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", quoteName(r.Name), strings.Join(columns, ", ")))
	if err == nil {
		c.tables[r.Name] = r
	}
	return err
}

// load makes a table and fills it. A failure counts as a lack of memory, so
// that a database with half a table is never used again.
func (c *connection) load(r *relation) error {
	err := errors.Join(c.conn.Exec("BEGIN"), c.create(r))
	const valuesAtOnce = 250
	batch := max(1, valuesAtOnce/len(r.Columns))
	whole := r.Rows - r.Rows%batch
	if err == nil {
		err = errors.Join(c.insert(r, 0, whole, batch), c.insert(r, whole, r.Rows, 1), c.conn.Exec("COMMIT"))
	}
	if err != nil {
		return errors.Join(errMemory, invalid("the table %s could not be loaded: %v", r.Name, err))
	}
	return nil
}

func (c *connection) insert(r *relation, from, to, batch int) error {
	if from == to {
		return nil
	}
	row := ",(?" + strings.Repeat(",?", len(r.Columns)-1) + ")"
	statement, _, err := c.conn.Prepare("INSERT INTO " + quoteName(r.Name) + " VALUES " + strings.Repeat(row, batch)[1:])
	if err != nil {
		return err
	}
	defer closeStatement(statement)
	for ; from < to && err == nil; from += batch {
		for i := 0; i < batch*len(r.Columns) && err == nil; i++ {
			switch v := r.rows.Value(from+i/len(r.Columns), i%len(r.Columns)); {
			case v.IsNumber:
				err = statement.BindFloat(i+1, v.Number)
			case v.Text != "":
				err = statement.BindText(i+1, v.Text)
			default:
				err = statement.BindNull(i + 1)
			}
		}
		if err == nil {
			err = statement.Exec()
		}
	}
	return err
}

// closeStatement drops the error or the panic, which only repeats that of the last step.
func closeStatement(statement *sqlite3.Stmt) {
	defer func() { _ = recover() }()
	_ = statement.Close()
}

// withStatement prepares a query under guard, and uses it.
func (c *connection) withStatement(sql string, use func(*sqlite3.Stmt) error) error {
	c.guarded, c.fault = true, nil
	longest := c.conn.Limit(sqlite3.LIMIT_LENGTH, MaxValueBytes)
	statement, _, err := c.conn.Prepare(sql)
	if err == nil {
		switch {
		case statement == nil || !statement.ReadOnly():
			err = invalid(onlySelect)
		case statement.BindCount() > 0:
			err = invalid("a query takes no parameters; write the values in it")
		default:
			err = use(statement)
		}
		closeStatement(statement)
	}
	c.guarded = false
	c.conn.Limit(sqlite3.LIMIT_LENGTH, longest)
	if c.fault != nil {
		return c.fault
	}
	return err
}

func (c *connection) check(sql string) error {
	return c.withStatement(sql, func(*sqlite3.Stmt) error { return nil })
}

func (c *connection) query(b *budget, request Request) (*Result, error) {
	c.budget = b
	defer c.conn.SetInterrupt(c.conn.SetInterrupt(b))
	result := &Result{Rows: [][]Value{}}
	return result, c.withStatement(request.SQL, func(statement *sqlite3.Stmt) error {
		for i := range statement.ColumnCount() {
			result.Columns = append(result.Columns, statement.ColumnName(i))
		}
		for size := 0; statement.Step(); {
			row, bytes, err := readRow(statement)
			if err != nil {
				return err
			}
			if size += bytes; len(result.Rows) == request.MaxRows || size > request.MaxBytes {
				result.Truncated = true
				break
			}
			result.Rows = append(result.Rows, row)
		}
		return statement.Err()
	})
}

// A budget counts steps, the same on every machine: the library asks its
// context for an error after each thousand, and before each row.
type budget struct {
	context.Context
	steps int64
}

// Err spends a thousand steps.
func (b *budget) Err() error {
	if !b.spend(1000) {
		return context.DeadlineExceeded
	}
	return b.Context.Err()
}

func (b *budget) spend(steps int) bool {
	b.steps -= int64(steps)
	return b.steps >= 0
}
