package board

import (
	"strings"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const maxSourceFields = 500

// SourceField is something that another program kept of a task, and that Docket has no place for. It never changes.
type SourceField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (tx *tx) sourceFields(taskID store.RowID) (fields []SourceField, err error) {
	err = tx.Row(`SELECT fields FROM source_fields WHERE task_id = $1`, taskID).Scan(store.JSON(&fields))
	if sqldb.Missing(err) {
		return nil, nil
	}
	return fields, err
}

func sourceText(fields []SourceField) string {
	var text strings.Builder
	for _, f := range fields {
		text.WriteString(f.Name + ": " + f.Value + "\n")
	}
	return text.String()
}
