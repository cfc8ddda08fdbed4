// Package runs keeps each claim as a record: who held the task and when, how that ended, what it used, and its log.
//
// Package board calls [Start] and [End] in the transactions that make and end a claim. The holder reports the rest
// ([Service.Describe], [Service.Append]), and whoever can see the task can read it all. Reports are not events, so they wake
// no wait and no live page.
package runs

import (
	"cmp"
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/usage"
)

// reportGrace is how long after a claim's end its holder may still report, since a command prints its last lines after it
// has finished its task.
const reportGrace = 10 * time.Minute

// Ending says how a run ended. It is empty while the run goes on.
type Ending string

// The endings, which are those of claims. The first three are the holder's own outcome, even if that then went to review.
const (
	Completed  Ending = "completed"
	Failed     Ending = "failed"
	Cancelled  Ending = "cancelled"
	HandedBack Ending = "handed_back"
	Lapsed     Ending = "lapsed"
	Revoked    Ending = "revoked"
	TakenBack  Ending = "taken_back"
	// Overtaken means that a person, or the end of its parent, ended the task.
	Overtaken Ending = "overtaken"
)

var endings = []Ending{Completed, Failed, Cancelled, HandedBack, Lapsed, Revoked, TakenBack, Overtaken}

// Run is one claim, seen as a record.
type Run struct {
	ClaimID string
	// Task is the task's key.
	Task      string
	By        store.Who
	Instance  string
	StartedAt time.Time
	// EndedAt is zero while the run goes on.
	EndedAt time.Time
	Ending  Ending
	Usage   usage.Usage
	// Commit is the git commit that holds the run's work.
	Commit string
	// Session is the id by which the agent can resume the run's conversation, or that of its remote task.
	Session string
	// Checkpoint is what else a worker needs to go on with the run's work, in the worker's own format.
	Checkpoint string
	// Abandoned says that its task or project was archived while its work was unfinished, so no later run may go on with it.
	Abandoned bool
	// ReviewID is the id of the review that the run's work went to, if any, and Review its state.
	ReviewID string
	Review   ReviewState

	id store.RowID
}

// Service reads runs, and takes their holders' reports. It is safe for concurrent use.
type Service struct {
	store   *store.Store
	logLife time.Duration
}

// New returns the service of a board's store. Logs are kept for logLife after their runs end, or for 30 days if it is zero.
func New(s *store.Store, logLife time.Duration) *Service {
	return &Service{s, cmp.Or(logLife, defaultLogLife)}
}

// Start records the run of a claim that has just been made.
func Start(tx *store.Tx, claimID string) error {
	return tx.Exec(`INSERT INTO runs (claim_id, task_id, assistant_id, instance, started_at)
		SELECT id, task_id, assistant_id, instance, created_at FROM claims WHERE id = $1`, claimID)
}

// End records that a claim has ended.
func End(tx *store.Tx, claimID string, how Ending) error {
	return tx.Exec(`UPDATE runs SET ending = $2, ended_at = $3 WHERE claim_id = $1`, claimID, how, tx.Now)
}

// List returns a page of a task's runs, newest first.
func (svc *Service) List(ctx context.Context, a store.Actor, task string, p store.Paging) (store.Page[Run], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[Run], error) {
		taskID, _, err := tx.Hooks.FindTask(task)
		if err != nil {
			return store.Page[Run]{}, err
		}
		var w sqldb.Where
		w.And(`task_id = ?`, taskID)
		listing := store.Listing{From: "runs", Order: []string{"id"}, NewestFirst: true}
		return store.PageOf(tx, listing, &w, p, func(id store.RowID) (Run, error) { return load(tx, id) })
	})
}

// load reads a run, with no access check.
func load(tx *store.Tx, id store.RowID) (Run, error) {
	r := Run{id: id}
	var project string
	var number int64
	var by store.RowID
	err := tx.Row(`SELECT r.claim_id, p.key, t.number, r.assistant_id, r.instance, r.started_at, r.ended_at, r.ending,
			r.input_tokens, r.output_tokens, r.cost_micros, r.commit_hash, r.session, r.checkpoint, r.abandoned,
			COALESCE(q.public_id, ''), COALESCE(q.state, '')
		FROM runs r JOIN tasks t ON t.id = r.task_id JOIN projects p ON p.id = t.project_id
		LEFT JOIN claims c ON c.id = r.claim_id LEFT JOIN questions q ON q.id = c.review_id WHERE r.id = $1`, id).
		Scan(&r.ClaimID, &project, &number, &by, &r.Instance, store.ScanTime(&r.StartedAt), store.ScanTime(&r.EndedAt), &r.Ending,
			&r.Usage.InputTokens, &r.Usage.OutputTokens, &r.Usage.Cost, &r.Commit, &r.Session, &r.Checkpoint, &r.Abandoned, &r.ReviewID, &r.Review)
	if err != nil {
		return r, err
	}
	who, err := tx.Who(by)
	if err != nil {
		return r, err
	}
	r.Task, r.By = store.TaskKey(project, number), *who
	return r, nil
}

// find finds a run by its claim's id, if the caller sees its task.
func find(tx *store.Tx, claimID string) (Run, error) {
	missing := refusal.NotFound.Errorf("There is no run %s.", textutil.Quote(claimID))
	id, err := tx.QueryID(`SELECT id FROM runs WHERE claim_id = $1`, textutil.NameKey(claimID))
	if err != nil {
		return Run{}, err
	}
	if id == 0 {
		return Run{}, missing
	}
	r, err := load(tx, id)
	if err != nil {
		return Run{}, err
	}
	_, _, err = tx.Hooks.FindTask(r.Task)
	if err != nil && refusal.Of(err).Code == refusal.NotFound {
		return Run{}, missing
	}
	return r, err
}

// findOwn finds a run on which the caller may report: it holds the claim, or did until a moment ago.
func findOwn(tx *store.Tx, claimID string) (Run, error) {
	tx.AllowArchived() // archiving ends a run, whose last lines and usage are still to come
	r, err := find(tx, claimID)
	switch {
	case err != nil:
		return r, err
	case r.By.ID != tx.Me.ID:
		return r, refusal.Forbidden.Errorf("This run is %s's, and only they can report on it.", r.By.Name)
	case r.Ending != "" && tx.Now.Since(store.InstantOf(r.EndedAt)) > reportGrace:
		return r, refusal.ClaimLost.Errorf("This run ended over %.0f minutes ago, so nothing can be added to it.", reportGrace.Minutes())
	}
	return r, nil
}
