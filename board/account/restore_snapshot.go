package account

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// credentialKind describes a table whose rows give access or receive notifications, and are revoked by deleting them. The
// fields other than table are SQL expressions on a row c.
type credentialKind struct {
	table, id string
	madeAt    string
	expiresAt string
	name      string // shown to the operator, so never a secret
}

// credentialKinds lists those tables. Links and channels store no time of creation, so where a restore is in doubt, a link
// counts as old and is revoked, since another is easily made, and a channel counts as new and is kept.
var credentialKinds = []credentialKind{
	{"tokens", "hash", "created_at", "expires_at", `CASE WHEN claim_id IS NOT NULL THEN 'a claim''s token' WHEN hash IN (SELECT id FROM grants)
		THEN 'an OAuth connection' ELSE 'a token' END || ' of the assistant ' || (SELECT name FROM actors WHERE id = c.assistant_id)`},
	{"sessions", "hash", "created_at", "expires_at", `'a sign-in of ' || ` + emailOfPerson},
	{"links", "hash", "0", "expires_at", `'a one-time link (' || replace(purpose, '_', '-') || ') for ' || COALESCE(` +
		emailOfPerson + `, NULLIF(email, ''), 'the first admin')`},
	{"identities", "issuer || ' ' || subject || ' ' || person_id", "created_at", "NULL", `'single sign-on for ' || ` + emailOfPerson},
	{"passkeys", "id", "created_at", "NULL", `'a passkey of ' || ` + emailOfPerson},
	{"channels", "public_id", "1 << 62", "NULL", `'a channel (' || kind || ') of ' || COALESCE(` +
		emailOfPerson + `, (SELECT key FROM projects WHERE id = c.project_id), 'a token')`},
	{"github_hooks", "secret_id", "secret_made_at", "NULL", `'the GitHub webhook of ' || (SELECT key FROM projects WHERE id = c.project_id)`},
}

const emailOfPerson = `(SELECT email FROM actors WHERE id = c.person_id)`

// snapshot is who may do what, according to one SQLite database. Row ids can be reused after a restore, so people and projects
// are identified by a stableKey: their email address or key, and the time when they were made.
type snapshot struct {
	history     []accountChangeRow
	credentials map[string]map[string]credentialRow // by table and id
	people      map[stableKey]personRow
	private     map[stableKey]bool
	members     map[memberKey]Membership
	grants      map[string]grantRow
	policies    map[stableKey]policyRow
}

type (
	accountChangeRow struct {
		at   store.Instant
		what string
	}
	credentialRow struct {
		madeAt, expiresAt store.Instant
		name              string
	}
	stableKey struct {
		name string
		at   store.Instant
	}
	memberKey struct{ project, person stableKey }
	personRow struct {
		role         store.Role
		disabled     bool
		passwordHash sql.NullString
	}
	grantRow struct {
		expiresAt            store.Instant
		disconnected, signed bool
		secrets              []any // as rows of grantSecrets
	}
)

const grantSecrets = `grant_secrets (hash, grant_id, kind, expires_at, used_at)`

// wholeHistory is what knowsUntil gives for a database that has seen all of a backup's history.
const wholeHistory store.Instant = math.MaxInt64

// readSnapshot loads the snapshot of the database file at path, or returns nil if that is missing or cannot be read. It
// neither upgrades nor changes the file.
func readSnapshot(ctx context.Context, path string) *snapshot {
	var a *snapshot
	err := sqldb.Inspect(ctx, path, func(t *sqldb.Tx) (err error) {
		a, err = loadSnapshot(t)
		return err
	})
	if err != nil {
		return nil
	}
	return a
}

