package board

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strings"

	"docket/board/internal/sqldb"
)

// credentialKind is a table whose rows let somebody in, or send something out. Revoking one deletes it.
// The other fields are SQL about a row c.
type credentialKind struct {
	table, id string
	madeAt    string
	expiresAt string
	name      string // for whoever runs the program, so never a secret
}

// Where the time of making is not stored, a link is taken to be old, since another is soon made, and a channel to be new.
var credentialKinds = []credentialKind{
	{"tokens", "hash", "created_at", "expires_at", `CASE WHEN claim_id IS NOT NULL THEN 'a claim''s token' WHEN hash IN (SELECT id FROM grants)
		THEN 'an OAuth connection' ELSE 'a token' END || ' of the assistant ' || (SELECT name FROM actors WHERE id = c.assistant_id)`},
	{"sessions", "hash", "created_at", "expires_at", `'a sign-in of ' || ` + emailOfPerson},
	{"links", "hash", "0", "expires_at", `'a one-time link (' || replace(purpose, '_', '-') || ') for ' || COALESCE(` + emailOfPerson + `, NULLIF(email, ''), 'the first admin')`},
	{"identities", "issuer || ' ' || subject || ' ' || person_id", "created_at", "NULL", `'single sign-on for ' || ` + emailOfPerson},
	{"channels", "public_id", "1 << 62", "NULL", `'a channel (' || kind || ') of ' || COALESCE(` + emailOfPerson + `, (SELECT key FROM projects WHERE id = c.project_id))`},
}

const emailOfPerson = `(SELECT email FROM actors WHERE id = c.person_id)`

// access is who may do what, as one SQLite database has it. After a restore a row's number can be given again,
// so people and projects are known by their address or key together with the time when they were made.
type access struct {
	history     []accountChangeRow
	credentials map[string]map[string]credentialRow // by table and id
	people      map[madeAs]personRow
	private     map[madeAs]bool
	members     map[memberKey]Membership
	grants      map[string]grantRow
}

type (
	accountChangeRow struct {
		at   instant
		what string
	}
	credentialRow struct {
		madeAt, expiresAt instant
		name              string
	}
	madeAs struct {
		name string
		at   instant
	}
	memberKey struct{ project, person madeAs }
	personRow struct {
		role         Role
		disabled     bool
		passwordHash sql.NullString
	}
	grantRow struct {
		expiresAt            instant
		disconnected, signed bool
		secrets              []any // as rows of grantSecrets
	}
)

const grantSecrets = `grant_secrets (hash, grant_id, kind, expires_at, used_at)`

// readAccess gives nil for a file that is missing or cannot be read. It neither upgrades nor changes the file.
func readAccess(ctx context.Context, path string) *access {
	var a *access
	if err := sqldb.Inspect(ctx, path, func(t *sqldb.Tx) (err error) {
		a, err = loadAccess(t)
		return err
	}); err != nil {
		return nil
	}
	return a
}

func loadAccess(t *sqldb.Tx) (*access, error) {
	a := &access{
		credentials: map[string]map[string]credentialRow{}, people: map[madeAs]personRow{}, private: map[madeAs]bool{},
		members: map[memberKey]Membership{}, grants: map[string]grantRow{},
	}
	return a, forEach([]func(*sqldb.Tx) error{a.loadHistory, a.loadCredentials, a.loadPeople, a.loadProjects, a.loadGrants},
		func(load func(*sqldb.Tx) error) error { return load(t) })
}

func (a *access) loadHistory(t *sqldb.Tx) (err error) {
	a.history, err = sqldb.All(t, func(r sqldb.Row) (c accountChangeRow, err error) {
		err = r.Scan(&c.at, &c.what)
		return c, err
	}, `SELECT at, what FROM account_changes ORDER BY id`)
	return err
}

