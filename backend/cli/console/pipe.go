package console

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxInput is the size in bytes of the longest line, or whole input, that is read.
const maxInput = 16 << 20

const byteOrderMark = "\ufeff"

type readResult struct {
	text string
	err  error
}

// pipe reads lines from input that is not a terminal.
type pipe struct {
	source  io.Reader
	scanner *bufio.Scanner
	// pending is a read that outlived its context; the next one takes it over.
	pending chan readResult
	unread  *string
}

func (p *pipe) line(ctx context.Context) (string, error) {
	if line := p.unread; line != nil {
		p.unread = nil
		return *line, nil
	}
	return p.await(ctx, p.scan)
}

func (p *pipe) await(ctx context.Context, read func() (string, error)) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if p.pending == nil {
		pending := make(chan readResult, 1)
		p.pending = pending
		go func() {
			text, err := read()
			pending <- readResult{strings.TrimPrefix(text, byteOrderMark), err}
		}()
	}
	select {
	case result := <-p.pending:
		p.pending = nil
		if errors.Is(result.err, bufio.ErrTooLong) {
			return "", fmt.Errorf("the input is longer than the limit of %d MiB", maxInput>>20)
		}
		return result.text, result.err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (p *pipe) scan() (string, error) {
	if p.scanner == nil {
		p.scanner = bufio.NewScanner(decoded(p.source))
		p.scanner.Buffer(nil, maxInput)
	}
	// After an error, Scan would hand out the fragment that it had read.
	if p.scanner.Err() == nil && p.scanner.Scan() {
		return p.scanner.Text(), nil
	}
	return "", cmp.Or(p.scanner.Err(), io.EOF)
}

// ReadAll returns all of piped input, with line feeds for line ends.
func (c *Console) ReadAll(ctx context.Context) (string, error) {
	if c.Typed() {
		return "", errors.New("nothing is piped to standard input")
	}
	return c.pipe.await(ctx, func() (string, error) {
		text, err := io.ReadAll(io.LimitReader(decoded(c.stdin), maxInput+1))
		if len(text) > maxInput {
			return "", bufio.ErrTooLong
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n"), err
	})
}

// decoded reads UTF-16, which Windows PowerShell saves, as UTF-8. It decides on
// one byte, which UTF-8 never uses, so as not to wait for more than a line.
func decoded(source io.Reader) io.Reader {
	reader := bufio.NewReader(source)
	if first, err := reader.Peek(1); err == nil && first[0] >= 0xfe {
		return transform.NewReader(reader, unicode.BOMOverride(transform.Nop))
	}
	return reader
}
