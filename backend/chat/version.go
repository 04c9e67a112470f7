package chat

// Version is one of the messages that Edit and Retry made at one place in a chat.
// It stands for all that followed it too.
type Version struct {
	ID int64
	// FirstID is the same for all versions of a message.
	FirstID int64
	// Shown says that the transcript has this one.
	Shown bool
	// Text and Reply are the starts of the message and of its first reply.
	Text, Reply string
	// Model wrote the reply. It may be empty.
	Model string
}
