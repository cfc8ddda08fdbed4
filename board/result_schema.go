package board

import (
	"context"
	"errors"
	"strings"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/resultschema"
)

// SetResultSchema gives a task a result schema of its own, or with "" removes that. Only people can.
// It is a [Conflict] if the task's own schema is no longer the one that they have seen.
func (b *Board) SetResultSchema(ctx context.Context, a Actor, ref, seen, text string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "change a result schema", func(tx *tx, t *task) error {
		if err := t.mustNotBeQuestionOnly(); err != nil {
			return err
		}
		before, err := tx.ownResultSchema(t)
		if err != nil || before == strings.TrimSpace(text) {
			return err
		}
		if textutil.LineEnds.Replace(before) != textutil.LineEnds.Replace(seen) {
			return collisions{"schema": changedByAnother}.refusal()
		}
		if err := tx.setResultSchema(t, text); err != nil {
			return err
		}
		if err := tx.recordChange(t, PropResultSchema, before, t.resultSchema); err != nil {
			return err
		}
		return tx.save(t)
	})
}

// ownResultSchema returns the schema that is set on t itself, or "".
func (tx *tx) ownResultSchema(t *task) (string, error) {
	if !t.hasResultSchema {
		return "", nil
	}
	var err error
	if t.resultSchema == "" {
		t.resultSchema, err = sqldb.Value[string](tx.SQL, `SELECT body FROM result_schemas WHERE task_id = $1`, t.id)
	}
	return t.resultSchema, err
}

// resultSchemaOf returns t's own schema, or else its group's, or "".
func (tx *tx) resultSchemaOf(t *task) (string, error) {
	source, err := tx.inheritFrom(t, func(t *task) bool { return t.hasResultSchema })
	if source == nil {
		return "", err
	}
	return tx.ownResultSchema(source)
}

// setResultSchema checks and stores t's own schema, or removes it if text is blank. The caller saves the task.
func (tx *tx) setResultSchema(t *task, text string) error {
	t.resultSchema = strings.TrimSpace(text)
	t.hasResultSchema = t.resultSchema != ""
	if !t.hasResultSchema {
		return tx.Exec(`DELETE FROM result_schemas WHERE task_id = $1`, t.id)
	}
	if _, err := tx.compileSchema(t.resultSchema); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO result_schemas (task_id, body) VALUES ($1, $2)
		ON CONFLICT (task_id) DO UPDATE SET body = excluded.body`, t.id, t.resultSchema)
}

// compileSchema compiles each text once in a transaction, which may finish many steps of one group.
func (tx *tx) compileSchema(text string) (*resultschema.Schema, error) {
	if schema := tx.schemas[text]; schema != nil {
		return schema, nil
	}
	schema, err := resultschema.Compile(text)
	if tx.schemas == nil {
		tx.schemas = map[string]*resultschema.Schema{}
	}
	tx.schemas[text] = schema
	return schema, err
}

// mustMatchSchema refuses a result that does not match t's schema, if it has one.
func (tx *tx) mustMatchSchema(t *task, result string) error {
	text, err := tx.resultSchemaOf(t)
	if text == "" {
		return err
	}
	schema, err := tx.compileSchema(text)
	if err != nil {
		return err
	}
	if tx.checker == nil { // a move to Done, which has no result to take long over
		return schema.Check(result, new(resultschema.Budget))
	}
	return tx.checker.Check(schema, result)
}

var errChecksPutOff = errors.New("a result must be checked before the transaction")

// withSchemaChecks is [inTxResult] for a write that checks results against schemas. If a check is costly, it rolls back, makes the
// check while no other write waits for it, and starts again.
func withSchemaChecks[T any](ctx context.Context, b *Board, a Actor, fn func(*tx) (T, error)) (T, error) {
	var checker resultschema.Checker
	for {
		result, err := inTxResult(ctx, b, a, store.Write, func(tx *tx) (T, error) {
			tx.checker = &checker
			result, err := fn(tx)
			if checker.PutOff() {
				err = errChecksPutOff
			}
			return result, err
		})
		if !checker.PutOff() {
			return result, err
		}
		checker.CheckPutOff()
	}
}

// mustKeepGroupsSchema refuses a task's token that gives a new step another schema than its group already asks for. Groups that are
// made in the same call are passed over, since the token chose their schemas itself.
func (tx *tx) mustKeepGroupsSchema(step *task, text string) error {
	if tx.Me.TaskID == 0 {
		return nil
	}
	source, err := tx.inheritFrom(step, func(t *task) bool { return !t.isNew && t.hasResultSchema })
	if source == nil {
		return err
	}
	inherited, err := tx.ownResultSchema(source)
	if err != nil || inherited == strings.TrimSpace(text) {
		return err
	}
	return Forbidden.Errorf("This step has its group's result schema, which a task's token cannot replace. Leave result_schema out.")
}
