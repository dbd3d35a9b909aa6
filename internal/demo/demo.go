// Package demo takes a new user through the product in one command. Nothing in
// it is staged: it starts the real server, and reports what a client got back.
package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/config/setup"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/receipt"
)

const (
	mountID  = "handbook"
	question = "can I carry over unused annual leave?"
	everyday = "I'm having a baby"
	truth    = "up to 5 unused days"
	forgery  = "up to 9 unused days"
	total    = "SELECT Team, sum(Amount) FROM spending GROUP BY 1 ORDER BY 2 DESC"

	timeout = time.Minute
)

// alternatives are what a model would add to the everyday question.
var alternatives = []string{"parental leave", "new parent birth adoption"}

// A Tour is what the demo did and saw.
type Tour struct {
	Dir    string   `json:"dir"`
	Config string   `json:"config"`
	Tools  []string `json:"tools"`

	Query string `json:"query"`
	Hits  []Hit  `json:"hits"`
	// Read is the text of the first hit, from knolo_get.
	Read string `json:"read"`

	// Everyday is a question in other words than the documents use. It is asked
	// alone, and then with its Alternatives.
	Everyday     string   `json:"everyday"`
	Alternatives []string `json:"alternatives"`
	HitsAlone    []Hit    `json:"hitsAlone"`
	HitsTogether []Hit    `json:"hitsTogether"`

	// Total is what knolo_sql answered to SQL.
	SQL   string `json:"sql"`
	Total Total  `json:"total"`

	// Receipt is that of the first search, read back from ReceiptPath and checked.
	Receipt     *receipt.Receipt `json:"receipt"`
	ReceiptPath string           `json:"receiptPath"`

	// Refusal is what the server said of an image with Truth changed to Forgery.
	Truth   string `json:"truth"`
	Forgery string `json:"forgery"`
	Refusal string `json:"refusal"`

	Proof Proof `json:"proof"`

	// Server is a path of the program that outlasts this run.
	Server   string `json:"server"`
	Register string `json:"register"`
}

// A Hit is the part of a search hit that the demo uses.
type Hit struct {
	Path      string `json:"path"`
	Locator   string `json:"locator"`
	Heading   string `json:"heading"`
	ObjectID  string `json:"objectId"`
	StateRoot string `json:"stateRoot"`
	ReceiptID string `json:"receiptId"`
}

// A Total is the part of a reply of knolo_sql that the demo uses. Each value is as JSON.
type Total struct {
	Rows  [][]json.RawMessage `json:"rows"`
	Notes []string            `json:"notes"`
}

// Run unpacks the sample into dir, or into the user's cache if dir is empty,
// and serves it with the knolo-mcp program at the path server.
func Run(ctx context.Context, server, dir string) (*Tour, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	t := &Tour{Query: question, Everyday: everyday, Alternatives: alternatives, SQL: total, Truth: truth, Forgery: forgery}
	var err error
	if t.Dir, err = unpack(dir); err != nil {
		return nil, err
	}
	if t.Server, err = lastingCopy(server, t.Dir); err != nil {
		return nil, err
	}
	t.Config = filepath.Join(t.Dir, filepath.FromSlash(configName))
	t.Register = setup.Server{Name: mountID, Program: t.Server, Config: t.Config, Windows: runtime.GOOS == "windows"}.ClaudeCode().Command
	if err := t.ask(ctx); err != nil {
		return nil, err
	}
	t.ReceiptPath = filepath.Join(t.Dir, auditName, t.Hits[0].ReceiptID+".json")
	if t.Receipt, err = receipt.ReadFile(t.ReceiptPath); err != nil {
		return nil, err
	}
	scratch, removeScratch, err := replace.Scratch()
	if err != nil {
		return nil, err
	}
	defer removeScratch()
	if t.Refusal, err = tamper(ctx, t.Server, scratch); err != nil {
		return nil, err
	}
	if err := t.prove(ctx, scratch); err != nil {
		return nil, err
	}
	return t, nil
}

// ask searches and reads as an agent's client would.
func (t *Tour) ask(ctx context.Context) (err error) {
	var log bytes.Buffer
	server := exec.CommandContext(ctx, t.Server, "--config", t.Config)
	server.Stderr = &log
	client := mcp.NewClient(&mcp.Implementation{Name: "knolo-demo", Version: release.Version()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return fmt.Errorf("the server did not start: %w\n%s", err, &log)
	}
	defer func() {
		if err = errors.Join(err, session.Close()); err != nil {
			err = fmt.Errorf("%w\n%s", err, &log)
		}
	}()

	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		t.Tools = append(t.Tools, tool.Name)
	}
	search := func(query string, limit int, alternatives ...string) ([]Hit, error) {
		found, err := call[struct{ Hits []Hit }](ctx, session, "knolo_search", map[string]any{"query": query, "limit": limit, "alternatives": alternatives})
		return found.Hits, err
	}
	if t.Hits, err = search(question, 2); err != nil {
		return err
	}
	if len(t.Hits) == 0 {
		return errors.New("knolo_search found nothing in the sample")
	}
	read, err := call[struct{ Content string }](ctx, session, "knolo_get",
		map[string]any{"imageId": mountID, "objectId": t.Hits[0].ObjectID, "stateRoot": t.Hits[0].StateRoot})
	if err != nil {
		return err
	}
	t.Read = read.Content
	if t.HitsAlone, err = search(everyday, 1); err != nil {
		return err
	}
	if t.HitsTogether, err = search(everyday, 1, alternatives...); err != nil {
		return err
	}
	t.Total, err = call[Total](ctx, session, "knolo_sql", map[string]any{"sql": total})
	return err
}

func call[T any](ctx context.Context, session *mcp.ClientSession, tool string, arguments map[string]any) (result T, err error) {
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return result, fmt.Errorf("%s: %w", tool, err)
	}
	var text string
	for _, content := range reply.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	if reply.IsError {
		return result, fmt.Errorf("%s: %s", tool, text)
	}
	err = json.Unmarshal([]byte(text), &result)
	return result, err
}
