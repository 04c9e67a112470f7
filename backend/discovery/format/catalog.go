package format

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"strings"
)

// Catalog is an AI Catalog.
type Catalog struct {
	Entries []CatalogEntry
	// Problems says why entries were left out.
	Problems []error
}

// CatalogEntry is one thing that a catalog lists. It has either URL or Data.
type CatalogEntry struct {
	// Type is a media type, in lower case and without parameters.
	Type               string
	Title, Description string
	URL                *url.URL
	Data               json.RawMessage
}

// ReadCatalog reads a catalog that came from base. A bad entry does not spoil the others.
func ReadCatalog(data []byte, base *url.URL) (Catalog, error) {
	var document struct{ Entries []json.RawMessage }
	if err := decode(data, &document); err != nil {
		return Catalog{}, fmt.Errorf("not an AI Catalog: %w", err)
	}
	if document.Entries == nil {
		return Catalog{}, errors.New(`not an AI Catalog: it has no "entries"`)
	}
	var catalog Catalog
	for i, raw := range document.Entries {
		if entry, err := readEntry(raw, base); err != nil {
			catalog.Problems = append(catalog.Problems, fmt.Errorf("/entries/%d: %w", i, err))
		} else {
			catalog.Entries = append(catalog.Entries, entry)
		}
	}
	return catalog, nil
}

func readEntry(data []byte, base *url.URL) (CatalogEntry, error) {
	var raw struct {
		Type, MediaType, DisplayName, Description, URL string
		Data                                           json.RawMessage
	}
	if err := json.Unmarshal(data, &raw); err != nil {
		return CatalogEntry{}, err
	}
	mediaType, _, err := mime.ParseMediaType(cmp.Or(raw.Type, raw.MediaType))
	if err != nil {
		return CatalogEntry{}, errors.New(`"type" is not a media type`)
	}
	entry := CatalogEntry{Type: mediaType, Title: Plain(raw.DisplayName, maxTitle), Description: Plain(raw.Description, maxProse)}
	if len(raw.Data) > 0 && string(raw.Data) != "null" {
		entry.Data = raw.Data
		return entry, nil
	}
	reference := strings.TrimSpace(raw.URL)
	if entry.URL, err = base.Parse(reference); err != nil || reference == "" {
		return CatalogEntry{}, errors.New(`it has neither "data" nor a valid "url"`)
	}
	return entry, nil
}
