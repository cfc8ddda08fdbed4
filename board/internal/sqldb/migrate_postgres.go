package sqldb

import (
	"context"
	"fmt"
	"io/fs"
)

// Each connection holds a shared advisory lock on the pair (schemaKey, the schema version that its program knows).
// An upgrade uses that to find out whether an earlier Docket is still connected.
// Behind a pooler only [DB.Listen] holds it throughout, and other connections for each transaction.
const schemaKey = `COALESCE(hashtext(current_schema()), 0)`

func lockSchemaVersion(version int) string {
	return fmt.Sprintf("SELECT pg_advisory_lock_shared(%s, %d);", schemaKey, version)
}

func lockSchemaVersionBriefly(version int) string {
	return fmt.Sprintf("SELECT pg_advisory_xact_lock_shared(%s, %d);", schemaKey, version)
}

// earlierNodes tells whether a program at schema version $1 is connected. The first release holds no lock,
// so its connections are found by their name or by what they listen for.
const earlierNodes = `SELECT NOT pg_try_advisory_xact_lock(` + schemaKey + `, $1) OR EXISTS (
	SELECT FROM pg_stat_activity a WHERE datname = current_database() AND (application_name = 'docket' OR query = '` + listen + `')
		AND NOT EXISTS (SELECT FROM pg_locks l WHERE l.pid = a.pid AND locktype = 'advisory' AND objsubid = 2))`

// migratePostgres runs in one transaction under the exclusive lock, so nodes that start together migrate once.
func (db *DB) migratePostgres(ctx context.Context, migrations fs.FS, files []string) error {
	var version int
	readVersion := func(tx *Tx) (err error) {
		version, err = postgresVersion(tx)
		if version > len(files) {
			return fmt.Errorf("it was written by a newer Docket (schema %d; this one knows %d): upgrade Docket to open it", version, len(files))
		}
		return err
	}
	if err := db.Read(ctx, readVersion); err != nil || version == len(files) {
		return err
	}
	return db.writer.transact(ctx, beginWrite, func(tx *Tx) error {
		// No time limits, since a migration may take long, and so may another node's.
		tx.conn.allowSilence(0)
		if err := tx.script("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(" + databaseLock + ")"); err != nil {
			return err
		}
		if err := readVersion(tx); err != nil || version == len(files) {
			return err
		}
		if version > 0 {
			if err := tx.mustHaveNoEarlierNodes(version); err != nil {
				return err
			}
		}
		if err := runScripts(tx, migrations, files[version:]); err != nil {
			return fmt.Errorf("making or upgrading its tables failed, and it is unchanged (%w)", err)
		}
		return tx.Exec(`UPDATE schema_version SET version = $1`, len(files))
	})
}

func (t *Tx) mustHaveNoEarlierNodes(version int) error {
	running, err := Value[bool](t, earlierNodes, version)
	if running {
		return fmt.Errorf("it must be upgraded, but %w: stop every node of the earlier Docket, and try again", errInUse)
	}
	return err
}
