package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/history"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// weeklyJob runs the built programs on a folder of documents and its output folder.
type weeklyJob struct {
	testing.TB
	docs, out, auditDir string
}

func newWeeklyJob(t testing.TB) weeklyJob {
	return weeklyJob{t, t.TempDir(), filepath.Join(t.TempDir(), "kb"), t.TempDir()}
}

func (j weeklyJob) run(program string, args ...string) *os.ProcessState {
	j.Helper()
	cmd := exec.Command(testenv.Binary(j, program), args...)
	if output, err := cmd.CombinedOutput(); err != nil {
		j.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return cmd.ProcessState
}

func (j weeklyJob) write(name, text string) {
	testenv.WriteFile(j, filepath.Join(j.docs, name), []byte(text))
}

func (j weeklyJob) pack() {
	j.run("knolo-pack", j.docs, "--out", j.out, "--id", "kb", "--audit-dir", j.auditDir)
}

func (j weeklyJob) server(args ...string) *os.ProcessState {
	return j.run("knolo-mcp", append([]string{"--config", filepath.Join(j.out, "knolo-mcp.json")}, args...)...)
}

func (j weeklyJob) files() (names []string) {
	entries, err := os.ReadDir(j.out)
	if err != nil {
		j.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// reset makes the output folder a copy of another, with its files' times.
func (j weeklyJob) reset(from string) {
	if output, err := exec.Command("sh", "-c", `rm -rf "$2" && cp -a "$1" "$2"`, "sh", from, j.out).CombinedOutput(); err != nil {
		j.Fatalf("%v: %s", err, output)
	}
}

// TestKilledAtEachChange has strace kill the real program just before each
// rename or removal in the folder. Every call must still replay, and a second
// run must end where a run that was left alone does.
func TestKilledAtEachChange(t *testing.T) {
	if err := exec.Command("strace", "-o", os.DevNull, "true").Run(); err != nil {
		t.Skipf("strace does not run here: %v", err)
	}
	for command, fewestKills := range map[string]int{"compact": 5, "withdraw": 5, "restore": 2} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			j := newWeeklyJob(t)
			j.write("sick.md", "Someone has marmaladitis.\n")
			var firstImage string
			for week := range 5 {
				j.write("rota.md", fmt.Sprintln("The drill is in week", week))
				j.pack()
				j.server("search", "drill")
				if week == 0 {
					firstImage = j.files()[slices.IndexFunc(j.files(), func(name string) bool { return filepath.Ext(name) == ".knolo" })]
				}
				if week == 2 {
					j.run("knolo-pack", "compact", "--out", j.out)
				}
			}
			saved := newWeeklyJob(t)
			saved.reset(j.out)
			args := append([]string{command, "--out", j.out}, map[string][]string{"withdraw": {"sick.md"}, "restore": {firstImage}}[command]...)
			j.run("knolo-pack", args...)
			want, kills := j.files(), 0

			for _, name := range slices.Compact(slices.Sorted(slices.Values(append(saved.files(), want...)))) {
				j.reset(saved.out)
				const changes = "/^(rename|unlink)"
				trace := []string{"-f", "-qq", "-P", filepath.Join(j.out, name), "-e", "trace=" + changes, "-e", "inject=" + changes + ":signal=KILL"}
				log, _ := exec.Command("strace", slices.Concat(trace, []string{testenv.Binary(t, "knolo-pack")}, args)...).CombinedOutput()
				if !bytes.Contains(log, []byte("killed by SIGKILL")) {
					continue // the command leaves this file alone
				}
				kills++
				j.server("verify")
				j.server("audit", "replay")
				if j.run("knolo-pack", args...); !slices.Equal(j.files(), want) {
					t.Errorf("killed at %s, a second run leaves %v, want %v", name, j.files(), want)
				}
				j.server("audit", "replay")
			}
			if kills < fewestKills {
				t.Errorf("strace killed only %d runs", kills)
			}
		})
	}
}

