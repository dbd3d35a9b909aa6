package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/policy"
)

const (
	chunkBytes = 1024
	allowAll   = `{"version": 1, "default": "allow"}`
)

// A corpus is the Go toolchain's source, as chunks and as an image of them.
type corpus struct {
	chunks    [][]byte
	textBytes int
	file      []byte
	img       *image.Image
}

// loadCorpus cuts every .go file at the first line end past each chunkBytes.
func loadCorpus() (*corpus, error) {
	root, err := goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var c corpus
	source := os.DirFS(filepath.Join(root, "src"))
	err = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		c.add(bytes.ToValidUTF8(text, []byte("\uFFFD")))
		return err
	})
	if err != nil {
		return nil, err
	}
	return &c, c.pack()
}

func (c *corpus) add(text []byte) {
	c.textBytes += len(text)
	for len(text) > 0 {
		end := len(text)
		if past := bytes.IndexByte(text[min(end, chunkBytes-1):], '\n'); past >= 0 {
			end = chunkBytes + past
		}
		c.chunks = append(c.chunks, text[:end])
		text = text[end:]
	}
}

func (c *corpus) pack() error {
	rules, err := policy.Parse([]byte(allowAll))
	if err != nil {
		return err
	}
	objects := make([]imagewriter.Object, len(c.chunks))
	for n, text := range c.chunks {
		// The number keeps equal chunks from becoming one object.
		objects[n] = imagewriter.Object{Kind: document.ChunkKind, Bytes: text, Meta: imagewriter.NewMeta(imagewriter.Int("n", int64(n)))}
	}
	if c.file, err = imagewriter.Build("bench", rules.Root(), objects); err != nil {
		return err
	}
	c.img, err = image.Open(c.file, image.MaxBytes)
	return err
}

// fillers are left out of the queries, so that stop lists give neither engine an edge.
var fillers = strings.Fields("a an and are as at be by for from if in is it not of on or that the this to we with")

// queries returns runs of two to six words from the corpus's comments.
func (c *corpus) queries(count int, seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	queries := make([]string, 0, count)
	for len(queries) < count {
		var comments []string
		for line := range strings.Lines(string(c.chunks[random.IntN(len(c.chunks))])) {
			if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
				comments = append(comments, strings.ToLower(comment))
			}
		}
		if len(comments) == 0 {
			continue
		}
		words := slices.DeleteFunc(strings.Fields(comments[random.IntN(len(comments))]), func(word string) bool {
			return slices.Contains(fillers, word) || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		})
		if len(words) >= 6 {
			queries = append(queries, strings.Join(words[:2+len(queries)%5], " "))
		}
	}
	return queries
}

// inThreeForms gives each query plain, then with the next three as its alternatives,
// and then with two letters of its longest word swapped.
func inThreeForms(queries []string) (questions []question) {
	for i, query := range queries {
		words := strings.Fields(query)
		longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
		letters := []rune(longest)
		slices.Reverse(letters[max(len(letters)/2-1, 0) : len(letters)/2+1])
		words[slices.Index(words, longest)] = string(letters)
		others := slices.Concat(queries[i+1:], queries, queries, queries)[:3]
		questions = append(questions, question{query, nil}, question{query, others}, question{strings.Join(words, " "), nil})
	}
	return questions
}

// goCommand runs the go tool and returns what it printed.
func goCommand(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}
