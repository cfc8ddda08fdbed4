package board_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

// releasedWith opens the released database after running a script on it.
func releasedWith(t *testing.T, script string) *world {
	driver, location := "sqlite3", filepath.Join(t.TempDir(), "docket.db")
	if boardtest.OnPostgres() {
		driver, location = "pgx", boardtest.Postgres(t)
		script = string(gunzip(t, "testdata/released/1145880.sql.gz")) + "; RESET search_path; " + script
	} else {
		ok(t, os.WriteFile(location, gunzip(t, "testdata/released/1145880.db.gz"), 0o600))
	}
	db := try(sql.Open(driver, location)).must(t)
	try(db.Exec(script)).must(t)
	ok(t, db.Close())
	return &world{Board: boardtest.New(t, board.Options{Path: location}), t: t}
}

func TestAnUpgradeAsksEachAddressButTheAccountsOwnToBeConfirmed(t *testing.T) {
	t.Parallel()
	w := releasedWith(t, `DELETE FROM channels;
		INSERT INTO channels (public_id, kind, person_id, address, secret, next_at, held_until)
			SELECT 'own', 'email', id, 'Ana@example.com', '', 1, 1 FROM actors WHERE email = 'ana@example.com'
			UNION ALL SELECT 'other', 'email', id, 'home@example.org', '', 1, 1 FROM actors WHERE email = 'ana@example.com';
		INSERT INTO deliveries (channel_id, reason, at, not_before, lane, notice) SELECT id, 'failed', 1, 1, 0, '{"reason":"failed"}' FROM channels`)
	session := try(w.Accounts.SignIn(ctx, account.Credentials{Email: "ana@example.com", Password: password})).must(t)
	ana := try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t)
	var sent []string
	for _, d := range w.take() {
		for _, n := range d.Notices {
			sent = append(sent, d.Channel+" "+string(n.Reason))
		}
		if d.Channel == "other" {
			ok(t, w.Notifications.ConfirmChannel(ctx, ana, d.Channel, d.Secret))
		}
	}
	same(t, sent, "own failed", "other confirm")
	same(t, pluck(try(w.Notifications.Channels(ctx, ana, "")).must(t), func(c notify.Channel) notify.ChannelState { return c.State }), notify.ChannelActive, notify.ChannelActive)
}
