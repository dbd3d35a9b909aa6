package pdfium

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const wasmPageBytes = 64 << 10

// engine compiles PDFium at the first PDF, which takes seconds unless an
// earlier run left the machine code in the user's cache folder.
var engine = sync.OnceValues(func() (pdfium.Pool, error) { return start(cacheFolder()) })

// start works without the cache if folder is "" or cannot be used.
func start(folder string) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(MaxMemoryBytes / wasmPageBytes)
	if folder == "" {
		return newPool(config)
	}
	if cache, err := wazero.NewCompilationCacheWithDir(folder); err == nil && dropUnsealed(folder) == nil {
		if pool, err := newPool(config.WithCompilationCache(cache)); err == nil {
			seal(folder)
			return pool, nil
		}
	}
	// A damaged cache would slow every later run. If it cannot be removed, it does no other harm.
	_ = os.RemoveAll(folder)
	return newPool(config)
}

// newPool gives PDFium no files, no output, no real clock and no randomness.
func newPool(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	const maxCompilers = 4 // each takes memory
	ctx := experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), maxCompilers))
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(newMemory)),
		MaxTotal:      -1, // openFiles is the limit
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
		RandomSource:  constantSource{},
	})
}

// constantSource gives every instance the same bytes.
type constantSource struct{}

func (constantSource) Read(p []byte) (int, error) { return rand.NewChaCha8([32]byte{}).Read(p) }

// cacheFolder returns "" unless the user has a cache folder that no one else can
// write to: what it holds is run as machine code.
func cacheFolder() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	parent := filepath.Join(cache, "knolo-pack")
	folder := filepath.Join(parent, "pdfium")
	if os.MkdirAll(folder, 0o700) != nil || !isPrivate(parent) || !isPrivate(folder) {
		return ""
	}
	return folder
}
