package main_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
)

var auditSizes = flag.String("audit-entries", "100000,1000000", "the journals' `sizes` in BenchmarkAudit, each a multiple of 100")

// BenchmarkAudit runs the built commands on journals of ranked searches with
// eight hits each. A million take about a gigabyte of disk.
func BenchmarkAudit(b *testing.B) {
	for size := range strings.SplitSeq(*auditSizes, ",") {
		b.Run(size, func(b *testing.B) {
			entries, err := strconv.Atoi(size)
			if err != nil || entries < 100 || entries%100 != 0 {
				b.Fatalf("-audit-entries: %q is no multiple of 100", size)
			}
			s := longJournal(b, entries)
			key, _ := s.keygen()
			signed := filepath.Join(s.Dir, "checkpoint")
			sign := []string{"sign", "--key", key, "--out", signed}
			s.run(0, append([]string{"audit"}, sign...)...)
			// The path is in a few of each thousand entries, all along the journal.
			export := []string{"export", "--signed", signed, "--out", filepath.Join(s.Dir, "bundle.zip"), "--path", "people/7.md"}
			var verify time.Duration
			for _, command := range [][]string{{"verify"}, sign, export, {"list", "--json"}, {"replay"}} {
				b.Run(command[0], func(b *testing.B) {
					var peak float64
					var cpu time.Duration
					for b.Loop() {
						cmd := exec.Command(testenv.Binary(b, "knolo-mcp"), append([]string{"audit", "--config", s.Config}, command...)...)
						peak = max(peak, runForPeakMB(b, cmd))
						cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
					}
					b.ReportMetric(float64(entries*b.N)/b.Elapsed().Seconds(), "entries/s")
					b.ReportMetric(float64(cpu.Microseconds())/float64(entries*b.N), "cpu-µs/entry")
					b.ReportMetric(peak, "peak-MB")
					if each := b.Elapsed() / time.Duration(b.N); command[0] == "verify" {
						verify = each
					} else if verify > 0 {
						b.ReportMetric(float64(each)/float64(verify), "x-verify")
					}
				})
			}
		})
	}
}

// longJournal chains a thousand real entries over and over, with one sync for
// many. They repeat farther apart than the compressor can see.
func longJournal(b *testing.B, entries int) auditSite {
	const distinct, perSync = 1000, 100
	s := newAuditSite(b, 5000)
	client := testenv.Connect(b, s.Config)
	for i := range distinct {
		testenv.Result[struct{}](client, "knolo_search", testenv.Args{"query": fmt.Sprintf("%d %d %d %d %d %d %d %d", i, i+500, i+1000, i+1500, i+2000, i+2500, i+3000, i+3500), "limit": 8})
	}
	var texts [][]byte
	for _, e := range testtrail.Entries(b, s.AuditDir) {
		texts = append(texts, e.Line.Entry)
	}
	s.AuditDir = b.TempDir()
	s.Save()
	err := journal.NewWriter(s.AuditDir, journal.Options{}).Update(b.Context(), func(tx *journal.Tx) (err error) {
		for n := 0; n < entries && err == nil; n += perSync {
			err = tx.Append(math.MaxInt64, texts[n%distinct:][:perSync]...)
		}
		b.Logf("%d bytes an entry as text, %d on disk", len(texts[1]), tx.Bytes()/int64(entries))
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return s
}

// runForPeakMB watches /proc, because a child's rusage counts its parent's memory too.
func runForPeakMB(b *testing.B, cmd *exec.Cmd) (peak float64) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	highWater := regexp.MustCompile(`VmHWM:\s*(\d+)`)
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatalf("%v\n%s", err, &stderr)
			}
			return peak
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if found := highWater.FindSubmatch(status); found != nil {
				kB, _ := strconv.ParseFloat(string(found[1]), 64)
				peak = kB / 1024
			}
		}
	}
}
