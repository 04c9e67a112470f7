package main

import (
	"encoding/base64"
	"fmt"

	"github.com/dowser-app/dowser/backend/apps"
	"github.com/dowser-app/dowser/backend/mcpapps"
)

// Previews binds looking at blocks and images, and saving them.
type Previews struct{ binding }

// OpenPreview returns the address at which a page from a reply runs, with no network.
func (p *Previews) OpenPreview(html string) (mcpapps.Preview, error) {
	return p.host.Apps.MountPreview(html)
}

// HungPreviews returns the ids, as given to WatchApps, of the previews that have hung the page.
func (p *Previews) HungPreviews() []int64 { return p.window.HungPreviews() }

// Thumbnail returns a small copy of an attached image, as a data: address.
func (p *Previews) Thumbnail(itemID int64, index int) (string, error) {
	return p.host.Chats.Thumbnail(itemID, index)
}

// SaveText asks where to save text, and proposes name. It returns false if the user cancels.
func (p *Previews) SaveText(name, text string) (bool, error) {
	return p.window.SaveFile("Save as", apps.FileName(name), []byte(text))
}

// SaveImage is SaveText for an image in Base64.
func (p *Previews) SaveImage(name, encoded string) (bool, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return false, fmt.Errorf("the image is damaged (%w)", err)
	}
	return p.window.SaveFile("Save as", apps.FileName(name), data)
}
