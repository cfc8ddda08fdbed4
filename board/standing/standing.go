// Package standing stores standing permissions: a person's decisions, made ahead, to allow their assistant's matching permission
// prompts for a time. Package policy says what one covers.
//
// Package board calls [Make] as part of the answer to a prompt, and [Covering] before it asks a new one. Each use is an event in
// its project. A permission that has ended keeps its row, until the task of the prompt that made it is deleted.
package standing

import (
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/policy"
)

// Service lists and revokes standing permissions.
type Service struct{ store *store.Store }

// New returns the service for a store.
func New(s *store.Store) *Service { return &Service{s} }

// Permission is a standing permission.
type Permission struct {
	ID string
	// Maker is the assistant's owner.
	Assistant, Maker store.Who
	Project          string
	// Task is the key of the one task for which it holds. It is empty if it holds for the project.
	Task string
	// Question is the id of the prompt from which it was made.
	Question          string
	Rule              policy.Rule
	MadeAt, ExpiresAt time.Time
	UseCount          int
	LastUse           time.Time
	// Ending is empty while it holds.
	Ending  Ending
	EndedAt time.Time
	// RevokedBy is nil unless a person revoked it.
	RevokedBy *store.Who

	id, projectID store.RowID
}

func load(tx *store.Tx, id store.RowID) (Permission, error) {
	p := Permission{id: id}
	var assistantID, makerID, revokerID store.RowID
	var number int64
	err := tx.Row(`SELECT s.public_id, s.assistant_id, s.maker_id, s.project_id, p.key, COALESCE(t.number, 0), q.public_id, s.rule,
			s.made_at, s.expires_at, s.use_count, s.last_use_at, s.ending, s.ended_at, s.revoked_by
		FROM standing_permissions s JOIN projects p ON p.id = s.project_id JOIN questions q ON q.id = s.question_id
		LEFT JOIN tasks t ON t.id = s.task_id WHERE s.id = $1`, id).Scan(
		&p.ID, &assistantID, &makerID, &p.projectID, &p.Project, &number, &p.Question, store.JSON(&p.Rule),
		store.ScanTime(&p.MadeAt), store.ScanTime(&p.ExpiresAt), &p.UseCount, store.ScanTime(&p.LastUse), &p.Ending, store.ScanTime(&p.EndedAt), &revokerID)
	if err != nil {
		return p, err
	}
	if number != 0 {
		p.Task = store.TaskKey(p.Project, number)
	}
	if p.Ending == "" && store.InstantOf(p.ExpiresAt).ReachedBy(tx.Now) {
		p.Ending, p.EndedAt = Expired, p.ExpiresAt
	}
	assistant, err := tx.Who(assistantID)
	if err != nil {
		return p, err
	}
	maker, err := tx.Who(makerID)
	if err != nil {
		return p, err
	}
	p.Assistant, p.Maker = *assistant, *maker
	p.RevokedBy, err = tx.Who(revokerID)
	return p, err
}

// Asker is who asks a permission prompt, and where.
type Asker struct {
	AssistantID store.RowID
	Project     *store.ProjectRow
	// TaskID is zero for a prompt that has no task but its own.
	TaskID store.RowID
}

// Covering returns the permissions that together cover an action, or none if it has to be asked.
func Covering(tx *store.Tx, by Asker, a policy.Action) (used []Permission, _ error) {
	if a.Tool == "" {
		return nil, nil
	}
	var ids []store.RowID
	var rules []policy.Rule
	err := tx.Rows(func(r sqldb.Row) error {
		var id store.RowID
		var rule policy.Rule
		err := r.Scan(&id, store.JSON(&rule))
		ids, rules = append(ids, id), append(rules, rule)
		return err
	}, `SELECT id, rule FROM standing_permissions WHERE assistant_id = $1 AND project_id = $2 AND ended_at IS NULL AND expires_at > $3
		AND (task_id IS NULL OR task_id = $4) ORDER BY id`, by.AssistantID, by.Project.ID, tx.Now, by.TaskID)
	if err != nil {
		return nil, err
	}
	for _, i := range a.CoveredBy(rules) {
		p, err := load(tx, ids[i])
		if err != nil {
			return nil, err
		}
		used = append(used, p)
	}
	return used, nil
}

// Broken is an SQL condition for docket check: the project p has a standing permission that no answer could have made, or that
// should have ended.
const Broken = `EXISTS (SELECT 1 FROM standing_permissions s JOIN questions q ON q.id = s.question_id JOIN actors a ON a.id = s.assistant_id
	JOIN actors o ON o.id = s.maker_id LEFT JOIN tasks t ON t.id = s.task_id WHERE s.project_id = p.id AND (
		NOT q.permission OR q.imported OR q.kind <> 'approval' OR q.state <> 'accepted' OR q.project_id <> p.id
		OR q.asked_by <> a.id OR q.ended_by <> o.id OR a.owner_id <> o.id OR s.task_id <> q.task_id OR (s.ended_at IS NULL) <> (s.ending = '')
		OR s.ended_at IS NULL AND (t.status IN ('completed', 'failed', 'cancelled') OR NOT (` + hasAccess + `))))`