func (a *access) loadCredentials(t *sqldb.Tx) error {
	return forEach(credentialKinds, func(kind credentialKind) error {
		rows := map[string]credentialRow{}
		a.credentials[kind.table] = rows
		return t.Rows(func(r sqldb.Row) error {
			var id string
			var c credentialRow
			err := r.Scan(&id, &c.madeAt, &c.expiresAt, &c.name)
			rows[id] = c
			return err
		}, fmt.Sprintf(`SELECT %s, %s, %s, %s FROM %s c`, kind.id, kind.madeAt, kind.expiresAt, kind.name, kind.table))
	})
}

func (a *access) loadPeople(t *sqldb.Tx) error {
	return t.Rows(func(r sqldb.Row) error {
		var who madeAs
		var p personRow
		err := r.Scan(&who.name, &who.at, &p.role, &p.disabled, &p.passwordHash)
		a.people[who] = p
		return err
	}, `SELECT email, created_at, role, disabled_at IS NOT NULL, password_hash FROM actors WHERE email IS NOT NULL`)
}

func (a *access) loadProjects(t *sqldb.Tx) error {
	return t.Rows(func(r sqldb.Row) error {
		var k memberKey
		var private bool
		var m Membership
		err := r.Scan(&k.project.name, &k.project.at, &private, &k.person.name, &k.person.at, &m)
		if a.private[k.project] = private; k.person.name != "" {
			a.members[k] = m
		}
		return err
	}, `SELECT p.key, p.created_at, p.private, COALESCE(a.email, ''), a.created_at, CASE WHEN m.reviewer THEN $1 ELSE $2 END
		FROM projects p LEFT JOIN members m ON m.project_id = p.id LEFT JOIN actors a ON a.id = m.person_id`, ReviewerMembership, PlainMembership)
}

func (a *access) loadGrants(t *sqldb.Tx) error {
	// The file may be the first release's, which lacks these columns.
	flags, err := sqldb.Value[string](t, `SELECT CASE WHEN count(*) > 0 THEN 'g.disconnected, g.signed' ELSE 'FALSE, FALSE' END
		FROM pragma_table_info('grants') WHERE name = 'signed'`)
	if err != nil {
		return err
	}
	return t.Rows(func(r sqldb.Row) error {
		var id, hash, kind string
		var g grantRow
		var expiresAt, usedAt instant
		err := r.Scan(&id, &g.expiresAt, &g.disconnected, &g.signed, &hash, &kind, &expiresAt, &usedAt)
		if hash != "" {
			g.secrets = append(a.grants[id].secrets, hash, id, kind, expiresAt, usedAt)
		}
		a.grants[id] = g
		return err
	}, `SELECT g.id, k.expires_at, `+flags+`, COALESCE(s.hash, ''), COALESCE(s.kind, ''), s.expires_at, s.used_at
		FROM grants g JOIN tokens k ON k.hash = g.id LEFT JOIN grant_secrets s ON s.grant_id = g.id`)
}

// allOfIt is what knowsUntil gives for a database that has seen all of a backup's history.
const allOfIt instant = math.MaxInt64

// changedSinceParting reports whether one of a's account changes that the backup lacks names a person or a project.
func (a *access) changedSinceParting(backup *access, name string) bool {
	shared := 0
	for shared < min(len(a.history), len(backup.history)) && a.history[shared] == backup.history[shared] {
		shared++
	}
	return slices.ContainsFunc(a.history[shared:], func(c accountChangeRow) bool {
		return slices.Contains(strings.Fields(strings.ReplaceAll(c.what, ",", " ")), name)
	})
}

// knowsUntil is when the first thing happened to a backup's accounts that a does not know of. It is zero if a is nil or another
// board's, and earlier than [allOfIt] if a was itself restored from an earlier backup.
func (a *access) knowsUntil(backup *access) instant {
	if a == nil || len(a.history) == 0 || len(backup.history) == 0 || a.history[0] != backup.history[0] {
		return 0
	}
	for i, change := range backup.history {
		if i == len(a.history) || a.history[i] != change {
			return change.at
		}
	}
	return allOfIt
}
