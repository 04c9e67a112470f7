// Package toolsearch finds tools by words, and chooses which of a large
// catalog a model is offered. It keeps no state.
package toolsearch

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	maxQueryWords = 64
	// maxIndexedBytes is how much of one field is searched.
	maxIndexedBytes = 8 << 10
	// saturation and lengthPenalty are BM25's k1 and b.
	saturation, lengthPenalty = 1.2, 0.5
	// exactName outweighs any sum of words.
	exactName = 1e6
)

// Rank returns the tools that share a word with query, best first, and equals
// in the order given. A tool that the query names comes before all others.
func Rank(tools []chat.Tool, query string) []chat.Tool {
	wanted := words(query)
	wanted = wanted[:min(len(wanted), maxQueryWords)]
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)

	documents := make([]document, len(tools))
	holders := map[string]float64{}
	var meanLength float64
	for i, tool := range tools {
		documents[i] = index(tool, wanted)
		meanLength += documents[i].length / float64(len(tools))
		for word := range documents[i].weights {
			holders[word]++
		}
	}
	scores := make([]float64, len(tools))
	var found []int
	for i, document := range documents {
		if names(query, tools[i]) {
			scores[i] = exactName
		}
		for _, word := range wanted {
			if weight := document.weights[word]; weight > 0 {
				rarity := math.Log(1 + (float64(len(tools))-holders[word]+0.5)/(holders[word]+0.5))
				scores[i] += rarity * weight / (weight + saturation*(1-lengthPenalty+lengthPenalty*document.length/meanLength))
			}
		}
		if scores[i] > 0 {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	ranked := make([]chat.Tool, len(found))
	for place, i := range found {
		ranked[place] = tools[i]
	}
	return ranked
}

func names(query string, tool chat.Tool) bool {
	query = strings.TrimSpace(query)
	return query != "" && (strings.EqualFold(query, tool.CatalogName) || strings.EqualFold(query, tool.Name))
}

// document holds how much each wanted word counts in one tool.
type document struct {
	weights map[string]float64
	length  float64
}

func index(tool chat.Tool, wanted []string) document {
	result := document{weights: map[string]float64{}}
	add := func(text string, weight float64) {
		for _, word := range words(text) {
			result.length++
			if _, found := slices.BinarySearch(wanted, word); found {
				result.weights[word] += weight
			}
		}
	}
	add(tool.Name, 3)
	add(tool.Server, 2)
	if tool.Title != tool.Name {
		add(tool.Title, 2)
	}
	add(tool.Description, 1)
	var parameters strings.Builder
	for name, schema := range gjson.GetBytes(tool.InputSchema, "properties").ForEach {
		parameters.WriteString(name.Str + " " + schema.Get("description").Str + " ")
	}
	add(parameters.String(), 0.3)
	return result
}

// words splits text and identifiers into stems. A character of a script that
// has no spaces is a word of its own.
func words(text string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range text[:min(len(text), maxIndexedBytes)] {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
			spaced.WriteByte(' ')
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			spaced.WriteString(" " + string(r))
		default:
			spaced.WriteRune(r)
		}
		previous = r
	}
	parts := strings.Fields(strings.ToLower(spaced.String()))
	// "GitHub" must meet "github" as well as "git_hub".
	for whole := range strings.FieldsFuncSeq(text[:min(len(text), maxIndexedBytes)], func(r rune) bool { return !unicode.IsLetter(r) }) {
		if lower := strings.ToLower(whole); lower != whole && !slices.Contains(parts, lower) {
			parts = append(parts, lower)
		}
	}
	parts = slices.DeleteFunc(parts, isFiller)
	for i, word := range parts {
		parts[i] = stem(word)
	}
	return parts
}

func isFiller(word string) bool {
	return slices.Contains([]string{
		"a", "an", "and", "are", "as", "at", "by", "for", "i", "in", "is", "it", "me", "my", "of", "on", "or", "that", "the", "this", "to", "with",
	}, word)
}

// stem lets the common English forms of a word meet: "creates", "creating" and "create".
func stem(word string) string {
	cut := func(suffixes ...string) {
		for _, suffix := range suffixes {
			if rest, found := strings.CutSuffix(word, suffix); found && len(rest) >= 3 {
				word = rest
				return
			}
		}
	}
	if !strings.HasSuffix(word, "ss") {
		cut("s")
	}
	cut("ing", "ed")
	cut("ie", "e", "y", "i")
	return word
}
