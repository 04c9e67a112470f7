//go:build linux && !amd64

package landlock

func (*supervisor) olderFileHandlers() map[uint32]handler { return nil }
