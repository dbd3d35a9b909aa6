package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// BenchmarkPack runs the built program on 100 MB of Markdown, to the synced
// files, and reports its peak resident memory.
func BenchmarkPack(b *testing.B) {
	const total = 100_000_000
	for _, files := range []int{10_000, 1} {
		b.Run(fmt.Sprintf("files=%d", files), func(b *testing.B) {
			docs, random := b.TempDir(), rand.New(rand.NewPCG(1, 2))
			for i := range files {
				writeMarkdown(b, filepath.Join(docs, fmt.Sprintf("team-%d/page-%d.md", i%100, i)), total/files, random)
			}
			b.SetBytes(total)
			measurePack(b, docs)
		})
	}
}

// BenchmarkMixed packs 1,000 files: the public documents of every format, over and over.
func BenchmarkMixed(b *testing.B) { measurePack(b, mixedFolder(b, 1000)) }

// BenchmarkRepack reports the CPU time of an update with one changed file, as a
// share of that of converting all 200 afresh.
func BenchmarkRepack(b *testing.B) {
	binary, docs, out := testenv.Binary(b, "knolo-pack"), mixedFolder(b, 200), b.TempDir()
	cpuOf := func(args ...string) float64 {
		run := exec.Command(binary, append(args, "--out", out)...)
		if output, err := run.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		return (run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds()
	}
	cpuOf(docs) // which may also compile PDFium
	for week := 0; b.Loop(); week++ {
		testenv.WriteFile(b, filepath.Join(docs, "rota.html"), fmt.Appendf(nil, "<p>Week %d</p>", week))
		reusing, afresh := cpuOf(), cpuOf("--fresh")
		b.ReportMetric(afresh, "fresh-cpu-s")
		b.ReportMetric(reusing/afresh, "share")
	}
}

func mixedFolder(b *testing.B, files int) string {
	samples, _ := filepath.Glob(filepath.Join(testenv.Shared(b, "corpora/documents"), "*.*"))
	docs := b.TempDir()
	for i := range files {
		sample := samples[i%len(samples)]
		testenv.WriteFile(b, filepath.Join(docs, fmt.Sprint(i, "-", filepath.Base(sample))), testenv.ReadFile(b, sample))
	}
	return docs
}

func measurePack(b *testing.B, docs string) {
	binary := testenv.Binary(b, "knolo-pack")
	for b.Loop() {
		run := exec.Command(binary, docs, "--out", b.TempDir(), "--json")
		output, err := run.Output()
		var r report
		if err := errors.Join(err, json.Unmarshal(output, &r)); err != nil {
			b.Fatal(err)
		}
		peak := run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
		b.ReportMetric(float64(r.ImageBytes)/1e6, "image-MB")
		b.ReportMetric((run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds(), "cpu-s")
	}
}

func writeMarkdown(b *testing.B, path string, size int, random *rand.Rand) {
	vocabulary := strings.Fields("the of a to and release review customer incident *must* `deploy` [policy](policy.md) timetable passenger engineer within")
	words := func(n int) string {
		picked := make([]string, n)
		for i := range picked {
			picked[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(picked, " ")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	for size > 0 {
		var block string
		switch lines := 1 + random.IntN(5); random.IntN(9) {
		case 0, 1:
			block = strings.Repeat("#", 1+lines/2) + " " + words(3) + "\n"
		case 2, 3:
			block = strings.Repeat("- "+words(8)+"\n", lines)
		case 4:
			block = "```sh\n" + strings.Repeat(words(5)+"\n", lines) + "```\n"
		case 5:
			block = "| a | b |\n| - | - |\n" + strings.Repeat("| "+words(2)+" | "+words(4)+" |\n", lines)
		default:
			block = strings.Repeat(words(11)+"\n", lines)
		}
		n, _ := fmt.Fprintln(out, block) // Flush reports a failure
		size -= max(n, 1)
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}
