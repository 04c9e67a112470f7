package chat

// Shelf says where the window lists a chat. A new message brings any chat back to the main list,
// but for the first message of a run.
type Shelf string

// The shelves.
const (
	ShelfMain    Shelf = ""
	ShelfArchive Shelf = "archive"
	// ShelfRuns has the chats that `dowser run` began and nobody has gone on with.
	ShelfRuns Shelf = "runs"
)
