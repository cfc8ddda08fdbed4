package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"
)

// inUseTimeout is long enough for a command to end, or for programs that started together to take turns.
const inUseTimeout = 5 * time.Second

var errInUse = errors.New("another program has it open")

func retryWhileInUse(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(inUseTimeout)
	for {
		last := time.Now().After(deadline)
		err := try()
		if last || !errors.Is(err, errInUse) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(300 * time.Millisecond)): // jitter, so that two programs do not collide again
		}
	}
}

// lockFile opens the only connection to a SQLite file, and keeps all others out until it is closed. In WAL mode every open
// connection holds a shared lock on the file, so this notices any program: idle, frozen or of any version.
func lockFile(ctx context.Context, path string) (*pool, error) {
	db, err := dial(path, "&mode=rw")
	if err != nil {
		return nil, err
	}
	alone := newPool(newConnections(db, false, running(busyTimeoutOf(0)+"; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")), 1)
	err = alone.use(ctx, func(*Tx) error { return nil }) // connects, and so takes the lock
	if err == nil {
		return alone, nil
	}
	_ = alone.close()
	if Busy(err) {
		return nil, errInUse
	}
	return nil, err
}

func awaitFileLock(ctx context.Context, path string) (alone *pool, err error) {
	err = retryWhileInUse(ctx, func() (err error) {
		alone, err = lockFile(ctx, path)
		return err
	})
	return alone, err
}

// OpenExclusive is [Open] for a SQLite file that no other program may have open until it is closed. It has one connection.
func OpenExclusive(ctx context.Context, path string, migrations fs.FS) (*DB, error) {
	db, err := openSQLite(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	alone, err := awaitFileLock(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot have the database %s to itself (%w): stop the server, and try again", path, err)
	}
	return &DB{writer: alone, readers: alone, longReaders: alone, groups: newGroups(), version: db.version}, nil
}
