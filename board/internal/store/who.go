package store

import (
	"cmp"
	"time"

	"docket/board/internal/sqldb"
)

// AssistantSuffix follows an assistant's name in its address. No account's name can hold an @.
const AssistantSuffix = "@assistant"

// WhoQuery selects the columns that [ScanWho] reads. Callers add a WHERE clause, in which a is the actor and o is its owner. A
// person is their own o.
const WhoQuery = `SELECT a.id, o.id, a.name, COALESCE(a.email, ''), CASE WHEN a.id = o.id THEN '' ELSE o.name END, a.last_call_at,
		a.stand_in_email IS NOT NULL
	FROM actors a JOIN actors o ON o.id = COALESCE(a.owner_id, a.id)`

// IsActive is an SQL condition, for use with [WhoQuery], that neither the actor a nor its owner o is disabled.
const IsActive = `a.disabled_at IS NULL AND o.disabled_at IS NULL`

// Who names a person or an assistant. Where a *Who says who did something, nil means the board itself.
type Who struct {
	Name string `json:"Name"`
	// Email is a person's address.
	Email string `json:"Email"`
	// Owner is the name of the person who owns an assistant.
	Owner string `json:"Owner"`
	// LastCall is when an assistant last called, to the minute.
	LastCall time.Time `json:"LastCall"`
	// StandIn is set for somebody whom only an import or a restored policy names. They have no account and no Email.
	StandIn bool `json:"StandIn"`

	// ID is their row in the actors table. PersonID is the same for a person, and the owner's row for an assistant.
	ID       RowID `json:"-"`
	PersonID RowID `json:"-"`
}

// IsAssistant reports whether w is an assistant and not a person.
func (w Who) IsAssistant() bool { return w.Owner != "" }

// Address identifies w where two may share a name: a person's email address, or NAME@assistant for an assistant. A stand-in
// has only a name.
func (w Who) Address() string {
	if w.IsAssistant() {
		return w.Name + AssistantSuffix
	}
	return cmp.Or(w.Email, w.Name)
}

// ScanWho reads one row of [WhoQuery].
func ScanWho(r sqldb.Row) (Who, error) {
	var w Who
	var lastCall Instant
	err := r.Scan(&w.ID, &w.PersonID, &w.Name, &w.Email, &w.Owner, &lastCall, &w.StandIn)
	w.LastCall = lastCall.Time()
	return w, err
}

// Who loads the person or assistant with this id. It returns nil for the zero id, which stands for the board itself.
func (tx *Tx) Who(id RowID) (*Who, error) {
	if w, ok := tx.whos[id]; ok || id == 0 {
		return w, nil
	}
	w, err := sqldb.One(tx.SQL, ScanWho, WhoQuery+` WHERE a.id = $1`, id)
	if err != nil {
		return nil, err
	}
	tx.whos[id] = &w
	return &w, nil
}

// NameOf returns the name of the person or assistant with this id, or "" for the zero id.
func (tx *Tx) NameOf(id RowID) (string, error) {
	w, err := tx.Who(id)
	if w == nil {
		return "", err
	}
	return w.Name, nil
}
