package board

import (
	"context"
	"unicode/utf8"

	"docket/board/internal/store"
)

// maxWholeResults is how many bytes of other tasks' results a whole brief holds. It marks any after that as cut.
const maxWholeResults = 16 << 20

// WholeBrief is [Board.ViewTask] with the results of blockers and subtasks uncut.
func (b *Board) WholeBrief(ctx context.Context, a Actor, ref string) (Task, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (s Task, err error) {
		t, err := tx.findTask(ref)
		if err == nil {
			s, err = tx.showTask(t)
		}
		room := maxWholeResults
		for i := 0; i < len(s.BlockedBy) && err == nil; i++ {
			err = tx.uncut(s.BlockedBy[i].Key, &s.BlockedBy[i].Result, &room)
		}
		for i := 0; i < len(s.Subtasks) && err == nil; i++ {
			err = tx.uncut(s.Subtasks[i].Key, &s.Subtasks[i].Result, &room)
		}
		return s, err
	})
}

func (tx *tx) uncut(key string, result *string, room *int) error {
	if utf8.RuneCountInString(*result) < maxExcerpt {
		return nil
	}
	if *room <= 0 {
		*result += "\n…[cut]"
		return nil
	}
	id, err := tx.taskID(key)
	if err == nil {
		err = tx.Row(`SELECT result FROM outcomes WHERE task_id = $1 ORDER BY attempt DESC LIMIT 1`, id).Scan(result)
	}
	*room -= len(*result)
	return err
}
