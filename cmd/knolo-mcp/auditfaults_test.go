//go:build faults && linux

package main_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// strace counts calls by thread, and Go moves work between threads, so a fault
// can miss its call. One that changes the folder is tried until it hits. The
// others are far more, and partly made side by side; the first few on each
// file are tried twice.
var (
	changingCalls = []string{"mkdirat", "write", "pwrite64", "fdatasync", "fsync", "renameat", "renameat2", "unlinkat", "ftruncate"}
	otherCalls    = []string{"openat", "flock", "read", "pread64", "getdents64", "close"}
)

const firstOthers = 3

// A goroutine that returns from a slow call stays on its thread if a processor is idle,
// and unless the collector or a signal stops it. So most faults hit at the first try, also on a busy machine.
var keepToOneThread = []string{"GOMAXPROCS=8", "GOGC=off", "GODEBUG=asyncpreemptoff=1"}

const oneSearch = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"strace","version":"0"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"knolo_search","arguments":{"query":"leave","limit":2}}}
`

var (
	tracedCall = regexp.MustCompile(`(?m)^\d+ +(\w+)\(`)
	answerID   = regexp.MustCompile(`qr_[0-9a-f]{24}`)
)

// TestAuditUnderStrace makes each system call that touches the audit folder
// fail, and then be the one at which the process dies. Run it with .ci/faults.
func TestAuditUnderStrace(t *testing.T) {
	for name, scene := range map[string]struct {
		prepare func(auditSite)
		command []string // none serves one search
	}{
		"first append": {prepare: func(auditSite) {}},
		"append and evict": {prepare: func(s auditSite) {
			s.Settings["maxAuditRecords"] = 1
			s.Save()
			s.search("submarine")
		}},
		"recovery": {prepare: func(s auditSite) {
			s.search("submarine")
			testenv.WriteFile(t, s.firstSegment(), append(testenv.ReadFile(t, s.firstSegment()), `{"seq":2,"pr`...))
		}},
		"seal": {prepare: func(s auditSite) {
			s.search("submarine")
			s.pad(segmentBytes, journal.Options{})
		}},
		"prune": {command: []string{"audit", "prune", "--before", "2999-01-01"}, prepare: func(s auditSite) {
			for range 2 {
				s.search("submarine")
				s.pad(1, journal.Options{SegmentBytes: 1})
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAuditSite(t, 2)
			s.AuditDir = filepath.Join(t.TempDir(), "audit")
			s.Save()
			scene.prepare(s)
			stage := newStraceStage(t, s, scene.command)
			hits := map[string]int{}
			for _, path := range stage.paths {
				_, log := stage.trace([]string{path})
				made := map[string]int{}
				for _, match := range tracedCall.FindAllStringSubmatch(log, -1) {
					call := match[1]
					made[call]++
					for _, fault := range []string{"error=EIO", "signal=KILL"} {
						if stage.inject(path, call, fault, made[call]) {
							hits[call]++
						}
					}
				}
			}
			if t.Logf("%d runs; faults by call: %v", stage.runs, hits); hits["fdatasync"] == 0 || hits["openat"] == 0 {
				t.Error("strace did not see the journal being written")
			}
		})
	}
}

// straceStage runs one command again and again from the same audit folder.
type straceStage struct {
	auditSite
	t       *testing.T
	command []string
	saved   string   // a copy of the folder's parent
	paths   []string // all that the command touches
	kept    []string // the ids that a clean run leaves in the journal
	runs    int
}

