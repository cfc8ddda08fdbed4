//go:build !unix

package worktree

import (
	"errors"
	"os"
	"syscall"
)

// These are never called, since a worker does not start on this system.

func tryLock(string) (*os.File, error) { return nil, errors.ErrUnsupported }
func ownSession() *syscall.SysProcAttr { return nil }
