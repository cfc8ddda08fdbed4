package standing

import (
	"slices"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/policy"
)

const (
	// TaskLife is the longest that a permission for one task holds.
	TaskLife = 7 * 24 * time.Hour
	// MaxLife is the longest for a project.
	MaxLife = 30 * 24 * time.Hour
	// maxHeld is how many permissions one assistant can have in one project, since each prompt is matched against them all.
	maxHeld = 500
)

// Scope says where a permission holds.
type Scope string

// The scopes.
const (
	ForTask    Scope = "task"
	ForProject Scope = "project"
)

// Choice is the permission that a person makes with their approval of a prompt. The zero Choice is none.
type Choice struct {
	Scope Scope `json:"Scope"`
	// Rule is the [policy.Rule.ID] of one of the prompt's offers.
	Rule string `json:"Rule"`
	// Life is how long a permission for the project holds.
	Life time.Duration `json:"Life"`
}

// Prompt is what a permission prompt has to do with standing permissions.
type Prompt struct {
	Action policy.Action
	// Covered is set if it was withdrawn because a permission was made that covers it.
	Covered bool
	// Made is the permission that was made with its answer.
	Made *Permission
}

// SavePrompt stores what a new prompt's call would do.
func SavePrompt(tx *store.Tx, questionID store.RowID, a policy.Action) error {
	return tx.Exec(`INSERT INTO prompt_actions (question_id, action) VALUES ($1, $2)`, questionID, store.JSON(&a))
}

// MarkCovered sets [Prompt.Covered].
func MarkCovered(tx *store.Tx, questionID store.RowID) error {
	return tx.Exec(`UPDATE prompt_actions SET covered = TRUE WHERE question_id = $1`, questionID)
}

// PromptOf returns nil for a question of which no permission can be made, such as an agent's own question or an imported prompt.
func PromptOf(tx *store.Tx, questionID store.RowID) (*Prompt, error) {
	var p Prompt
	var madeID store.RowID
	err := tx.Row(`SELECT action, covered, (SELECT id FROM standing_permissions WHERE question_id = $1) FROM prompt_actions WHERE question_id = $1`,
		questionID).Scan(store.JSON(&p.Action), &p.Covered, &madeID)
	if sqldb.Missing(err) {
		return nil, nil
	}
	if err != nil || madeID == 0 {
		return &p, err
	}
	made, err := load(tx, madeID)
	p.Made = &made
	return &p, err
}

// Make stores the permission that the caller chose as they approved a prompt, which has these ids.
func Make(tx *store.Tx, questionID store.RowID, publicID string, by Asker, c Choice) error {
	prompt, err := PromptOf(tx, questionID)
	if err != nil {
		return err
	}
	if prompt == nil {
		return refusal.Invalid.Errorf("Only a coding agent's permission prompt can make a standing permission.")
	}
	assistant, err := tx.Who(by.AssistantID)
	if err != nil {
		return err
	}
	if tx.Me.Kind != store.PersonActor || tx.Me.ID != assistant.PersonID {
		return refusal.Forbidden.Errorf("Only the owner of %s can give it a standing permission.", assistant.Name)
	}
	offers := prompt.Action.Offers()
	i := slices.IndexFunc(offers, func(r policy.Rule) bool { return r.ID() == c.Rule })
	switch {
	case i < 0:
		return refusal.Invalid.Errorf("This prompt does not offer that standing permission. Choose one that it shows, or allow it once.")
	case c.Scope == ForTask && by.TaskID == 0:
		return refusal.Invalid.Errorf("This prompt belongs to no open task. Allow it once, or for the project.")
	case c.Scope == ForTask:
		c.Life = TaskLife
	case c.Scope != ForProject:
		return refusal.Invalid.Errorf("A standing permission is for a task or for a project.")
	case c.Life < time.Minute || c.Life > MaxLife:
		return refusal.Invalid.Errorf("A standing permission lasts from a minute to 30 days.")
	default:
		by.TaskID = 0
	}
	held, err := tx.Count(`SELECT count(*) FROM standing_permissions WHERE assistant_id = $1 AND project_id = $2 AND ended_at IS NULL AND expires_at > $3`,
		by.AssistantID, by.Project.ID, tx.Now)
	if err != nil {
		return err
	}
	if held >= maxHeld {
		return refusal.TooLarge.Errorf("%s already has %d standing permissions in %s. Revoke some, or allow this once.", assistant.Name, maxHeld, by.Project.Key)
	}
	return tx.Exec(`INSERT INTO standing_permissions (public_id, assistant_id, maker_id, project_id, task_id, question_id, rule, made_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		IDFor(publicID), by.AssistantID, tx.Me.ID, by.Project.ID, by.TaskID, questionID, store.JSON(&offers[i]), tx.Now, tx.Now.Add(c.Life))
}
