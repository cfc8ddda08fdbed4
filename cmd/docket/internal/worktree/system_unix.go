//go:build unix

package worktree

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks a file, or returns [ErrBusy].
func tryLock(path string) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return lock, nil
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrBusy
	}
	return nil, errors.Join(err, lock.Close())
}

// ownSession takes git off the worker's terminal, so that it cannot prompt there, and Ctrl-C does not end a commit halfway.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
