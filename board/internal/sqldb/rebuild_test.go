package sqldb_test

import (
	"io/fs"
	"strings"
	"testing"

	"docket/board/internal/sqldb"
	"docket/migrations"
)

const (
	// questions is a small copy of the real table, with one of those that depend on it.
	questions = `
		CREATE TABLE questions (id INTEGER PRIMARY KEY, kind TEXT NOT NULL CHECK (kind IN ('approval', 'text'))) STRICT;
		CREATE INDEX questions_by_kind ON questions (kind);
		CREATE TABLE addressees (question_id INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE, name TEXT NOT NULL) STRICT;
		INSERT INTO questions VALUES (1, 'approval'), (2, 'text');
		INSERT INTO addressees VALUES (1, 'Ana'), (2, 'Ben');`
	widenKinds = `
		CREATE TABLE new_questions (id INTEGER PRIMARY KEY, kind TEXT NOT NULL CHECK (kind IN ('approval', 'text', 'rating'))) STRICT;
		INSERT INTO new_questions SELECT id, kind FROM questions;
		DROP TABLE questions;
		ALTER TABLE new_questions RENAME TO questions;
		CREATE INDEX questions_by_kind ON questions (kind);`
	breakReference = `INSERT INTO addressees VALUES (99, 'Nobody');`
)

func TestAMigrationCanRebuildATableThatOthersReferTo(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T, path string){
		"a new file": func(*testing.T, string) {},
		"an upgrade": func(t *testing.T, path string) { ok(t, open(t, path, questions).Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			prepare(t, path)
			db := open(t, path, questions, widenKinds)
			gives(t, db, `SELECT name || ' ' || kind FROM addressees JOIN questions ON id = question_id ORDER BY id`, "Ana approval,Ben text")
			write := func(statement string) error {
				return db.Write(t.Context(), func(tx *sqldb.Tx) error { return tx.Exec(statement) })
			}
			ok(t, write(`INSERT INTO questions VALUES (3, 'rating')`))

			// Foreign keys are enforced again, and lead to the new table.
			if write(breakReference) == nil {
				t.Error("a row that refers to nothing was stored")
			}
			ok(t, write(`DELETE FROM questions WHERE id = 1`))
			gives(t, db, `SELECT name FROM addressees`, "Ben")
		})
	}
}

func TestTheRealQuestionsTableCanBeRebuilt(t *testing.T) {
	files, err := fs.Glob(migrations.Files, "sqlite/*.sql")
	ok(t, err)
	var scripts []string
	for _, file := range files[:12] { // the first release's, which never change
		script, err := fs.ReadFile(migrations.Files, file)
		ok(t, err)
		scripts = append(scripts, string(script))
	}
	path := newPath(t)
	db := open(t, path, scripts...)
	var definitions []string // the table's, and then its indexes'
	ok(t, db.Read(t.Context(), func(tx *sqldb.Tx) (err error) {
		definitions, err = sqldb.Values[string](tx, `SELECT sql FROM sqlite_schema WHERE tbl_name = 'questions' AND sql IS NOT NULL ORDER BY type DESC`)
		return err
	}))
	ok(t, db.Close())
	// The task and the people are left out, since the rebuild does not touch them.
	byAnotherProgram(t, path, `
		INSERT INTO questions (id, public_id, task_id, attempt, kind, fingerprint, editable, asked_at, state, prompt, options, fields, details, exact_action)
			VALUES (7, 'q', 1, 1, 'text', '', 0, 0, 'open', 'Which?', '[]', '[]', '', '');
		INSERT INTO addressees VALUES (7, 1), (7, 2);`)

	widened := strings.NewReplacer("TABLE questions", "TABLE new_questions", "'form')", "'form', 'rating')").Replace(definitions[0])
	rebuild := widened + `; INSERT INTO new_questions SELECT * FROM questions; DROP TABLE questions; ALTER TABLE new_questions RENAME TO questions;` +
		strings.Join(definitions[1:], ";")
	db = open(t, path, append(scripts, rebuild)...)
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error { return tx.Exec(`UPDATE questions SET kind = 'rating'`) }))
	gives(t, db, `SELECT kind || person_id FROM addressees JOIN questions ON id = question_id`, "rating1,rating2")
}

func TestAMigrationThatBreaksAReferenceIsRolledBack(t *testing.T) {
	const loseQuestion = widenKinds + `DELETE FROM questions WHERE id = 2;`
	t.Run("a new file", func(t *testing.T) {
		path := newPath(t)
		contains(t, refusal(t, path, questions, loseQuestion), "addressees", "questions", "missing")
		gives(t, open(t, path, notes), `SELECT name FROM sqlite_schema`, "notes")
	})
	t.Run("an upgrade", func(t *testing.T) {
		path := newPath(t)
		ok(t, open(t, path, questions).Close())
		contains(t, refusal(t, path, questions, loseQuestion), "addressees", "questions", "missing", "unchanged")
		db := open(t, path, questions)
		gives(t, db, `SELECT name FROM addressees JOIN questions ON id = question_id ORDER BY id`, "Ana,Ben")
		gives(t, db, `SELECT count(*) FROM sqlite_schema WHERE sql LIKE '%rating%'`, "0")
	})
}

// The sqlite3 shell has foreign keys off, so a row that was deleted there can leave others behind.
func TestAReferenceThatWasAlreadyBrokenDoesNotStopAnUpgrade(t *testing.T) {
	path := newPath(t)
	ok(t, open(t, path, questions).Close())
	byAnotherProgram(t, path, breakReference)
	contains(t, refusal(t, path, questions, breakReference), "missing", "unchanged")
	gives(t, open(t, path, questions, widenKinds), `SELECT name FROM addressees`, "Ana,Ben,Nobody")
}
