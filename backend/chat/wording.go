package chat

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
	"time"
)

// SpellDuration writes a length of time as a person would, in at most two units: "1 minute 30 seconds".
func SpellDuration(span time.Duration) string {
	switch seconds := int64(span.Round(time.Second) / time.Second); {
	case span < time.Second:
		return fmt.Sprintf("%g seconds", max(span, 0).Round(time.Millisecond).Seconds())
	case seconds < 60:
		return countOf(seconds, "second")
	case seconds < 3600:
		return twoUnits(seconds, "minute", "second")
	}
	return twoUnits(int64(span.Round(time.Minute)/time.Minute), "hour", "minute")
}

// twoUnits writes a number of the small unit, of which sixty make the large one.
func twoUnits(number int64, large, small string) string {
	if number%60 == 0 {
		return countOf(number/60, large)
	}
	return countOf(number/60, large) + " " + countOf(number%60, small)
}

func countOf(number int64, unit string) string {
	if number == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", number, unit)
}

// WithoutHTML replaces a web page in an error's text, such as a proxy's, with its title or else its words.
// A tag that is only mentioned stays.
func WithoutHTML(text string) string {
	if !strings.Contains(text, "</") {
		return text
	}
	// The patterns are compiled here, so that they cost nothing until there is such an error.
	place := regexp.MustCompile(`(?is)<(?:!doctype html|html|head|body|title|h1)[\s>].*</(?:html|head|body|title|h1|p)>`).FindStringIndex(text)
	if place == nil {
		return text
	}
	page, rest := text[place[0]:place[1]], text[place[1]:]
	if !strings.HasSuffix(strings.ToLower(page), "</html>") && strings.Contains(rest, "<") {
		page, rest = page+rest, "" // The page was cut short.
	}
	var title string
	if found := regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`).FindStringSubmatch(page); found != nil {
		title = strings.TrimSpace(found[1])
	}
	words := regexp.MustCompile(`(?is)<script.*?(?:</script>|$)|<style.*?(?:</style>|$)|<[^>]*>?`).ReplaceAllString(cmp.Or(title, page), " ")
	words = strings.Join(strings.Fields(html.UnescapeString(words)), " ")
	return text[:place[0]] + cmp.Or(words, "an empty web page") + rest
}
