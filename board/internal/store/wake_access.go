package store

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/wake"
)

// AccessTopics returns what is woken when an actor's credential ends, or the task that it is limited to is moved or deleted.
func AccessTopics(a Actor) []wake.Topic {
	topics := []wake.Topic{wake.Credential(a.hash)}
	if a.taskID != 0 {
		topics = append(topics, wake.Task(a.taskID))
	}
	return topics
}

// DeleteTokens deletes the tokens that meet an SQL condition, and ends their waits. The schema's cascades delete their grants and
// the claims' tokens that were made from them, whose waits end too.
func (tx *Tx) DeleteTokens(condition string, args ...any) error {
	found, err := tx.wakeCredentials(`WITH RECURSIVE s (hash) AS (SELECT hash FROM tokens WHERE `+condition+`
		UNION SELECT k.hash FROM s CROSS JOIN tokens k WHERE k.parent_hash = s.hash) SELECT hash FROM s`, args)
	if err != nil || !found {
		return err
	}
	return tx.Exec(`DELETE FROM tokens WHERE `+condition, args...)
}

// DeleteSessions deletes the sessions that meet an SQL condition, and ends their streams.
func (tx *Tx) DeleteSessions(condition string, args ...any) error {
	if _, err := tx.wakeCredentials(`SELECT hash FROM sessions WHERE `+condition, args); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM sessions WHERE `+condition, args...)
}

func (tx *Tx) wakeCredentials(hashes string, args []any) (found bool, _ error) {
	err := tx.Rows(func(r sqldb.Row) error {
		var hash string
		err := r.Scan(&hash)
		tx.Wake(wake.Credential(hash))
		found = true
		return err
	}, hashes, args...)
	return found, err
}
