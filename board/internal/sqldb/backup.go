package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Faults lists what the database finds wrong with its own pages, indexes and references. PostgreSQL has pg_amcheck for that.
func (t *Tx) Faults() ([]string, error) {
	if t.Postgres() {
		return nil, nil
	}
	faults, err := Values[string](t, `SELECT integrity_check FROM pragma_integrity_check(20) WHERE integrity_check <> 'ok'
		UNION ALL SELECT DISTINCT 'a row of ' || "table" || ' refers to one of ' || parent || ' that is missing' FROM pragma_foreign_key_check`)
	if damaged(err) {
		return []string{err.Error()}, nil
	}
	return faults, err
}

func backupName(path, why string) string {
	return fmt.Sprintf("%s.%s-%s.bak", path, why, time.Now().UTC().Format("20060102T150405.000"))
}

// Inspect reads a file that should be a Docket database, and neither makes nor changes it.
func Inspect(ctx context.Context, path string, fn func(*Tx) error) error {
	db, err := dial(path, "&mode=rw&_query_only=on")
	if err != nil {
		return err
	}
	reader := newPool(newConnections(db, false, running(defaultCache)), 1)
	defer func() { _ = reader.close() }()
	return reader.transact(ctx, "BEGIN", func(tx *Tx) error {
		version, err := schemaVersion(tx)
		if err == nil && version == 0 {
			err = errBlank
		}
		if err != nil || fn == nil {
			return err
		}
		return fn(tx)
	})
}

var errBlank = errors.New("it is empty")

// copyTo copies a consistent snapshot of a database, which may be in use, to a new file that only this user can read.
func copyTo(ctx context.Context, from, to string) error {
	source, err := dial(from, "&mode=rw")
	if err != nil {
		return err
	}
	defer source.Close()
	conn, err := source.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return vacuumInto(ctx, conn, to)
}

func vacuumInto(ctx context.Context, source *sql.Conn, to string) error {
	// An absolute path cannot be taken for a URI.
	to, err := filepath.Abs(to)
	if err != nil {
		return err
	}
	if err := create(to); err != nil {
		return err
	}
	_, err = source.ExecContext(ctx, "VACUUM INTO ?", to)
	if err != nil {
		_ = os.Remove(to) // half a copy must not pass for a backup
	}
	return err
}

// stage copies from into a temporary folder beside to, checks the copy, and passes its path to use.
func stage(ctx context.Context, from, to string, use func(staged string) error) error {
	if err := Inspect(ctx, from, nil); err != nil {
		return fmt.Errorf("%s is not a whole Docket database (%w)", from, err)
	}
	folder, err := stagingFolder(to)
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	staged := filepath.Join(folder, filepath.Base(from))
	err = copyTo(ctx, from, staged)
	if err == nil {
		err = Inspect(ctx, staged, func(tx *Tx) error {
			faults, err := tx.Faults()
			if len(faults) > 0 {
				return errors.New(faults[0])
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("no sound copy of %s could be made (%w)", from, err)
	}
	return use(staged)
}

// stagingFolder makes a temporary folder beside a file, from which a rename can put it in place.
func stagingFolder(file string) (string, error) {
	folder, err := os.MkdirTemp(filepath.Dir(file), "."+filepath.Base(file)+".partial-")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot write in the folder %s (%w)", filepath.Dir(file), pathErr.Err)
	}
	return folder, err
}

// install moves a file into place, and syncs the folder so that its name is on disk too.
func install(staged, to string) error {
	if err := os.Rename(staged, to); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	_ = folder.Sync() // Windows cannot sync a folder
	return folder.Close()
}

// Snapshot copies a database to a file, which appears only once it is whole.
func Snapshot(ctx context.Context, from, to string) error {
	if _, err := os.Stat(to + "-wal"); err == nil {
		return fmt.Errorf("%s is a database that is in use: name another file", to)
	}
	return stage(ctx, from, to, func(staged string) error { return install(staged, to) })
}

// Restore replaces the database at to with a copy of from, and returns the path at which it kept the old one.
// vet and amend get the path of the copy, and may change or refuse it. vet runs first. amend runs last, while writes
// to the old database are blocked.
func Restore(ctx context.Context, from, to string, vet, amend func(staged string) error) (kept string, err error) {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return "", err
	}
	err = stage(ctx, from, to, func(staged string) error {
		if err := vet(staged); err != nil {
			return err
		}
		kept, err = replace(ctx, staged, to, sync.OnceValue(func() error { return amend(staged) }))
		return err
	})
	return kept, err
}

// mustNotChangeSchemaInUse keeps a restore from being an upgrade, or a downgrade, under a running server.
func mustNotChangeSchemaInUse(ctx context.Context, staged, to string) error {
	var versions []int
	for _, path := range []string{staged, to} {
		err := Inspect(ctx, path, func(tx *Tx) error {
			version, err := schemaVersion(tx)
			versions = append(versions, version)
			return err
		})
		if err != nil {
			return err
		}
	}
	if versions[0] == versions[1] {
		return nil
	}
	alone, err := awaitFileLock(ctx, to)
	if errors.Is(err, errInUse) {
		return fmt.Errorf("it is of another version of Docket, and %w: stop that server, and try again", err)
	} else if err != nil {
		return err
	}
	return alone.close()
}

// replace overwrites the database at to. If that is missing, blank or damaged, it moves the staged file into its place.
func replace(ctx context.Context, staged, to string, amend func() error) (kept string, err error) {
	kept = backupName(to, "replaced")
	_, err = os.Stat(to)
	if err == nil {
		err = mustNotChangeSchemaInUse(ctx, staged, to)
	}
	if err == nil {
		// Through SQLite, so that a server which has it open sees one transaction.
		err = overwrite(ctx, staged, to, func() error {
			if err := amend(); err != nil {
				return err
			}
			return copyTo(ctx, to, kept)
		})
	}
	switch {
	case err == nil:
		return kept, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errBlank), damaged(err):
		if err := amend(); err != nil {
			return "", err
		}
		moved, err := moveAside(to, kept)
		if err != nil {
			return "", err
		}
		if !moved {
			kept = ""
		}
		return kept, install(staged, to)
	}
	return "", fmt.Errorf("cannot replace %s (%w)", to, err)
}

// moveAside renames a database with its write-ahead log, which would otherwise be applied to the next file of that name.
func moveAside(path, aside string) (moved bool, _ error) {
	for _, suffix := range []string{"-shm", "-wal", ""} {
		err := os.Rename(path+suffix, aside+suffix)
		moved = err == nil
		if !moved && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	return moved, nil
}
