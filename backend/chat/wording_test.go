package chat_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestSpellDuration(t *testing.T) {
	for span, want := range map[time.Duration]string{
		50 * time.Millisecond: "0.05 seconds", time.Second: "1 second", 59700 * time.Millisecond: "1 minute",
		90 * time.Second: "1 minute 30 seconds", 10 * time.Minute: "10 minutes", 2*time.Hour + 65*time.Second: "2 hours 1 minute",
	} {
		require.Equal(t, want, chat.SpellDuration(span))
	}
}

func TestWithoutHTML(t *testing.T) {
	for text, want := range map[string]string{
		"upstream: <html>\r\n<head><title>502 Bad Gateway</title></head><body><h1>x</h1></body></html>; retry": "upstream: 502 Bad Gateway; retry",
		"<html><body><h1>503 Service Unavailable</h1>\nNo server is available.</body></html>":                  "503 Service Unavailable No server is available.",
		"<!DOCTYPE HTML><style>p{}</style><h1>Down</h1><p>Back &amp; soon</p><div cla":                         "Down Back & soon",
		"<html><body></body></html>":        "an empty web page",
		"no <title> in the feed, and a < b": "no <title> in the feed, and a < b",
	} {
		require.Equal(t, want, chat.WithoutHTML(text))
	}
}

func TestNoServerTakesTheTitleOfAnother(t *testing.T) {
	titles := chat.ServerTitles([]chat.Server{
		{Name: "budget", Title: "Acme\nBudget"}, {Name: "github"}, {Name: "other", Title: "GitHub"}, {Name: "a", Title: "Twin"}, {Name: "b", Title: "Twin"},
	})
	require.Equal(t, map[string]string{"budget": "Acme Budget", "github": "github", "other": "GitHub (other)", "a": "Twin (a)", "b": "Twin (b)"}, titles)
}
