//go:build cgo

package store

import (
	"errors"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

func causeOf(err error) (full, damaged bool) {
	failure, _ := errors.AsType[sqlite3.Error](err)
	return failure.Code == sqlite3.ErrFull || errors.Is(failure.SystemErrno, syscall.ENOSPC),
		failure.Code == sqlite3.ErrCorrupt || failure.Code == sqlite3.ErrNotADB
}
