package store

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	maxTitleMatches, maxMessageMatches, maxExtractMatches = 20, 50, 20
	maxQueryWords                                         = 16
	// snippetMark stands around each match. It is a noncharacter, so no text has it.
	snippetMark = "\uFDD0"
)

// corpus is one kind of text to search. Both queries take what is sought, a limit and snippetMark.
// In both, CROSS JOIN keeps the first table outermost, so that the search stops at the limit.
type corpus struct {
	byIndex, byScan string
	limit           int
}

const (
	// SQLite knows the letter case of ASCII alone, so it passes every other title on.
	searchTitles = `SELECT id, title, shelf, 0, '', 0, title, updated_at FROM chats
		WHERE deleted_at IS NULL AND (instr(lower(title), ?) OR octet_length(title) > length(title)) ORDER BY updated_at DESC`

	messagesByIndex = `SELECT chats.id, title, shelf, items.id, '', 0, snippet(words, ?3, ?3, '…', -1, 20), items.created_at
		FROM words CROSS JOIN items ON items.id = docid CROSS JOIN chats ON chats.id = chat_id
		WHERE words MATCH ?1 AND NOT replaced AND deleted_at IS NULL ORDER BY docid DESC LIMIT ?2`
	messagesByScan = `SELECT chats.id, title, shelf, items.id, '', 0,
			replace(substr(text, max(1, instr(text, ?1) - 30), 100), ?1, ?3 || ?1 || ?3), items.created_at
		FROM items CROSS JOIN chats ON chats.id = chat_id
		WHERE kind IN ('user', 'assistant') AND instr(text, ?1) AND NOT replaced AND deleted_at IS NULL ORDER BY items.id DESC LIMIT ?2`

	// The words of rest were no neighbours in the text, so a match among them is shown alone.
	extractsByIndex = `SELECT chats.id, title, shelf, items.id, source, attachment,
			iif(octet_length(extracts.rest) = 0 OR instr(snippet(extract_words, ?3, ?3, '…', 0, 20), ?3), snippet(extract_words, ?3, ?3, '…', 0, 20),
				'…' || trim(snippet(extract_words, ?3, ?3, '', 1, 1)) || '…'),
			items.created_at
		FROM extract_words CROSS JOIN extracts ON extracts.id = docid CROSS JOIN items ON items.id = item_id CROSS JOIN chats ON chats.id = chat_id
		WHERE extract_words MATCH ?1 AND NOT replaced AND deleted_at IS NULL ORDER BY docid DESC LIMIT ?2`
	extractsByScan = `SELECT chats.id, title, shelf, items.id, source, attachment,
			replace(iif(instr(head, ?1), substr(head, max(1, instr(head, ?1) - 30), 100), '…' || ?1 || '…'), ?1, ?3 || ?1 || ?3), items.created_at
		FROM extracts CROSS JOIN items ON items.id = item_id CROSS JOIN chats ON chats.id = chat_id
		WHERE (instr(head, ?1) OR instr(rest, ?1)) AND NOT replaced AND deleted_at IS NULL ORDER BY extracts.id DESC LIMIT ?2`
)

func scanMatch(rows *sql.Rows) (chat.Match, error) {
	var match chat.Match
	var snippet string
	err := rows.Scan(&match.ChatID, &match.Title, &match.Shelf, &match.ItemID, &match.Source, &match.Attachment, &snippet, &match.CreatedAt)
	match.Snippet = strings.Split(snippet, snippetMark)
	return match, err
}

// Search returns the newest titles, messages, results and attachments with all the words of query. The last
// word may be unfinished. Nothing in query is syntax. It sees results and attachments once [Store.Index] has.
func (r *Reader) Search(query string) (chat.Findings, error) {
	found := chat.Findings{Matches: []chat.Match{}}
	query = strings.TrimSpace(query)
	if query == "" {
		return found, nil
	}
	add := func(matches []chat.Match, limit int) {
		found.Matches = append(found.Matches, matches[:min(len(matches), limit)]...)
		found.More = found.More || len(matches) > limit
	}
	titles, err := r.searchTitles(query)
	if err != nil {
		return found, err
	}
	add(titles, maxTitleMatches)
	for _, text := range []corpus{{messagesByIndex, messagesByScan, maxMessageMatches}, {extractsByIndex, extractsByScan, maxExtractMatches}} {
		matches, err := r.searchIn(text, query)
		if err != nil {
			return found, err
		}
		add(matches, text.limit)
	}
	err = r.db.QueryRow("SELECT count(*) FROM unindexed").Scan(&found.Unindexed)
	return found, r.db.explain(err)
}

// searchTitles finds each word anywhere in a title, also within a longer one.
func (r *Reader) searchTitles(query string) ([]chat.Match, error) {
	var words []string
	for word := range strings.FieldsSeq(folded(query)) {
		words = append(words, cmp.Or(strings.Trim(word, `"'“”‘’,;*`), word))
	}
	if len(words) == 0 {
		return nil, nil
	}
	candidates, err := list(r.db, scanMatch, searchTitles, words[0])
	return slices.DeleteFunc(candidates, func(match chat.Match) bool {
		title := folded(match.Title)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(title, word) })
	}), err
}

// folded returns text in lower case and without accents. The marks of other scripts stay, as they make other letters.
func folded(text string) string {
	return strings.Map(func(c rune) rune {
		if '\u0300' <= c && c <= '\u036F' {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(c)) // Some capitals have two small forms.
	}, norm.NFD.String(text))
}

// searchIn returns one match more than the limit, if there is one.
func (r *Reader) searchIn(text corpus, query string) ([]chat.Match, error) {
	words := strings.FieldsFunc(query, separatesWords)
	if len(words) == 0 || strings.ContainsFunc(query, needsNoSpaces) {
		return list(r.db, scanMatch, text.byScan, query, text.limit+1, snippetMark)
	}
	terms := `"` + strings.Join(words[:min(len(words), maxQueryWords)], `" "`)
	// A whole word is read lazily; a prefix reads all of its matches first.
	matches, err := list(r.db, scanMatch, text.byIndex, terms+`"`, text.limit+1, snippetMark)
	if err != nil || len(matches) > text.limit {
		return matches, err
	}
	return list(r.db, scanMatch, text.byIndex, terms+`*"`, text.limit+1, snippetMark)
}

func separatesWords(c rune) bool { return !unicode.In(c, unicode.L, unicode.N, unicode.M) }

// needsNoSpaces reports a letter of a script that does without the spaces by which the index knows words.
func needsNoSpaces(c rune) bool {
	return unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
