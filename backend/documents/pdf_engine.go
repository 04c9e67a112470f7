package documents

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// wasmPages is half of the child's memory, since PDFium's is copied as it grows.
const wasmPages = maxMemoryBytes / 2 / (64 << 10)

// pdfEngine is PDFium. It is never closed: it ends with the child.
type pdfEngine struct{ pdfium.Pdfium }

func startPDFEngine(cacheDir string) (*pdfEngine, error) {
	// Compiling makes much garbage, and is what the first PDF waits for.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	instance, err := startPDFium(cacheDir)
	if err != nil {
		// The cache may be damaged, or the disk full.
		removeCached(cacheDir, "")
		instance, err = startPDFium("")
	}
	if err != nil {
		return nil, fmt.Errorf("its reader did not start: %w", err)
	}
	return &pdfEngine{instance}, nil
}

func startPDFium(cacheDir string) (pdfium.Pdfium, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(wasmPages).
		WithDebugInfoEnabled(false)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
		defer func() { removeCached(cacheDir, newestCached(cacheDir)) }()
	}
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, RuntimeConfig: config, Stdout: io.Discard, Stderr: io.Discard,
		// Without an empty one, PDFium is given the whole disk.
		FSConfig: wazero.NewFSConfig(),
	})
	if err != nil {
		return nil, err
	}
	return pool.GetInstanceWithContext(ctx)
}

// cachedFiles lists the machine code, less the files that another child is still writing.
func cachedFiles(cacheDir string) (files []string) {
	if cacheDir == "" {
		return nil
	}
	names, _ := fs.Glob(os.DirFS(cacheDir), "wazero-*/*") // Cannot fail: the pattern is valid.
	for _, name := range names {
		if filepath.Ext(name) != ".tmp" {
			files = append(files, filepath.Join(cacheDir, name))
		}
	}
	return files
}

func newestCached(cacheDir string) (newest string) {
	var latest time.Time
	for _, file := range cachedFiles(cacheDir) {
		if info, err := os.Stat(file); err == nil && info.ModTime().After(latest) {
			newest, latest = file, info.ModTime()
		}
	}
	return newest
}

// removeCached keeps each release from leaving its machine code behind.
func removeCached(cacheDir, except string) {
	for _, file := range cachedFiles(cacheDir) {
		if file != except {
			_ = os.Remove(file) // What stays only takes room.
		}
	}
}