func TestWithdrawNamesEntriesWithItsRows(t *testing.T) {
	j := newWeeklyJob(t)
	j.write("pay.csv", "Employee,Salary\nZebulon,91234\n")
	j.write("spend.csv", "Team,Amount\nOps,5\n")
	j.pack()
	for _, query := range []string{"* FROM pay", "* FROM spend", "name FROM columns", "title FROM documents", "count(*) FROM tables"} {
		j.server("sql", "SELECT "+query)
	}
	done, err := history.Withdraw(t.Context(), history.Request{Dir: j.out, Path: "pay.csv", Progress: func(string, ...any) {}})
	must(t, err)
	want := []history.Trace{{Seq: 1, Holds: history.Rows}, {Seq: 3, Holds: history.Rows}, {Seq: 4, Holds: history.Rows}}
	if !slices.Equal(done.Trail.Entries, want) {
		t.Errorf("got %+v", done.Trail)
	}
	j.server("audit", "replay")
}

// BenchmarkYearOfPacks packs 500 documents 52 times, and then compacts. Each
// week a share of them gains a paragraph at a random place, one is added and one
// removed. It fails unless the folder then takes less than three images.
func BenchmarkYearOfPacks(b *testing.B) {
	const documents, weeks, paragraphs = 500, 52, 25
	for _, percent := range []int{2, 10} {
		b.Run(fmt.Sprintf("edited=%d%%", percent), func(b *testing.B) {
			for b.Loop() {
				j, random := newWeeklyJob(b), rand.New(rand.NewPCG(1, 2))
				paragraph, texts := newProse(random), map[int][]string{}
				save := func(n int) { j.write(fmt.Sprintf("page-%d.md", n), strings.Join(texts[n], "\n\n")+"\n") }
				add := func(n int) {
					for range paragraphs {
						texts[n] = append(texts[n], paragraph())
					}
					save(n)
				}
				for n := range documents {
					add(n)
				}
				for week := range weeks {
					j.pack()
					j.server("search", paragraph()[:40])
					for _, i := range random.Perm(documents)[:documents*percent/100] {
						n := week + i
						texts[n] = slices.Insert(texts[n], random.IntN(paragraphs), paragraph())
						save(n)
					}
					add(documents + week)
					if err := os.Remove(filepath.Join(j.docs, fmt.Sprintf("page-%d.md", week))); err != nil {
						b.Fatal(err)
					}
				}
				measureHistory(b, j)
			}
		})
	}
}

func measureHistory(b *testing.B, j weeklyJob) {
	weigh := func(suffix string) (total, largest float64) {
		for _, name := range j.files() {
			if info, err := os.Stat(filepath.Join(j.out, name)); err == nil && strings.HasSuffix(name, suffix) {
				total, largest = total+float64(info.Size()), max(largest, float64(info.Size()))
			}
		}
		return total, largest
	}
	seconds := func(p *os.ProcessState) float64 { return (p.UserTime() + p.SystemTime()).Seconds() }
	before, oneImage := weigh(".knolo")
	b.ReportMetric(seconds(j.run("knolo-pack", "compact", "--out", j.out)), "compact-cpu-s")
	after, _ := weigh("")
	historyBytes, _ := weigh(historyfile.Suffix)
	b.ReportMetric(seconds(j.server("audit", "replay")), "replay-cpu-s")
	b.ReportMetric(seconds(j.run("knolo-pack", "withdraw", "page-250.md", "--out", j.out)), "withdraw-cpu-s")
	b.ReportMetric(oneImage/1e6, "image-MB")
	b.ReportMetric(before/1e6, "before-MB")
	b.ReportMetric(historyBytes/1e6, "history-MB")
	b.ReportMetric(after/oneImage, "images")
	if after >= 3*oneImage {
		b.Errorf("a year takes %.2f images, want under 3", after/oneImage)
	}
}

// newProse makes paragraphs of random words, which compress less than real ones.
func newProse(random *rand.Rand) func() string {
	vocabulary := make([]string, 20_000)
	for i := range vocabulary {
		word := make([]byte, 2+random.IntN(8))
		for at := range word {
			word[at] = byte('a' + random.IntN(26))
		}
		vocabulary[i] = string(word)
	}
	rank := rand.NewZipf(random, 1.1, 2, uint64(len(vocabulary)-1))
	return func() string {
		words := make([]string, 30+random.IntN(60))
		for i := range words {
			words[i] = vocabulary[rank.Uint64()]
		}
		return strings.Join(words, " ") + "."
	}
}
