package secrets

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// chunkSize fits an entry on Windows (2,560 bytes) and macOS (about 3,000).
	chunkSize = 2000
	// indexPrefix starts an entry that names the chunks of a value.
	indexPrefix = "dowser-chunks "
)

// chunkedStore spreads a long value over several entries. The chunks get new
// names and the index is written last, so a failed save keeps the old value.
type chunkedStore struct{ inner store }

func chunkNames(name, entry string) []string {
	var generation string
	var count uint16
	if _, err := fmt.Sscanf(entry, indexPrefix+"%s %d", &generation, &count); err != nil {
		return nil
	}
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s#%s.%d", name, generation, i)
	}
	return names
}

func (c chunkedStore) get(name string) (string, error) {
	entry, err := c.inner.get(name)
	names := chunkNames(name, entry)
	if err != nil || names == nil {
		return entry, err
	}
	var encoded strings.Builder
	for _, chunkName := range names {
		chunk, err := c.inner.get(chunkName)
		if errors.Is(err, ErrNotFound) {
			return "", fmt.Errorf("part of %s is missing from the keyring: enter it again", name)
		} else if err != nil {
			return "", err
		}
		encoded.WriteString(chunk)
	}
	value, err := base64.StdEncoding.DecodeString(encoded.String())
	if err != nil {
		return "", fmt.Errorf("%s is damaged in the keyring: enter it again", name)
	}
	return string(value), nil
}

func (c chunkedStore) set(name, value string) error {
	old, err := c.inner.get(name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	entry := value
	var chunks [][]byte
	if len(value) > chunkSize || chunkNames(name, value) != nil {
		// Base64, because a cut through a character would not be valid text.
		chunks = slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(value)), chunkSize))
		entry = fmt.Sprintf("%s%s %d", indexPrefix, rand.Text()[:8], len(chunks))
	}
	names := chunkNames(name, entry)
	for i, chunk := range chunks {
		if err := c.inner.set(names[i], string(chunk)); err != nil {
			_ = c.removeAll(names[:i]) // The first error is the one to report.
			return err
		}
	}
	// The chunks stay if this fails: a call that timed out may still go through.
	if err := c.inner.set(name, entry); err != nil {
		return err
	}
	return c.removeAll(chunkNames(name, old))
}

func (c chunkedStore) remove(name string) error {
	entry, err := c.inner.get(name)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return c.removeAll(append(chunkNames(name, entry), name))
}

func (c chunkedStore) removeAll(names []string) error {
	for _, name := range names {
		if err := c.inner.remove(name); err != nil {
			return err
		}
	}
	return nil
}
