package chat

// Summary stands in a model's context for a chat's items up to Through. They
// stay in the transcript.
type Summary struct {
	Text    string `json:"text"`
	Through int64  `json:"through"`
}

// Usage counts tokens as the provider reported them. Cached is part of Input.
type Usage struct {
	Input  int64 `json:"input"`
	Cached int64 `json:"cached"`
	Output int64 `json:"output"`
	// Context is the size of the latest request and its reply.
	Context int64 `json:"context"`
	// Cost is in US dollars, as far as the provider reported it.
	Cost float64 `json:"cost,omitempty"`
}
