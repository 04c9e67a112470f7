package format

import "net/url"

// Read reads a catalog, a card or a skills index that came from base, which may be nil.
func Read(data []byte, base *url.URL) Document { return ReadLinked(data, base, Entry{}) }

// ReadLinked reads the document that from pointed at.
func ReadLinked(data []byte, base *url.URL, from Entry) Document {
	if base == nil {
		base = &url.URL{}
	}
	if offer, err := ReadCard(data, base, CatalogEntry{Title: from.Name, Description: from.Description}); err == nil {
		return Document{Kind: DocumentCard, Entries: []Entry{{Kind: KindServer, Name: offer.Title, Depth: from.Depth, Offer: &offer}}}
	}
	catalog, err := ReadCatalog(data, base)
	if err != nil {
		return Document{Kind: DocumentNone}
	}
	document := Document{Kind: DocumentCatalog}
	for _, listed := range catalog.Entries {
		entry := Entry{Kind: KindServer, Name: listed.Title, Description: listed.Description, Depth: from.Depth + 1}
		if listed.Type != CardType {
			continue
		} else if listed.URL == nil {
			document.Entries = append(document.Entries, ReadLinked(listed.Data, base, entry).Entries...)
		} else {
			entry.URL, entry.Follow = listed.URL.String(), true
			document.Entries = append(document.Entries, entry)
		}
	}
	return document
}