func loadSnapshot(t *sqldb.Tx) (*snapshot, error) {
	a := &snapshot{
		credentials: map[string]map[string]credentialRow{}, people: map[stableKey]personRow{}, private: map[stableKey]bool{},
		members: map[memberKey]Membership{}, grants: map[string]grantRow{},
	}
	for _, load := range []func(*sqldb.Tx) error{a.loadHistory, a.loadCredentials, a.loadPeople, a.loadProjects, a.loadPolicies, a.loadGrants} {
		if err := load(t); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *snapshot) loadHistory(t *sqldb.Tx) (err error) {
	a.history, err = sqldb.All(t, func(r sqldb.Row) (c accountChangeRow, err error) {
		err = r.Scan(&c.at, &c.what)
		return c, err
	}, `SELECT at, what FROM account_changes ORDER BY id`)
	return err
}

func (a *snapshot) loadCredentials(t *sqldb.Tx) error {
	return sliceutil.ForEach(credentialKinds, func(kind credentialKind) error {
		rows := map[string]credentialRow{}
		a.credentials[kind.table] = rows
		// The file that a restore replaces is not upgraded, so it may be older than a table.
		tables, err := sqldb.Value[int](t, `SELECT count(*) FROM sqlite_schema WHERE name = $1`, kind.table)
		if tables == 0 || err != nil {
			return err
		}
		return t.Rows(func(r sqldb.Row) error {
			var id string
			var c credentialRow
			err := r.Scan(&id, &c.madeAt, &c.expiresAt, &c.name)
			rows[id] = c
			return err
		}, fmt.Sprintf(`SELECT %s, %s, %s, %s FROM %s c`, kind.id, kind.madeAt, kind.expiresAt, kind.name, kind.table))
	})
}

func (a *snapshot) loadPeople(t *sqldb.Tx) error {
	return t.Rows(func(r sqldb.Row) error {
		var who stableKey
		var p personRow
		err := r.Scan(&who.name, &who.at, &p.role, &p.disabled, &p.passwordHash)
		a.people[who] = p
		return err
	}, `SELECT email, created_at, role, disabled_at IS NOT NULL, password_hash FROM actors WHERE email IS NOT NULL`)
}

func (a *snapshot) loadProjects(t *sqldb.Tx) error {
	return t.Rows(func(r sqldb.Row) error {
		var k memberKey
		var private bool
		var m Membership
		err := r.Scan(&k.project.name, &k.project.at, &private, &k.person.name, &k.person.at, &m)
		// A deleted project is private, with no members. So if a backup brings it back, only admins see it at first.
		key, _, deleted := strings.Cut(k.project.name, store.DeletedKeyMark)
		k.project.name = key
		a.private[k.project] = private
		if k.person.name != "" && !deleted {
			a.members[k] = m
		}
		return err
	}, `SELECT p.key, p.created_at, p.private, COALESCE(a.email, ''), a.created_at, CASE WHEN m.reviewer THEN $1 ELSE $2 END
		FROM projects p LEFT JOIN members m ON m.project_id = p.id LEFT JOIN actors a ON a.id = m.person_id`, ReviewerMembership, PlainMembership)
}

func (a *snapshot) loadGrants(t *sqldb.Tx) error {
	// The file may be the first release's, which lacks these columns.
	flags, err := sqldb.Value[string](t, `SELECT CASE WHEN count(*) > 0 THEN 'g.disconnected, g.signed' ELSE 'FALSE, FALSE' END
		FROM pragma_table_info('grants') WHERE name = 'signed'`)
	if err != nil {
		return err
	}
	return t.Rows(func(r sqldb.Row) error {
		var id, hash, kind string
		var g grantRow
		var expiresAt, usedAt store.Instant
		err := r.Scan(&id, &g.expiresAt, &g.disconnected, &g.signed, &hash, &kind, &expiresAt, &usedAt)
		g.secrets = a.grants[id].secrets
		if hash != "" {
			g.secrets = append(g.secrets, hash, id, kind, expiresAt, usedAt)
		}
		a.grants[id] = g
		return err
	}, `SELECT g.id, k.expires_at, `+flags+`, COALESCE(s.hash, ''), COALESCE(s.kind, ''), s.expires_at, s.used_at
		FROM grants g JOIN tokens k ON k.hash = g.id LEFT JOIN grant_secrets s ON s.grant_id = g.id`)
}

// changedSinceFork reports whether a's log of account changes mentions a person or a project after the point where it stops
// agreeing with the backup's.
func (a *snapshot) changedSinceFork(backup *snapshot, name string) bool {
	shared := 0
	for shared < min(len(a.history), len(backup.history)) && a.history[shared] == backup.history[shared] {
		shared++
	}
	return slices.ContainsFunc(a.history[shared:], func(c accountChangeRow) bool {
		return slices.Contains(strings.Fields(strings.ReplaceAll(c.what, ",", " ")), name)
	})
}

// knowsUntil returns the time of the first account change in the backup that a lacks, or wholeHistory if a has them all. It
// can lack some if it was itself restored from an earlier backup. The result is zero if a is nil or another board's.
func (a *snapshot) knowsUntil(backup *snapshot) store.Instant {
	if a == nil || len(a.history) == 0 || len(backup.history) == 0 || a.history[0] != backup.history[0] {
		return 0
	}
	for i, change := range backup.history {
		if i == len(a.history) || a.history[i] != change {
			return change.at
		}
	}
	return wholeHistory
}
