package chat

// EventType says what an Event reports.
type EventType string

// The types of event. Each carries the whole new value, so applying one twice
// does no harm.
const (
	// EventChat carries Chat: new, retitled, started or stopped running.
	EventChat        EventType = "chat"
	EventChatDeleted EventType = "chatDeleted"
	// EventItem carries Item: new or changed. Streamed text only ever grows.
	EventItem EventType = "item"
	// EventRewound carries Item: it and all after it have left the transcript.
	EventRewound EventType = "rewound"
	// EventSwitched carries Item: that version of a message is shown now, with all that followed it. Take a new snapshot.
	EventSwitched EventType = "switched"
	// EventApproval carries Approval: a question is open.
	EventApproval EventType = "approval"
	// EventApprovalClosed carries Approval: it was answered or withdrawn.
	EventApprovalClosed EventType = "approvalClosed"
	// EventNudge carries Nudge: new or changed.
	EventNudge EventType = "nudge"
	// EventAppState carries AppState: new or changed.
	EventAppState EventType = "appState"
	// EventAppContexts carries AppContexts, all that the chat has. It is left out when empty.
	EventAppContexts EventType = "appContexts"
	// EventAppStorageCleared carries AppStorageID: the Apps that run with it should start again.
	EventAppStorageCleared EventType = "appStorageCleared"
	// EventAppCall carries AppCall, which waits for its answer.
	EventAppCall EventType = "appCall"
	// EventPins says that a pinned App was added, changed or removed.
	EventPins EventType = "pins"
	// EventQueue carries Queue, which is left out when empty.
	EventQueue EventType = "queue"
	// EventSignIn carries SignIn: begun or over.
	EventSignIn EventType = "signIn"
	// EventServers says that servers, their state or their tools changed.
	EventServers EventType = "servers"
	// EventSites says that the list of probed sites changed.
	EventSites EventType = "sites"
	// EventDirectory says that the directory, or the progress of its download, changed.
	EventDirectory EventType = "directory"
	// EventSkills says that the installed skills changed.
	EventSkills EventType = "skills"
	// EventSettings says that a setting, such as the theme, changed.
	EventSettings EventType = "settings"
)

// Event is one change. Seq counts up from 1 without gaps within a process.
type Event struct {
	Seq      int64     `json:"seq"`
	Type     EventType `json:"type" ts_type:"'chat' | 'chatDeleted' | 'item' | 'rewound' | 'switched' | 'approval' | 'approvalClosed' | 'nudge' | 'appState' | 'appContexts' | 'appStorageCleared' | 'appCall' | 'pins' | 'queue' | 'signIn' | 'servers' | 'sites' | 'directory' | 'skills' | 'settings'"`
	ChatID   string    `json:"chatId,omitempty"`
	Chat     *Chat     `json:"chat,omitempty"`
	Item     *Item     `json:"item,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
	Nudge    *Nudge    `json:"nudge,omitempty"`
	AppState *AppState `json:"appState,omitempty"`
	AppCall  *AppCall  `json:"appCall,omitempty"`
	Queue    []Item    `json:"queue,omitempty"`
	SignIn   *SignIn   `json:"signIn,omitempty"`

	AppContexts  []AppContext `json:"appContexts,omitempty"`
	AppStorageID int64        `json:"appStorageId,omitempty"`
}
