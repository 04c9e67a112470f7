package chat

import "fmt"

// KindPaused marks where the built-in agent reached [MaxSteps]; no model sees it.
// It has StatusFailed until the person lets the agent go on.
const KindPaused Kind = "paused"

// MaxSteps pauses a turn in which the model never stops calling tools.
const MaxSteps = 50

// ErrPaused ends a turn that has reached [MaxSteps].
var ErrPaused = fmt.Errorf("the model was still calling tools after %d steps", MaxSteps)
