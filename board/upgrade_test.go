package board_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"database/sql"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/internal/sqldb"
	"docket/board/notify"
	"docket/migrations"
)

var keepFixture = flag.Bool("keep-fixture", false, "write the present schema's database to testdata")

func fixture(version int) string { return fmt.Sprintf("testdata/schema-%02d.db.gz", version) }

// writeFixture fills a board. Its task WEB-1 holds the token and the handle in its description, since only hashes are stored.
func writeFixture(t *testing.T, file string) {
	b := boardtest.New(t, board.Options{})
	b.Project(board.NewProject{Key: "WEB"})
	ana := b.Person("Ana", board.Admin)
	bot := b.Assistant(ana, account.NewToken{Assistant: "bot"})
	try(b.CreateTask(ctx, bot.Actor, board.NewTask{Title: "회의록 plan", Labels: []string{"bug"}, Checklist: []string{"Step"}, Due: "2027-04-01"})).must(t)
	try(b.CreateTask(ctx, bot.Actor, board.NewTask{Title: "Later", BlockedBy: []string{"WEB-1"}, Subtasks: []board.NewSubtask{{Title: "Part"}}})).must(t)
	try(b.CreateTask(ctx, bot.Actor, board.NewTask{Title: "Done"})).must(t)
	try(b.FinishTask(ctx, bot.Actor, board.Finish{Task: "WEB-4", Status: board.Completed, Result: "42"})).must(t)
	claim := try(b.ClaimTask(ctx, bot.Actor, board.NewClaim{Task: "WEB-1", RequestID: "once"})).must(t).ClaimID
	given := try(b.Ask(ctx, bot.Actor, board.NewQuestion{ClaimID: claim, Kind: board.Approval, Prompt: "Ship?", ExactAction: "make ship"})).must(t)
	try(b.AnswerQuestion(ctx, ana.Actor, board.NewAnswer{Question: given.Question.ID})).must(t)
	open := try(b.Ask(ctx, bot.Actor, board.NewQuestion{ClaimID: claim, Kind: board.Text, Prompt: "Which?", To: []string{"Ana"}})).must(t).Question.ID
	_, _, err := b.AddComment(ctx, bot.Actor, board.NewComment{Task: "WEB-1", Body: "Look, @Ana"})
	ok(t, err)
	secrets := bot.Token + " " + open
	secrets += " " + try(b.WaitWithHandle(ctx, bot.Actor, board.Wait{Question: open})).must(t).ID
	_, _, err = b.Attach(ctx, bot.Actor, board.NewAttachment{Task: "WEB-1", Name: "a.txt", Content: strings.NewReader("abc")})
	ok(t, err)
	try(b.Notifications.AddChannel(ctx, ana.Actor, notify.NewChannel{Kind: notify.EmailChannel, Address: ana.Email})).must(t)
	try(b.Accounts.RegisterClient(ctx, account.OAuthClient{Redirects: []string{"https://client.example/"}}, "")).must(t)
	try(b.Import(ctx, ana.Actor, foreign(board.PortableTask{ID: "A-1", Assignee: board.PortableWho{Name: "Zed"}}), board.Import{Project: "OLD"})).must(t)
	try(b.UpdateTask(ctx, ana.Actor, board.TaskChange{Task: "WEB-1", Description: secrets})).must(t)
	ok(t, b.Close())

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	try(w.Write(try(os.ReadFile(b.Path)).must(t))).must(t)
	ok(t, w.Close())
	ok(t, os.WriteFile(file, packed.Bytes(), 0o600))
}

// These give a query for each table, for all of the columns that it has now. An upgrade rewrites a search index's own tables,
// and SQLite starts a table's sequence at zero even for an INSERT that adds no row. An upgrade may refill search_backlog.
const (
	sqliteDumps = `SELECT group_concat('SELECT COALESCE(group_concat(r, char(10) ORDER BY r), '''') FROM (SELECT concat_ws(''|'', '
			|| (SELECT group_concat('quote("' || name || '")') FROM pragma_table_info(t.name)) || ') r FROM ' || t.name
			|| iif(t.name = 'sqlite_sequence', ' WHERE seq > 0', '') || ')', ';')
		FROM sqlite_schema t WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%' AND name NOT LIKE '%_terms_s%' AND name <> 'search_backlog'`
	postgresDumps = `SELECT string_agg(format('SELECT COALESCE(string_agg(r, chr(10) ORDER BY r), '''') FROM (SELECT ROW(%s)::text r FROM %I) s', names, table_name), ';')
		FROM (SELECT table_name, string_agg(quote_ident(column_name), ', ') names FROM information_schema.columns
			WHERE table_schema = 'public' AND table_name NOT IN ('schema_version', 'search_backlog') GROUP BY table_name) t`
)

