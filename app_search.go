package main

import "github.com/dowser-app/dowser/backend/chat"

// SearchEngines lists the ways to search the web. A servers event says that they changed.
func (d *Directory) SearchEngines() ([]chat.SearchEngine, error) { return d.host.WebSearch.Engines() }

// TurnOnWebSearch makes an engine the one of all chats. address is SearXNG's.
func (d *Directory) TurnOnWebSearch(id, address string) error {
	return d.host.WebSearch.TurnOn(d.window.Context(), id, address)
}

// TurnOffWebSearch turns every engine off.
func (d *Directory) TurnOffWebSearch() error { return d.host.WebSearch.TurnOff() }
