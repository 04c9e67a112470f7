package host

import (
	"net"
	"net/url"
	"strconv"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/demo"
)

// demoPortMemo keeps the demo's address the same from run to run, where the
// port is free, so that old demo chats can fetch it again.
const demoPortMemo = "demo_port"

// StartDemo starts the demo site and returns a new chat that can reach it.
func (h *Host) StartDemo() (chat.Chat, error) {
	if _, err := h.demo.get(); err != nil {
		return chat.Chat{}, err
	}
	return h.journal.AddChat(chat.Chat{Title: "Demo", Demo: true})
}

func (h *Host) startDemoSite() (*demo.Site, error) {
	memo, err := h.journal.Memo(demoPortMemo)
	if err != nil {
		return nil, err
	}
	preferred, _ := strconv.Atoi(memo) // With no memo, 0 is any port.
	site, err := demo.Start(preferred)
	if err != nil || memo != "" {
		return site, err
	}
	_, port, _ := net.SplitHostPort(site.Host())
	if err := h.journal.SetMemo(demoPortMemo, port); err != nil {
		h.log.Warn("demo port not remembered", "error", err)
	}
	return site, nil
}

func (h *Host) isDemoChat(chatID string) bool {
	c, err := h.journal.Chat(chatID)
	return err == nil && c.Demo
}

// isDemoOffer reports whether an offer came from this chat's demo site.
func (h *Host) isDemoOffer(chatID string, offer chat.Offer) bool {
	if !h.isDemoChat(chatID) {
		return false
	}
	site, err := h.demo.get()
	return err == nil && offer.Source == site.Host()
}

// onDemoSite points a demo server's address at this process's demo site.
func (h *Host) onDemoSite(endpoint string) (*url.URL, error) {
	site, err := h.demo.get()
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	address.Host = site.Host()
	return address, nil
}
