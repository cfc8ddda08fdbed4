package board

import (
	"encoding/json"
	"fmt"

	"docket/board/delegation"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// keepArtifacts notes the results and files that a delegation ends with: its task's, and those of the completed steps that its
// template made. Work that needed a review and did not pass one has none, or cancelling would be a way round the review.
// As on every route, an outside agent gets only completed work.
func (tx *tx) keepArtifacts(d delegated) error {
	if d.State != delegation.Completed {
		reviewed, err := tx.Exists(`SELECT 1 FROM questions WHERE task_id = $1 AND kind = 'review'`, d.TaskID)
		if err != nil || reviewed || d.task.reviewed() {
			return err
		}
		if outsider, err := tx.isSubmitter(d.SenderID); err != nil || outsider {
			return err
		}
	}
	sources, err := tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1
		AND (t.id = $1 OR t.status = 'completed' AND t.created_by = $2 AND NOT t.question_only) ORDER BY t.depth, t.id`, d.TaskID, d.SenderID)
	if err != nil {
		return err
	}
	var kept []delegation.Kept
	for _, t := range sources {
		unreviewed, err := tx.lacksReview(t, d.task)
		if err != nil {
			return err
		}
		if unreviewed {
			continue
		}
		o, err := tx.outcome(t.id, t.attempt, 1)
		if err != nil {
			return err
		}
		schema, err := tx.resultSchemaOf(t)
		if err != nil {
			return err
		}
		if o.Result != "" {
			kept = append(kept, delegation.Kept{SourceID: t.id, Attempt: t.attempt, HasSchema: schema != ""})
		}
		files, _, err := tx.attachmentsOf(t.project, t.id)
		if err != nil {
			return err
		}
		// The sender's own files are input, unless it also worked on the task.
		senderWorked, err := tx.Exists(`SELECT 1 FROM claims WHERE task_id = $1 AND assistant_id = $2`, t.id, d.SenderID)
		if err != nil {
			return err
		}
		for _, f := range files {
			if f.addedBy != d.SenderID || senderWorked {
				kept = append(kept, delegation.Kept{SourceID: t.id, Attempt: t.attempt, AttachmentID: f.id})
			}
		}
	}
	return delegation.Keep(tx.Tx, d.TaskID, kept)
}

// lacksReview reports whether a task, or one above it, needs a review and has not been completed. It looks only beneath top, which
// may be nil.
func (tx *tx) lacksReview(t, top *task) (_ bool, err error) {
	for t != top {
		if t.status != Completed && t.reviewed() {
			return true, nil
		}
		if t.parentID == 0 {
			break
		}
		t, err = tx.task(t.parentID)
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// artifacts loads those that were kept and that the caller still sees, with as much content as fits in room bytes.
func (tx *tx) artifacts(d delegated, room int) (all []delegation.Artifact, _ error) {
	kept, err := delegation.KeptBy(tx.Tx, d.TaskID)
	if err != nil {
		return nil, err
	}
	for _, k := range kept {
		t, err := tx.task(k.SourceID)
		if err != nil {
			return nil, err
		}
		visible, err := tx.sees(t)
		if err != nil {
			return nil, err
		}
		var a *delegation.Artifact
		switch {
		case !visible:
		case k.AttachmentID != 0:
			a, err = tx.fileArtifact(t, k.AttachmentID, room)
		default:
			a, err = tx.resultArtifact(t, k, room)
			if t != d.task {
				a.Name = t.title
			}
		}
		if err != nil {
			return nil, err
		}
		if a != nil {
			all, room = append(all, *a), room-len(a.Content)
		}
	}
	return all, nil
}

// fileArtifact returns nil for a file that a person has removed.
func (tx *tx) fileArtifact(t *task, id store.RowID, room int) (*delegation.Artifact, error) {
	found, err := tx.attachments(t.project, `f.id = $1 AND NOT f.removed`, id)
	if len(found) == 0 {
		return nil, err
	}
	f := found[0]
	a := &delegation.Artifact{ID: f.ID, Task: f.Task, Name: f.Name, MediaType: string(f.MediaType)}
	if f.Size <= int64(room) {
		a.Content, err = tx.content(id)
	}
	return a, err
}

func (tx *tx) resultArtifact(t *task, k delegation.Kept, room int) (*delegation.Artifact, error) {
	a := &delegation.Artifact{ID: fmt.Sprintf("%s-%d", t.publicID, k.Attempt), Task: t.key()}
	// One character more than there is room for shows that the result does not fit.
	o, err := tx.outcome(t.id, k.Attempt, min(room+1, refusal.MaxResult))
	if len(o.Result) <= room {
		a.Content = []byte(o.Result)
		a.IsJSON = k.HasSchema && json.Valid(a.Content)
	}
	return a, err
}
