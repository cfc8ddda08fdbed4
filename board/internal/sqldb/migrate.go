package sqldb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// applicationID marks a file as Docket's; it spells "DCKT".
const applicationID = 0x44434b54

// erasingSince is a schema by which every file has been compacted once, and overwrites what is deleted. Compacting such a file
// again would only keep the server down for longer.
const erasingSince = 14

var (
	errNewer = errors.New("the schema is newer")
	errOlder = errors.New("the schema is older")
)

// migration brings a SQLite file up to the last of its scripts.
type migration struct {
	path    string
	scripts fs.FS
	files   []string

	found  int    // the file's version
	backup string // the path of the copy made before an upgrade, until that succeeds
}

// readVersion sets m.found. It returns errOlder or errNewer unless the file is blank or up to date.
func (m *migration) readVersion(tx *Tx) (err error) {
	m.found, err = schemaVersion(tx)
	switch {
	case err != nil:
		return err
	case m.found > len(m.files):
		return errNewer
	case m.found > 0 && m.found < len(m.files):
		return errOlder
	}
	return nil
}

// apply runs the missing scripts in one transaction, so that a failure leaves the old version whole.
//
// SQLite can change a CHECK only by rebuilding the table: create new_x, copy the rows, drop x, rename new_x to x, and
// create its indexes again. With foreign keys on, that drop would cascade and delete the rows that refer to x. So, as
// https://sqlite.org/lang_altertable.html#otheralter prescribes, they are off while the scripts run, and are checked
// before the commit. A script that deletes rows must therefore delete their dependents itself.
func (m *migration) apply(ctx context.Context, writer *pool) error {
	// This setting cannot change inside a transaction. The pool has one connection, so the transaction gets the same one.
	if err := writer.configure(ctx, "PRAGMA foreign_keys = OFF"); err != nil {
		return err
	}
	err := writer.transact(ctx, "BEGIN IMMEDIATE", m.runMissing)
	return cmp.Or(err, writer.configure(ctx, "PRAGMA foreign_keys = ON"))
}

func (m *migration) runMissing(tx *Tx) error {
	// Another program may have filled a new file before this one got the lock.
	if m.found == 0 {
		err := m.readVersion(tx)
		if err != nil || m.found > 0 {
			return err
		}
	}
	// A reference that was already broken, say by an edit in the sqlite3 shell, must not make the file impossible to upgrade.
	before, err := brokenReferences(tx)
	if err != nil {
		return err
	}
	if err := runScripts(tx, m.scripts, m.files[m.found:]); err != nil {
		return err
	}
	after, err := brokenReferences(tx)
	if err != nil {
		return err
	}
	for ref, rows := range after {
		if rows > before[ref] {
			return fmt.Errorf("a row of %s would refer to one of %s that is missing", ref.child, ref.parent)
		}
	}
	return m.writeVersion(tx)
}

func (m *migration) writeVersion(tx *Tx) error {
	return tx.script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(m.files)))
}

// reference names the two tables of a foreign key.
type reference struct{ child, parent string }

// brokenReferences counts the rows whose foreign key leads nowhere.
func brokenReferences(tx *Tx) (map[reference]int, error) {
	broken := map[reference]int{}
	err := tx.Rows(func(r Row) error {
		var ref reference
		err := r.Scan(&ref.child, &ref.parent)
		broken[ref]++
		return err
	}, `SELECT "table", parent FROM pragma_foreign_key_check`)
	return broken, err
}

// openCurrent opens a file that is new or needs no upgrade. For any other it returns errOlder or errNewer.
func (m *migration) openCurrent(ctx context.Context) (*DB, error) {
	db, err := dialSQLite(m.path, len(m.files))
	if err != nil {
		return nil, err
	}
	if err := m.initialize(ctx, db); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

func (m *migration) initialize(ctx context.Context, db *DB) error {
	if err := db.Read(ctx, m.readVersion); err != nil {
		return err
	}
	if err := db.enableWAL(ctx); err != nil {
		return err
	}
	if m.found == 0 {
		return m.apply(ctx, db.writer)
	}
	// Writing the same version again finds out now, and not at the first call, if the file cannot be written.
	return db.tryWrite(ctx, func(tx *Tx) error {
		if err := m.readVersion(tx); err != nil {
			return err
		}
		return m.writeVersion(tx)
	})
}

// upgrade needs the file to itself, since an earlier Docket that has it open would go on writing by the old rules.
func (m *migration) upgrade(ctx context.Context) error {
	alone, err := lockFile(ctx, m.path)
	if err != nil {
		return err
	}
	defer func() { _ = alone.close() }()
	err = alone.transact(ctx, "BEGIN", m.readVersion)
	if !errors.Is(err, errOlder) {
		return err // nil if another program has upgraded it meanwhile
	}
	err = alone.use(ctx, func(tx *Tx) error {
		backup := backupName(m.path, fmt.Sprint("schema", m.found))
		if err := vacuumInto(ctx, tx.conn.Conn, backup); err != nil {
			return fmt.Errorf("copying it aside before an upgrade: %w", err)
		}
		m.backup = backup
		if m.found >= erasingSince {
			return nil
		}
		// The first release left deleted text in the search index and in free pages. These two steps erase it.
		if err := tx.optimizeSearch(); err != nil {
			return err
		}
		return tx.script("VACUUM")
	})
	if err != nil {
		return err
	}
	if err := m.apply(ctx, alone); err != nil {
		return err
	}
	m.backup = ""
	return nil
}

// explain turns an error into a sentence for whoever runs the program.
func (m *migration) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNewer):
		return fmt.Errorf("the database %s was written by a newer Docket (schema %d; this one knows %d): upgrade Docket to open it", m.path, m.found, len(m.files))
	case errors.Is(err, errInUse):
		return fmt.Errorf("the database %s must be upgraded, but %w: stop the earlier Docket's server, and try again", m.path, err)
	case m.backup != "":
		return fmt.Errorf("upgrading the database %s failed (%w): it is unchanged, so the earlier Docket still opens it, and a copy is at %s", m.path, err, m.backup)
	default:
		return unusable(m.path, err)
	}
}

// tryWrite gives up at once, with no error, if another program is writing: that may be a long import.
func (db *DB) tryWrite(ctx context.Context, fn func(*Tx) error) error {
	err := db.writer.configure(ctx, busyTimeoutOf(0))
	if err == nil {
		err = db.Write(ctx, fn)
	}
	if err != nil && !Busy(err) {
		return err
	}
	return db.writer.configure(ctx, busyTimeoutOf(busyTimeout))
}

func schemaVersion(tx *Tx) (int, error) {
	var id, version, tables int
	err := tx.Row(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &tables)
	blank := id == 0 && version == 0 && tables == 0
	if err == nil && !blank && id != applicationID {
		err = errors.New("it belongs to another program")
	}
	return version, err
}

func runScripts(tx *Tx, migrations fs.FS, files []string) error {
	for _, file := range files {
		script, err := fs.ReadFile(migrations, file)
		if err != nil {
			return err
		}
		if err := tx.script(string(script)); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}