// A new migration needs a fixture, which is then never written again:
//
//	go test ./board -run EachEarlierSchema -keep-fixture
func TestADatabaseOfEachEarlierSchemaOpensWhole(t *testing.T) {
	readsTheFile(t)
	latest := len(try(fs.Glob(migrations.Files, "sqlite/*.sql")).must(t))
	if *keepFixture {
		writeFixture(t, fixture(latest))
	}
	for version := 1; version <= latest; version++ {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			t.Parallel()
			path := unpackFixture(t, version)
			read := textReader(t, "sqlite3", path)
			equal(t, read(`PRAGMA user_version`), fmt.Sprint(version))
			upgraded(t, path, read, sqliteDumps).goesOn(version)
		})
	}
}

// PostgreSQL's first schema is SQLite's eleventh, so each of its own is filled from a fixture.
func TestAPostgreSQLDatabaseOfEachEarlierSchemaOpensWhole(t *testing.T) {
	readsTheFile(t)
	for i := range try(fs.Glob(migrations.Files, "postgres/*.sql")).must(t) {
		version, twin := i+1, i+11
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			address := boardtest.Postgres(t)
			t.Parallel()
			from, to := openAt(t, unpackFixture(t, twin), "sqlite", twin), openAt(t, address, "postgres", version)
			ok(t, from.Read(ctx, func(from *sqldb.Tx) error {
				return to.Write(ctx, func(to *sqldb.Tx) error {
					tables, err := to.Tables()
					for _, table := range tables {
						// A migration can leave a row, which the fixture's replaces.
						err = cmp.Or(err, to.LockAll(), to.Exec(`DELETE FROM `+table), to.CopyTable(from, table))
					}
					return err
				})
			}))
			ok(t, to.Close())
			read := textReader(t, "pgx", address)
			equal(t, read(`SELECT version FROM schema_version`), fmt.Sprint(version))
			upgraded(t, address, read, postgresDumps).goesOn(twin)
		})
	}
}

func unpackFixture(t *testing.T, version int) (path string) {
	path = filepath.Join(t.TempDir(), "docket.db")
	ok(t, os.WriteFile(path, gunzip(t, fixture(version)), 0o600))
	if version < 12 {
		// These have no question with an addressee, which that migration must mark.
		textReader(t, "sqlite3", path)(`INSERT INTO addressees SELECT q.id, a.id FROM questions q, actors a
			WHERE q.state = 'open' AND a.email = 'ana@example.com' RETURNING person_id`)
	}
	return path
}

// openAt opens a database as a Docket did that had only so many of a folder's migrations.
func openAt(t *testing.T, location, folder string, version int) *sqldb.DB {
	known := fstest.MapFS{}
	for _, name := range try(fs.Glob(migrations.Files, folder+"/*.sql")).must(t)[:version] {
		known[name] = &fstest.MapFile{Data: try(fs.ReadFile(migrations.Files, name)).must(t)}
	}
	db := try(sqldb.Open(ctx, location, known)).must(t)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func textReader(t *testing.T, driver, location string) func(query string) string {
	db := try(sql.Open(driver, location)).must(t)
	db.SetMaxIdleConns(0) // an upgrade is refused while the database is open
	t.Cleanup(func() { ok(t, db.Close()) })
	return func(query string) (text string) {
		ok(t, db.QueryRowContext(ctx, query).Scan(&text))
		return text
	}
}

// upgraded opens a board, and holds it to every value that it had before.
func upgraded(t *testing.T, location string, read func(string) string, dumps string) *world {
	queries := strings.Split(read(dumps), ";")
	before := pluck(queries, read)
	w := &world{Board: boardtest.New(t, board.Options{Path: location}), t: t}
	same(t, pluck(queries, read), before...)
	w.sound()
	return w
}

// goesOn uses what a fixture holds.
func (w *world) goesOn(version int) {
	t, task := w.t, w.get("WEB-1")
	secrets := strings.Fields(task.Description)
	session := try(w.Accounts.SignIn(ctx, account.Credentials{Email: "ana@example.com", Password: password})).must(t)
	w.ana, w.bot = try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t), try(w.Accounts.ActorForToken(ctx, secrets[0], board.Scope{})).must(t)
	equal(t, task.Questions[0].Answer.ExactAction+" by "+task.Questions[0].Answer.By.Name, "make ship by Ana")
	equal(t, task.Questions[0].Answer.Imported, false)
	equal(t, w.get("WEB-4").Outcome.Result, "42")
	equal(t, try(w.Insights(ctx, w.ana, "WEB", 1)).must(t).Whole.Ended[board.Completed], 1)
	same(t, w.list(w.bot, board.TaskFilter{Query: "회의"}), "WEB-1")
	w.answer(w.ana, board.NewAnswer{Question: secrets[1], Value: "This"}).must(t)
	if version >= 2 {
		equal(t, try(w.Handle(ctx, w.bot, secrets[2])).must(t).Status, board.Completed)
	}
	if version >= 3 {
		equal(t, string(try(io.ReadAll(try(w.OpenAttachment(ctx, w.bot, task.Attachments[0].ID)).must(t).Content)).must(t)), "abc")
	}
	w.finish(w.bot, board.Finish{ClaimID: try(w.Task(ctx, w.bot, "WEB-1")).must(t).Claim.ID, Status: board.Completed})
	equal(t, w.get("WEB-3").Ready, true)
	equal(t, w.add(), "WEB-5")
	w.sound()
}
