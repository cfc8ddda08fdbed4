package worktree

import (
	"context"
	"errors"
	"os"
	"time"
)

// ErrBusy means that another run still uses the task's worktree.
var ErrBusy = errors.New("an earlier run still uses its worktree")

// lockTimeout is longer than a run needs to stop once it has lost its claim.
const lockTimeout = 2 * time.Minute

// awaitLock takes the lock on a file, which lasts until that is closed or the process dies.
func awaitLock(ctx context.Context, path string) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	for {
		lock, err := tryLock(path)
		if !errors.Is(err, ErrBusy) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(20 * time.Millisecond): // a blocking flock could not be cancelled
		}
	}
}
