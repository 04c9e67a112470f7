package documents

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	maxChildren = 2
	// rememberTime is how long the latest text is kept, so that reading on does not read the file again.
	rememberTime = 2 * time.Minute
)

// Reader reads documents. Its errors begin with "it", for a caller to put the file's name before.
type Reader struct {
	cacheDir string
	children *semaphore.Weighted
	// program is what starts as the child. Empty means the running program.
	program string
	maxTime time.Duration

	mu        sync.Mutex
	latestSum [sha256.Size]byte
	latest    *Document
	forget    *time.Timer
}

// NewReader returns a reader that keeps PDFium's machine code in cacheDir, which
// nothing less trusted than Dowser may be able to write. It starts nothing.
func NewReader(cacheDir string) *Reader {
	return &Reader{cacheDir: cacheDir, children: semaphore.NewWeighted(maxChildren), maxTime: maxTime}
}

// Read returns all the text of a file.
func (r *Reader) Read(ctx context.Context, data []byte) (Document, error) {
	if err := refuse(data); err != nil {
		return Document{}, err
	}
	sum := sha256.Sum256(data)
	if document := r.recall(sum); document != nil {
		return *document, nil
	}
	answer, err := r.ask(ctx, request{Data: data})
	if err != nil {
		return Document{}, err
	}
	r.remember(sum, &answer.Document)
	return answer.Document, nil
}

// Draw returns pages of a PDF as images. With no pages it does nothing.
func (r *Reader) Draw(ctx context.Context, data []byte, pages []int) ([]chat.Scan, error) {
	if len(pages) == 0 || !isPDF(data) {
		return nil, nil
	}
	answer, err := r.ask(ctx, request{Data: data, Pages: pages})
	return answer.Scans, err
}

// Attachment returns a file as a transcript keeps it: its text, the images of its
// first scanned pages and, only if there are more of those, the file to draw them from.
func (r *Reader) Attachment(ctx context.Context, name string, data []byte) (chat.Attachment, error) {
	document, err := r.Read(ctx, data)
	if err != nil {
		return chat.Attachment{}, err
	}
	attachment := chat.Attachment{Name: name, MIMEType: document.MIMEType, Text: document.Text}
	pages := ScannedPages(document.Text)
	if len(pages) > ScansPerPart {
		pages, attachment.File = pages[:ScansPerPart], base64.StdEncoding.EncodeToString(data)
	}
	attachment.Scans, err = r.Draw(ctx, data, pages)
	return attachment, err
}

func (r *Reader) recall(sum [sha256.Size]byte) *Document {
	r.mu.Lock()
	defer r.mu.Unlock()
	if sum != r.latestSum {
		return nil
	}
	return r.latest
}

func (r *Reader) remember(sum [sha256.Size]byte, document *Document) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latestSum, r.latest = sum, document
	if r.forget != nil {
		r.forget.Stop()
	}
	if document != nil {
		r.forget = time.AfterFunc(rememberTime, func() { r.remember(sum, nil) })
	}
}

// ask has a child answer one request, and waits until the child has ended.
func (r *Reader) ask(ctx context.Context, asked request) (answer, error) {
	if err := r.children.Acquire(ctx, 1); err != nil {
		return answer{}, err
	}
	defer r.children.Release(1)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	child, output, err := r.start(ctx, asked)
	if err != nil {
		return answer{}, fmt.Errorf("its reader did not start: %w", err)
	}
	var given answer
	// The time counts from the child's first byte: what it does before that is the same for every document.
	if _, err = io.ReadFull(output, make([]byte, 1)); err == nil {
		tooSlow := fmt.Errorf("it takes more than %.0f seconds to read", r.maxTime.Seconds())
		defer time.AfterFunc(r.maxTime, func() { cancel(tooSlow) }).Stop()
		err = gob.NewDecoder(output).Decode(&given)
	}
	ending := child.Wait()
	switch {
	case ctx.Err() != nil:
		return answer{}, context.Cause(ctx)
	case child.ProcessState.ExitCode() == statusOutOfMemory:
		return answer{}, fmt.Errorf("it takes more than %d GiB of memory to read", maxMemoryBytes>>30)
	case err != nil:
		return answer{}, fmt.Errorf("its reader ended without an answer (%w)", cmp.Or(ending, err))
	case given.Fault != "":
		return answer{}, errors.New(given.Fault)
	}
	return given, nil
}

func (r *Reader) start(ctx context.Context, asked request) (child *exec.Cmd, output io.Reader, err error) {
	program := r.program
	if program == "" {
		if program, err = ownProgram(); err != nil {
			return nil, nil, err
		}
	}
	asked.CacheDir = r.cacheDir
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(asked); err != nil {
		return nil, nil, err
	}
	child = exec.CommandContext(ctx, program, childFlag)
	child.Stdin = &input
	// The child gets no secrets, only what the system may need to load the program.
	child.Env = []string{"LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	if output, err = child.StdoutPipe(); err != nil {
		return nil, nil, err
	}
	return child, output, child.Start()
}

func ownProgram() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // It still works after an update has replaced the program's file.
	}
	return os.Executable()
}
