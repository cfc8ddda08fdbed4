package board_test

import "testing"

// Schema 17 rebuilds the table of channels, which other tables refer to.
func TestAnUpgradeKeepsChannelsWithTheirNoticesAndNeverReusesAnID(t *testing.T) {
	readsTheFile(t)
	for name, c := range map[string]struct{ prepare, left string }{
		"one is left": {`INSERT INTO deliveries (channel_id, reason, at, not_before, lane, notice) SELECT id, 'test', 1, 1, -1, '{}' FROM channels RETURNING id`, "1"},
		"none is":     {`DELETE FROM channels RETURNING id`, "0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := unpackFixture(t, 16)
			read := textReader(t, "sqlite3", path)
			read(c.prepare)
			read(`UPDATE sqlite_sequence SET seq = 41 WHERE name = 'channels' RETURNING seq`)
			upgraded(t, path, read, sqliteDumps)
			equal(t, read(`SELECT count(*) FROM deliveries d JOIN channels c ON c.id = d.channel_id`), c.left)
			equal(t, read(`SELECT group_concat(name || ' ' || seq) FROM sqlite_sequence WHERE name LIKE '%channels'`), "channels 41")
			equal(t, read(`SELECT "table" || ' ' || on_delete FROM pragma_foreign_key_list('deliveries') WHERE "from" = 'channel_id'`), "channels CASCADE")
		})
	}
}
