package host

import "context"

func (h *Host) applyMode(context.Context, string, string) error { return nil }
