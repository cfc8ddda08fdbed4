package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const (
	busyTimeout = 10 * time.Second
	driverName  = "docket-sqlite3"
	// A connection needs no mutex, since it has one user at a time.
	settings = "_busy_timeout=10000&_foreign_keys=on&_synchronous=FULL&_secure_delete=on&_mutex=no"
	// defaultCache limits a connection's page cache to 4,000 KiB.
	defaultCache = "PRAGMA cache_size = -4000"
)

func openSQLite(ctx context.Context, path string, migrations fs.FS) (*DB, error) {
	if !hasCgo {
		return nil, errors.New("this program was built without cgo, which SQLite needs: install a C compiler and build it again with CGO_ENABLED=1")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, unusable(path, err)
	}
	files, err := fs.Glob(migrations, "sqlite/*.sql")
	if err != nil {
		return nil, err
	}
	m := migration{path: path, scripts: migrations, files: files}
	var db *DB
	err = retryWhileInUse(ctx, func() (err error) {
		db, err = m.openCurrent(ctx)
		if !errors.Is(err, errOlder) {
			return err
		}
		if err := m.upgrade(ctx); err != nil {
			return err
		}
		db, err = m.openCurrent(ctx)
		return err
	})
	return db, m.explain(err)
}

func dialSQLite(path string, version int) (*DB, error) {
	writer, err := dial(path, "")
	if err != nil {
		return nil, err
	}
	readers, err := dial(path, "&_query_only=on")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	// SQLite puts the log beside the file that a link leads to.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// A savepoint keeps a copy of each page that its write changes, and temp_store keeps those copies off the disk.
	// A checkpoint every 16 MB of log, and not every 4, copies the pages that all writes touch less often.
	const writerSetup = "PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4000; " + defaultCache
	reading := newConnections(readers, false, running(defaultCache))
	return &DB{
		writer:  newPool(newConnections(writer, false, running(writerSetup)), 1),
		readers: newReaders(reading, max(4, runtime.GOMAXPROCS(0))), longReaders: newLongReaders(reading),
		groups: newGroups(), version: version, logPath: path + "-wal",
	}, nil
}

func busyTimeoutOf(d time.Duration) string {
	return fmt.Sprint("PRAGMA busy_timeout = ", d.Milliseconds())
}

// create makes a missing file here, because SQLite would make it readable by every user.
func create(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func dial(path, moreSettings string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	source := url.URL{Scheme: "file", Path: filepath.ToSlash(path), OmitHost: true, RawQuery: settings + moreSettings}
	return sql.Open(driverName, source.String())
}

// configure runs a PRAGMA outside any transaction. It is for a pool that has one connection.
func (p *pool) configure(ctx context.Context, pragma string) error {
	return p.use(ctx, func(t *Tx) error { return t.script(pragma) })
}

// Outside returns a number that changes whenever another program has written to the SQLite file.
// It uses the writing connection, so it waits for any write that is running.
func (db *DB) Outside(ctx context.Context) (version int64, err error) {
	err = db.writer.use(ctx, func(t *Tx) (err error) {
		version, err = Value[int64](t, `PRAGMA data_version`)
		return err
	})
	return version, err
}

// enableWAL turns on the write-ahead log, which then stays on in the file. It is not in the connection
// string, since that would change a file before we know that it is ours.
func (db *DB) enableWAL(ctx context.Context) error {
	// SQLite skips its busy timeout for this statement when two programs start together.
	start := time.Now()
	for {
		err := db.writer.configure(ctx, "PRAGMA journal_mode = WAL")
		if !Busy(err) || time.Since(start) > busyTimeout {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func unusable(path string, cause error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	return fmt.Errorf("cannot use the database %s (%w): give --db a Docket database or a new file, in a folder that this user can write", path, cause)
}
