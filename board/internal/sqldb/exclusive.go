package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"
)

// inUsePatience is long enough for a command to end, or for programs that started together to take turns.
const inUsePatience = 5 * time.Second

var errInUse = errors.New("another program has it open")

func retryWhileInUse(ctx context.Context, try func() error) error {
	for giveUp := time.Now().Add(inUsePatience); ; {
		last := time.Now().After(giveUp)
		if err := try(); last || !errors.Is(err, errInUse) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(300 * time.Millisecond)): // at random, or those that collided would collide again
		}
	}
}

// takeFile gives the only connection to a SQLite file, and keeps all others out until it is closed. With the log on, every open
// connection holds a shared lock on the file, so this notices any program: idle, frozen or of any version.
func takeFile(ctx context.Context, path string) (*pool, error) {
	db, err := dial(path, "&mode=rw")
	if err != nil {
		return nil, err
	}
	alone := newPool(newConnections(db, false, busyTimeoutOf(0)+"; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"), 1)
	if err = alone.use(ctx, func(*Tx) error { return nil }); err == nil {
		return alone, nil
	}
	_ = alone.close()
	if Busy(err) {
		return nil, errInUse
	}
	return nil, err
}

func awaitFile(ctx context.Context, path string) (alone *pool, err error) {
	err = retryWhileInUse(ctx, func() (err error) {
		alone, err = takeFile(ctx, path)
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
	alone, err := awaitFile(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot have the database %s to itself (%w): stop the server, and try again", path, err)
	}
	return &DB{writer: alone, readers: alone, groups: newGroups(), version: db.version}, nil
}
