package sqldb_test

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	"docket/board/internal/sqldb"
)

// counter recalls how many notes have a body that is not empty, and counts how often that is read from the database.
type counter struct{ loads int }

func (c *counter) finds(want int) func(*sqldb.Tx) error {
	return func(tx *sqldb.Tx) error {
		got, err := sqldb.RecallRow(tx, func(r sqldb.Row) (int, error) {
			c.loads++
			return sqldb.ScanValue[int](r)
		}, `SELECT count(*) FROM notes WHERE body <> $1`, "")
		if err == nil && got != want {
			return fmt.Errorf("it counts %d notes; want %d", got, want)
		}
		return err
	}
}

func inTurn(steps ...func(*sqldb.Tx) error) func(*sqldb.Tx) error {
	return func(tx *sqldb.Tx) (err error) {
		for _, step := range steps {
			err = cmp.Or(err, step(tx))
		}
		return err
	}
}

func running(statement string) func(*sqldb.Tx) error {
	return func(tx *sqldb.Tx) error { return tx.Exec(statement) }
}

func TestWhatIsRecalledIsNeverStale(t *testing.T) {
	path, c := newPath(t), new(counter)
	db := open(t, path, notes)
	bothFind := func(want int) {
		t.Helper()
		ok(t, db.Read(t.Context(), c.finds(want)))
		ok(t, db.Write(t.Context(), c.finds(want)))
	}
	bothFind(1)
	if bothFind(1); c.loads != 2 {
		t.Errorf("it loaded %d times; want once for each connection", c.loads)
	}
	ok(t, db.Write(t.Context(), inTurn(addNote, c.finds(2), func(*sqldb.Tx) error { return db.Read(t.Context(), c.finds(1)) })))
	bothFind(2)
	byAnotherProgram(t, path, `INSERT INTO notes (body) VALUES ('theirs')`)
	bothFind(3)

	// What is loaded after a write that its snapshot does not see must not be kept past it.
	ok(t, db.Write(t.Context(), addNote))
	ok(t, db.Read(t.Context(), inTurn(func(*sqldb.Tx) error { return db.Write(t.Context(), addNote) }, c.finds(4))))
	bothFind(5)

	backup := newPath(t)
	ok(t, sqldb.Snapshot(t.Context(), path, backup))
	ok(t, db.Write(t.Context(), addNote))
	bothFind(6)
	asItIs := func(string) error { return nil }
	_, err := sqldb.Restore(t.Context(), backup, path, asItIs, asItIs)
	ok(t, err)
	bothFind(5)
}

func TestTheWriterForgetsWhatItsOwnStatementsMayChange(t *testing.T) {
	const folders = `CREATE TABLE folders (id INTEGER PRIMARY KEY); INSERT INTO folders VALUES (1);
		ALTER TABLE notes ADD COLUMN folder INTEGER REFERENCES folders ON DELETE CASCADE; UPDATE notes SET folder = 1;`
	for statement, want := range map[string]struct{ notes, loads int }{
		`INSERT INTO folders (id) VALUES (2)`:             {1, 1},
		`UPDATE folders SET id = 1`:                       {1, 1},
		`INSERT INTO notes (body) VALUES ('more')`:        {2, 2},
		`INSERT INTO notes(body) VALUES ('more')`:         {2, 2},
		`INSERT INTO "notes" (body) VALUES ('more')`:      {2, 2},
		`INSERT INTO main.NOTES (body) VALUES ('more')`:   {2, 2},
		"UPDATE notes\nSET body = ''":                     {0, 2},
		`UPDATE OR IGNORE notes SET body = ''`:            {0, 2},
		`WITH x AS (SELECT 1) UPDATE notes SET body = ''`: {0, 2},
		`DELETE FROM folders`:                             {0, 2},
		`INSERT OR REPLACE INTO folders (id) VALUES (1)`:  {0, 2},
	} {
		t.Run(statement, func(t *testing.T) {
			db, c := open(t, newPath(t), notes+folders), new(counter)
			ok(t, db.Write(t.Context(), c.finds(1)))
			ok(t, db.Write(t.Context(), inTurn(running(statement), c.finds(want.notes))))
			if c.loads != want.loads {
				t.Errorf("it loaded %d times; want %d", c.loads, want.loads)
			}
		})
	}
}

func TestWhatWasRolledBackIsNotRecalled(t *testing.T) {
	inGroups(t, func(t *testing.T, db *sqldb.DB, _ func() int64) {
		c := new(counter)
		refuse := func(*sqldb.Tx) error { return errors.New("refused") }
		outcomes(t, together(t, db,
			inTurn(addNote, c.finds(2), refuse), // as a leader
			c.finds(1),
			inTurn(addNote, c.finds(2), refuse), // as a follower
			c.finds(1),
			addNote,
			c.finds(2),
			refuse,
			c.finds(2),
			c.finds(2),
		), "refused", "", "refused", "", "", "", "refused", "", "")
		if c.loads != 6 {
			t.Errorf("it loaded %d times; want 6, since only the last follower can recall", c.loads)
		}
	})
}

func TestARefusedReadKeepsWhatIsRecalled(t *testing.T) {
	db, c, refusal := open(t, newPath(t), notes), new(counter), errors.New("refused")
	if err := db.Read(t.Context(), inTurn(c.finds(1), func(*sqldb.Tx) error { return refusal })); !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	if ok(t, db.Read(t.Context(), c.finds(1))); c.loads != 1 {
		t.Errorf("it loaded %d times; want once", c.loads)
	}
}

func TestALateRowIsNotHiddenByWhatIsRecalled(t *testing.T) {
	late := func(tx *sqldb.Tx) error { return tx.InsertLate(`notes (body)`, "late") }
	c := new(counter)
	ok(t, open(t, newPath(t), notes).Write(t.Context(), inTurn(c.finds(1), late, c.finds(2))))
}
