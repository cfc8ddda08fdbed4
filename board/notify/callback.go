package notify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const (
	maxCallbacksOfTask  = 5   // of one token
	maxCallbacksOfToken = 500 // that have something left to send, now or later
	maxCallbackSecret   = 4096

	// endedCallbackLife is how long a callback is still listed after its task has ended. That does not depend on whether the end
	// was delivered, so the list tells nothing of what is at an address.
	endedCallbackLife = time.Hour
)

// A callback's id is a segment of its address in A2A's HTTP binding.
var callbackID = regexp.MustCompile(`^[A-Za-z0-9_][-A-Za-z0-9_.~]{0,99}$`)

// Callback is an address that is told when a task's state changes, which A2A calls a push notification config. It is a channel
// that belongs to one token, and no page shows it.
type Callback struct {
	// ID is unique among the token's callbacks for the task. If it is empty, it is derived from the URL.
	ID  string
	URL string
	// Token is sent in the header A2A-Notification-Token, and Scheme and Credentials in Authorization. Each may be empty.
	Token, Scheme, Credentials string
}

// Check refuses a callback that could not be sent. Whether its host may be reached is checked at each sending, as for a webhook.
func (c Callback) Check() error {
	switch {
	case c.ID != "" && !callbackID.MatchString(c.ID):
		return refusal.Invalid.Errorf("A push config's id has up to 100 letters, digits, -, _, . and ~, and starts with a letter or a digit.")
	case c.Scheme+c.Credentials != "" && !httpguts.ValidHeaderFieldName(c.Scheme):
		return refusal.Invalid.Errorf("Give the authentication's scheme as one word, like Bearer.")
	}
	if err := refusal.CheckLength("url", c.URL, refusal.MaxLine); err != nil {
		return err
	}
	_, err := parseWebAddress(c.URL)
	return cmp.Or(err, refusal.CheckLength("scheme", c.Scheme, refusal.MaxName),
		checkHeaderText("token", c.Token), checkHeaderText("credentials", c.Credentials))
}

// checkHeaderText refuses a secret that would not arrive unchanged in a header.
func checkHeaderText(what, text string) error {
	if text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return refusal.Invalid.Errorf("A push config's %s must be printable ASCII, with no space at either end.", what)
	}
	return refusal.CheckSize(what, text, maxCallbackSecret)
}

// Callbacks lists the caller's callbacks for a task, by id. It does not check that the caller sees the task.
func Callbacks(tx *store.Tx, taskID store.RowID) ([]Callback, error) {
	all, err := sqldb.All(tx.SQL, func(r sqldb.Row) (c Callback, err error) {
		err = r.Scan(&c.ID, &c.URL, &c.Token, &c.Scheme, &c.Credentials)
		return c, err
	}, `SELECT config_id, address, secret, auth_scheme, auth_secret FROM channels
		WHERE task_id = $1 AND token_hash = $2 AND (ended_at IS NULL OR ended_at > $3)`,
		taskID, tx.Me.Hash, tx.Now.Add(-endedCallbackLife))
	slices.SortFunc(all, func(a, b Callback) int { return cmp.Compare(a.ID, b.ID) }) // the two databases sort text differently
	return all, err
}

// SetCallback gives the caller's token a callback for a task, in place of any other with that id. Setting the same one again
// changes nothing, unless sending to it had stopped. known is the state that the callback need not be told. It does not check that
// the caller sees the task.
func SetCallback(tx *store.Tx, taskID store.RowID, c Callback, known Progress) (Callback, error) {
	if err := c.Check(); err != nil {
		return c, err
	}
	if !tx.Me.IsAssistant() {
		return c, refusal.Forbidden.Errorf("Only a token can have push configs.")
	}
	c.ID = cmp.Or(c.ID, textutil.Hash(c.URL)[:20])
	present, err := Callbacks(tx, taskID)
	if err != nil {
		return c, err
	}
	stopped, err := tx.Exists(`SELECT 1 FROM channels WHERE task_id = $1 AND token_hash = $2 AND config_id = $3 AND state = $4`,
		taskID, tx.Me.Hash, c.ID, ChannelOff)
	if err != nil || slices.Contains(present, c) && !stopped {
		return c, err
	}
	if err := RemoveCallback(tx, taskID, c.ID); err != nil {
		return c, err
	}
	if err := mustHaveRoomForCallback(tx, taskID); err != nil {
		return c, err
	}
	return c, tx.Exec(`INSERT INTO channels (public_id, kind, token_hash, task_id, config_id, address, secret, auth_scheme, auth_secret,
			told, next_at, held_until) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		textutil.NewID(), CallbackChannel, tx.Me.Hash, taskID, c.ID, c.URL, c.Token, c.Scheme, c.Credentials,
		known.mark(), idle, tx.Now)
}

func mustHaveRoomForCallback(tx *store.Tx, taskID store.RowID) error {
	others, err := Callbacks(tx, taskID)
	if err != nil {
		return err
	}
	if err := refusal.CheckCount("push configs for one task", len(others)+1, maxCallbacksOfTask); err != nil {
		return err
	}
	unfinished, err := tx.Count(`SELECT count(*) FROM channels WHERE token_hash = $1 AND (ended_at IS NULL OR next_at <> $2)`, tx.Me.Hash, idle)
	if err != nil {
		return err
	}
	return refusal.CheckCount("unfinished push configs of one token", unfinished+1, maxCallbacksOfToken)
}

// RemoveCallback removes one of the caller's callbacks, if it is there, with what it has not been sent.
func RemoveCallback(tx *store.Tx, taskID store.RowID, id string) error {
	if !callbackID.MatchString(id) {
		return nil
	}
	return tx.Exec(`DELETE FROM channels WHERE task_id = $1 AND token_hash = $2 AND config_id = $3`, taskID, tx.Me.Hash, id)
}

// RemoveSpentCallbacks removes the callbacks that have nothing more to send, and those whose token has expired or whose owner can
// no longer see the task. The database itself removes those of a revoked token or a deleted task.
func RemoveSpentCallbacks(tx *store.Tx) error {
	spent, err := tx.QueryIDs(`SELECT c.id FROM channels c JOIN tokens k ON k.hash = c.token_hash
			JOIN actors a ON a.id = k.assistant_id JOIN actors o ON o.id = a.owner_id
			JOIN tasks t ON t.id = c.task_id JOIN projects p ON p.id = t.project_id
		WHERE c.kind = 'a2a' AND (c.ended_at <= $2 AND c.next_at = $3 OR k.expires_at <= $1 OR o.disabled_at IS NOT NULL OR NOT `+store.InProject+`)`,
		tx.Now, tx.Now.Add(-endedCallbackLife), idle)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(spent, func(id store.RowID) error { return deleteChannel(tx, channel{id: id}) })
}