func newStraceStage(t *testing.T, s auditSite, command []string) *straceStage {
	stage := &straceStage{auditSite: s, t: t, command: command, saved: t.TempDir()}
	parent := filepath.Dir(s.AuditDir)
	stage.check(os.CopyFS(stage.saved, os.DirFS(parent)))
	stage.paths = []string{filepath.Join(s.AuditDir, "receipt.tmp"), filepath.Join(s.AuditDir, "journal", "partial.tmp")}
	note := func(path string, _ fs.DirEntry, err error) error {
		stage.paths = append(stage.paths, path)
		return err
	}
	stage.check(filepath.WalkDir(parent, note))
	reply, _ := stage.trace(stage.paths)
	stage.check(filepath.WalkDir(parent, note))
	stage.paths = slices.Compact(slices.Sorted(slices.Values(stage.paths)))
	held, _ := stage.read()
	stage.kept = slices.DeleteFunc(held, func(id string) bool { return id == answerID.FindString(reply) })
	if command == nil && !answerID.MatchString(reply) {
		t.Fatalf("a clean run gave %s", reply)
	}
	return stage
}

// trace restores the folder, and runs the command under strace, which sees only calls on paths.
func (s *straceStage) trace(paths []string, options ...string) (stdout, log string) {
	s.runs++
	s.check(os.RemoveAll(s.AuditDir))
	s.check(os.CopyFS(filepath.Dir(s.AuditDir), os.DirFS(s.saved)))
	logPath := filepath.Join(s.Dir, "strace.log")
	args := append([]string{"-f", "-qq", "-o", logPath, "-e", "trace=" + strings.Join(slices.Concat(changingCalls, otherCalls), ",")}, options...)
	for _, path := range paths {
		args = append(args, "-P", path)
	}
	cmd := exec.CommandContext(s.t.Context(), "strace", slices.Concat(args, []string{testenv.Binary(s.t, "knolo-mcp"), "--config", s.Config}, s.command)...)
	cmd.Env = append(os.Environ(), keepToOneThread...)
	var out, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(oneSearch), &out, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 1 || err != nil && options == nil {
		s.t.Fatalf("%v: %v\n%s", options, err, &stderr)
	}
	return out.String(), string(testenv.ReadFile(s.t, logPath))
}

// inject runs the command with a fault at the nth such call on path, and checks what that leaves.
func (s *straceStage) inject(path, call, fault string, n int) (hit bool) {
	changing, tries := slices.Contains(changingCalls, call), 100
	if !changing {
		if tries = 2; n > firstOthers {
			return false
		}
	}
	spec := fmt.Sprintf("%s:%s:when=%d", call, fault, n)
	for range tries {
		reply, log := s.trace([]string{path}, "-e", "inject="+spec)
		if strings.Contains(log, "(INJECTED)") || strings.Contains(log, "killed by SIGKILL") {
			s.checkAfter(spec+" on "+path, reply, log)
			return true
		}
	}
	if changing {
		s.t.Fatalf("%s on %s: strace never reached that call", spec, path)
	}
	return false
}

func (s *straceStage) checkAfter(fault, reply, log string) {
	defer func() {
		if s.t.Failed() {
			s.t.Fatalf("after %s, with the reply %s\n%s", fault, reply, log)
		}
	}()
	answered := answerID.FindString(reply)
	switch failedSync := strings.Contains(fault, "sync:") && strings.Contains(log, "(INJECTED)"); {
	case s.command != nil:
		s.run(0, s.command...)
	case answered != "" && failedSync:
		s.t.Error("the call was answered although a sync failed")
	case answered == "" && !strings.Contains(log, "killed by SIGKILL") && !strings.Contains(reply, "AUDIT_UNAVAILABLE"):
		s.t.Error("the call was neither answered nor refused")
	}
	next := s.search("submarine")
	held, report := s.read()
	for _, id := range append([]string{answered, next}, s.kept...) {
		if id != "" && !slices.Contains(held, id) {
			s.t.Errorf("%s was answered, but is not in the journal", id)
		}
	}
	if found := fmt.Sprint(report.Warnings); report.Status != trail.Sound || regexp.MustCompile("not finished|ends in an").MatchString(found) {
		s.t.Errorf("after the next start: %+v", report)
	}
}

func (s *straceStage) read() (ids []string, _ *trail.Verdict) {
	verdict := trail.Read(s.t.Context(), journal.Dir(s.AuditDir), func(e *trail.Entry) error {
		ids = append(ids, e.IDs()...)
		return nil
	})
	return ids, verdict
}
