package chat

// Match is a message, a tool's result or an attachment that a search found, or with ItemID 0 a title.
type Match struct {
	ChatID string `json:"chatId"`
	Title  string `json:"title"`
	Shelf  Shelf  `json:"shelf,omitempty" ts_type:"'archive' | 'runs'"`
	ItemID int64  `json:"itemId"`
	// Source is the tool's title or the attachment's name. It is empty for a message or a title.
	Source string `json:"source,omitempty"`
	// Attachment says which of the item's attachments matched, from 1.
	Attachment int `json:"attachment,omitempty"`
	// Snippet alternates between plain and matching text, plain first.
	Snippet   []string `json:"snippet"`
	CreatedAt int64    `json:"createdAt"`
}

// Findings are what a search found: titles, then messages, then results and attachments, each newest first.
type Findings struct {
	Matches []Match `json:"matches"`
	// More says that older matches are left out.
	More bool `json:"more"`
	// Unindexed counts the calls and messages whose results and attachments were not searched yet.
	Unindexed int `json:"unindexed"`
	// Problem says why those cannot be indexed now.
	Problem string `json:"problem,omitempty"`
}
