package table

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// A Catalog finds the tables of a set of documents. It opens a document only
// when asked about it, and remembers where its tables are, never their rows.
// It is safe for concurrent use.
type Catalog struct {
	paths []string
	open  func(path string) Document

	naming sync.Once
	owners map[string]string // from a document's name to its path
	names  map[string]string // the reverse

	mu     sync.Mutex
	tables map[string][]*Table
}

// NewCatalog does no work. Open must give the same document for a path each time.
func NewCatalog(paths []string, open func(path string) Document) *Catalog {
	return &Catalog{paths: paths, open: open, tables: map[string][]*Table{}}
}

// Paths returns the paths that the catalog was made with.
func (c *Catalog) Paths() []string { return c.paths }

func (c *Catalog) nameDocuments() {
	c.naming.Do(func() {
		c.owners = nameDocuments(c.paths)
		c.names = make(map[string]string, len(c.owners))
		for name, path := range c.owners {
			c.names[path] = name
		}
	})
}

// In returns the tables of one of the catalog's documents, in order. Callers must not change them.
func (c *Catalog) In(path string) []*Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	tables, known := c.tables[path]
	if known {
		return tables
	}
	d := c.open(path)
	if tables = findTables(path, &d); len(tables) > 0 {
		c.nameDocuments()
		nameTables(c.owners, c.names[path], tables)
		findKin(&d, tables)
	}
	c.tables[path] = tables
	return tables
}

// At returns the first table that overlaps a range of a document's text, or nil.
func (c *Catalog) At(path string, start, end int) *Table {
	tables := c.In(path)
	i, _ := slices.BinarySearchFunc(tables, start+1, func(t *Table, offset int) int { return cmp.Compare(t.End, offset) })
	if i == len(tables) || tables[i].Start >= end {
		return nil
	}
	return tables[i]
}

// Find returns the table of that name, or nil. It opens at most one document.
func (c *Catalog) Find(name string) *Table {
	c.nameDocuments()
	if path := ownerOf(c.owners, name); path != "" {
		for _, t := range c.In(path) {
			if t.Name == name {
				return t
			}
		}
	}
	return nil
}

// Similar returns the few tables that a wrong name may mean, the likeliest first.
func (c *Catalog) Similar(name string) []*Table {
	const mostOpened, most = 200, 6
	c.nameDocuments()
	wanted := slug(name)
	paths := nearest(c.paths, func(path string) int { return distance(wanted, c.names[path]) })
	var tables []*Table
	for _, path := range paths[:min(len(paths), mostOpened)] {
		tables = append(tables, c.In(path)...)
	}
	tables = nearest(tables, func(t *Table) int { return distance(wanted, t.Name) })
	return tables[:min(len(tables), most)]
}

// distance puts a name that holds the other, or is held in it, before any that must be respelt.
func distance(wanted, known string) int {
	const respelt = 1000
	if strings.Contains("_"+known+"_", "_"+wanted+"_") || strings.Contains("_"+wanted+"_", "_"+known+"_") {
		return max(len(known)-len(wanted), len(wanted)-len(known))
	}
	return respelt + text.Distance(wanted, known)
}

func nearest[T comparable](all []T, distance func(T) int) []T {
	distances := make(map[T]int, len(all))
	for _, one := range all {
		distances[one] = distance(one)
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(distances[a], distances[b]) })
}

// Reader opens a document, so that its tables can be loaded.
func (c *Catalog) Reader(path string) *Reader {
	r := &Reader{doc: c.open(path), tables: c.In(path)}
	r.usedMarks, r.languageMark = sync.OnceValue(r.findUsedMarks), sync.OnceValue(r.findLanguageMark)
	return r
}
