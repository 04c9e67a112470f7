package documents

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	childFlag         = "--read-document"
	statusFailed      = 1
	statusOutOfMemory = 3
)

// request asks a child for a file's text or, if it has Pages, for their images.
type request struct {
	CacheDir string
	Data     []byte
	Pages    []int
}

type answer struct {
	Document Document
	Scans    []chat.Scan
	Fault    string
}

func init() {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return
	}
	// WebAssembly cannot be interrupted, so watch needs a thread of its own.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	debug.SetMemoryLimit(maxMemoryBytes * 3 / 4)
	if serve(os.Stdin, os.Stdout) != nil {
		syscall.Exit(statusFailed)
	}
	syscall.Exit(0)
}

// serve reads one request. It writes a byte as it turns to the document, and then the answer.
func serve(input io.Reader, output io.Writer) error {
	var asked request
	if err := gob.NewDecoder(input).Decode(&asked); err != nil {
		return err
	}
	var engine *pdfEngine
	var fault error
	if isPDF(asked.Data) {
		engine, fault = startPDFEngine(asked.CacheDir)
	}
	if _, err := output.Write([]byte{0}); err != nil {
		return err
	}
	go watch()
	var given answer
	if fault == nil {
		given, fault = work(engine, asked)
	}
	if fault != nil {
		given = answer{Fault: fault.Error()}
	}
	return gob.NewEncoder(output).Encode(given)
}

func work(engine *pdfEngine, asked request) (given answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	switch {
	case engine == nil:
		given.Document, err = readOffice(asked.Data)
	case len(asked.Pages) > 0:
		given.Scans, err = engine.draw(asked.Data, asked.Pages)
	default:
		given.Document, err = engine.read(asked.Data)
	}
	return given, err
}

// watch ends the child if it takes too much memory, or outlives a parent that was killed.
func watch() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for start := time.Now(); time.Since(start) < 2*maxTime; time.Sleep(20 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > maxMemoryBytes {
			syscall.Exit(statusOutOfMemory)
		}
	}
	syscall.Exit(statusFailed)
}
