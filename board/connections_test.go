package board_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

// limitedPostgres is an empty database whose role may have only so many connections.
func limitedPostgres(t *testing.T, connections int) string {
	t.Helper()
	role, made := "docket_test_"+strings.ToLower(rand.Text()), false
	t.Cleanup(func() { // after the database has been dropped
		if made {
			byAnotherProgram(t, "pgx", os.Getenv("DOCKET_TEST_POSTGRES"), `DROP ROLE `+role)
		}
	})
	admin := boardtest.Postgres(t)
	byAnotherProgram(t, "pgx", admin, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD 'limited' CONNECTION LIMIT %d; GRANT ALL ON SCHEMA public TO %[1]s`, role, connections))
	made = true
	address := try(url.Parse(admin)).must(t)
	address.User = url.UserPassword(role, "limited")
	return address.String()
}

func TestABoardWorksWithTheConnectionsThatPostgreSQLAllows(t *testing.T) {
	readsTheFile(t)
	for _, limit := range []int{10, 3, 1} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			path := limitedPostgres(t, limit)
			t.Parallel()
			w := openWorld(t, board.Options{Path: path})
			key := w.add()
			for _, everyNthWrites := range []int{100, 1, 2} {
				for _, r := range together(30, func(i int) (board.Task, error) {
					if (i+1)%everyNthWrites == 0 {
						return w.CreateTask(ctx, w.bot, board.NewTask{Project: "WEB", Title: "In a burst"})
					}
					return w.Task(ctx, w.bot, key)
				}) {
					r.must(t)
				}
			}
			if limit > 1 {
				equal(t, try(w.command().Task(ctx, w.ana, key)).must(t).Key, key)
			}
		})
	}
}
