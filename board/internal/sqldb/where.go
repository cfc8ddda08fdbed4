package sqldb

import (
	"slices"
	"strconv"
	"strings"
)

// Where builds a condition whose parts are known only at run time. Values always travel as parameters.
type Where struct {
	parts []string
	Args  []any
}

// And adds a condition. Each ? in it stands for the next of args.
func (w *Where) And(condition string, args ...any) {
	w.parts = append(w.parts, "("+w.Bind(condition, args...)+")")
}

// Bind is [Where.And] for text that goes elsewhere in the same statement. It gives that text with its parameters numbered.
func (w *Where) Bind(text string, args ...any) string {
	var bound strings.Builder
	for _, arg := range args {
		w.Args = append(w.Args, arg)
		if before, after, found := strings.Cut(text, "?"); found {
			bound.WriteString(before + "$" + strconv.Itoa(len(w.Args)))
			text = after
		}
	}
	return bound.String() + text
}

// Clone is a condition that can grow without changing w.
func (w *Where) Clone() *Where {
	return &Where{slices.Clone(w.parts), slices.Clone(w.Args)}
}

// In adds the condition that column is one of values.
func In[T any](w *Where, column string, values []T) {
	w.And(Among(w, column, values))
}

// Among gives the text of [In]'s condition, for the caller to use in the statement at least once.
func Among[T any](w *Where, column string, values []T) string {
	if len(values) == 0 {
		return "FALSE"
	}
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return w.Bind(column+" IN (?"+strings.Repeat(", ?", len(values)-1)+")", args...)
}

// Unindexed is a column of numbers, written so that SQLite uses no index on it. PostgreSQL has statistics, and is left to choose.
func (t *Tx) Unindexed(column string) string {
	if t.Postgres() {
		return column
	}
	return column + " + 0"
}

// String is the WHERE clause, with a space on either side.
func (w *Where) String() string {
	if len(w.parts) == 0 {
		return " "
	}
	return " WHERE " + strings.Join(w.parts, " AND ") + " "
}
