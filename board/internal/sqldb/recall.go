package sqldb

// maxRecalled bounds what one connection remembers.
const maxRecalled = 2000

// Recall gives what load gave under the same key in an earlier read, if SQLite says that nobody, in any program, has written
// since. So it is never stale. It is for the few rows that every operation reads.
//
// load must depend on nothing but the key and the database, not even the time. Callers must not change what the value points to.
func Recall[K comparable, V any](t *Tx, key K, load func() (V, error)) (V, error) {
	if !t.recalls {
		return load()
	}
	if v, ok := t.conn.recalled[key]; ok {
		return v.(V), nil
	}
	v, err := load()
	if err == nil && len(t.conn.recalled) < maxRecalled {
		t.conn.recalled[key] = v
	}
	return v, err
}

// beginRecalling comes first in a read, so that the version is that of its snapshot.
func (t *Tx) beginRecalling() error {
	version, err := t.dataVersion()
	if err != nil {
		return err
	}
	if c := t.conn; c.recalled == nil || version != c.version {
		c.recalled, c.version = map[any]any{}, version
	}
	t.recalls = true
	return nil
}

// dataVersion changes when any other connection commits. It can only be compared with this connection's earlier ones.
func (t *Tx) dataVersion() (int64, error) {
	return Value[int64](t, `PRAGMA data_version`)
}
