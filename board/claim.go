package board

import (
	"cmp"
	"context"
	"time"

	"docket/board/account"
	"docket/board/internal/ledger"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/runs"
	"docket/board/usage"
)

// Claim is an assistant's exclusive hold on a task, which lapses unless renewed.
type Claim struct {
	// ID is shown only to the holder. It lets the board refuse a holder that has lost its claim. It is not a secret,
	// since it works for no other assistant.
	ID       string        `json:"ID"`
	Holder   Who           `json:"Holder"`
	Instance string        `json:"Instance"`
	Lease    time.Duration `json:"Lease"`
	// ExpiresAt is zero while the task waits for a question or subtasks.
	ExpiresAt time.Time `json:"ExpiresAt"`
}

// claim is a row of the claims table. Its ending is empty while it is held, and its expiresAt is zero while its lease is paused.
type claim struct {
	id          string
	taskID      store.RowID
	assistantID store.RowID
	instance    string
	lease       time.Duration
	expiresAt   store.Instant
	ending      ClaimEnding
	reviewID    store.RowID
	given       bool // the caller gave its id in this call, or has just made it, and so is the copy that holds it
}

// NewClaim asks for a task to work on.
type NewClaim struct {
	// Task is the task to claim. If it is empty, the next ready task is chosen from those that match Project, Parent
	// and Label and are assigned to the caller or to nobody: the highest priority first, then the highest on the board.
	Task    string `json:"Task"`
	Project string `json:"Project"`
	Parent  string `json:"Parent"`
	Label   string `json:"Label"`
	// Skip holds up to 100 tasks to pass over when choosing the next one. A retry with the same RequestID may change it.
	Skip []string `json:"-"`
	// Instance tells apart copies of one assistant.
	Instance string `json:"Instance"`
	// Lease is how long the claim lasts unless it is renewed. The default is the project's.
	Lease time.Duration `json:"Lease"`
	// WithToken asks for a token for just this task, which is deleted when the claim ends.
	WithToken bool `json:"WithToken"`
	// Timeout is how long to wait for a task to become ready, up to 240 seconds.
	Timeout time.Duration `json:"-"`
	// StopWaiting, if it is set, can end that wait early. It is given the budgets that are spent.
	StopWaiting func(spent []usage.Budget) bool `json:"-"`
	RequestID   string                          `json:"RequestID"`
}

// Claimed is the reply to a claim. ClaimID is empty if nothing was ready.
type Claimed struct {
	ClaimID string
	Task    Task
	Token   string
	// Ended is set when a repeated request finds that the claim which it made is over.
	Ended bool
	// ManySiblings is set if several more subtasks of the same parent are ready for the caller, which a batch could claim.
	ManySiblings bool
	PassedOver
}

// PassedOver says why ready tasks were left out when the next ones were chosen.
type PassedOver struct {
	// AtLimit names columns whose work-in-progress limit kept the caller from claiming.
	AtLimit []string
	// SpentBudgets holds those of the projects that were passed over. Their Spent is left out.
	SpentBudgets []usage.Budget
}

// ClaimTask claims a task for an assistant and returns its brief. If several claim the same task at once, only one gets it.
func (b *Board) ClaimTask(ctx context.Context, a Actor, n NewClaim) (Claimed, error) {
	var claimed Claimed
	err := b.waitToClaim(ctx, a, n, func(tx *tx) (_ bool, _ PassedOver, err error) {
		claimed, err = tx.claimOnce(n)
		return claimed.ClaimID != "", claimed.PassedOver, err
	})
	if err != nil {
		return Claimed{}, err
	}
	return claimed, nil
}

// waitToClaim runs attempt in a transaction, and again whenever work may be ready, until it has claimed something or n's time is up.
func (b *Board) waitToClaim(ctx context.Context, a Actor, n NewClaim, attempt func(*tx) (claimed bool, _ PassedOver, _ error)) error {
	mode := store.WriteOwn // mayAskToClaim checks that the caller may write
	slot := b.store.Slot(a, wake.WaitSlot)
	ctx = expecting(ctx, a, named{project: n.Project, task: cmp.Or(n.Task, n.Parent)})
	return b.store.Waits.Hold(ctx, slot, n.Timeout, func(watch func(...wake.Topic)) (done bool, _ time.Duration, err error) {
		watch(wake.WorkReady)
		var passed PassedOver
		err = b.inTx(ctx, a, mode, func(tx *tx) (err error) {
			if err := tx.mayAskToClaim(n); err != nil {
				return err
			}
			done, passed, err = attempt(tx)
			return err
		})
		// Attempts after the first start as reads, since idle workers mostly find nothing and should not take the write lock.
		mode = store.Read
		return done || n.StopWaiting != nil && n.StopWaiting(passed.SpentBudgets), 0, err
	})
}

func (tx *tx) mayAskToClaim(n NewClaim) error {
	if err := tx.Me.MustBeAbleToWrite(); err != nil {
		return err
	}
	if !tx.Me.IsAssistant() {
		return Forbidden.Errorf("Only assistants claim tasks. Assign it to yourself instead.")
	}
	return cmp.Or(
		refusal.CheckLength("instance", n.Instance, refusal.MaxName),
		checkLease(cmp.Or(n.Lease, defaultLease)),
		refusal.CheckCount("tasks to skip", len(n.Skip), maxTasksAtOnce),
	)
}

// claimOnce makes one attempt to claim, without waiting. A repeated request id returns the claim that was made the first time.
func (tx *tx) claimOnce(n NewClaim) (c Claimed, err error) {
	r, err := findRequest(tx, n.RequestID, n)
	if err != nil {
		return c, err
	}
	t := r.task
	c.ClaimID = r.resultID
	if !r.seen() {
		var chosen []*task
		chosen, c.PassedOver, err = tx.chooseUnlessRunaway(n, 1)
		if err != nil || len(chosen) == 0 {
			return c, err
		}
		t = chosen[0]
	}
	if err := tx.MustWrite(); err != nil {
		return c, err
	}
	if !r.seen() {
		if err := tx.takeClaim(t, n); err != nil {
			return c, err
		}
		c.ClaimID = t.claim.id
		if err := tx.saveRequest(r, t, c.ClaimID); err != nil {
			return c, err
		}
	}
	c.Ended = t.claim == nil || t.claim.id != c.ClaimID
	if n.WithToken && !c.Ended {
		c.Token, err = account.NewClaimToken(tx.Tx, t.project.ID, t.id, t.claim.id)
		if err != nil {
			return c, err
		}
	}
	c.ManySiblings, err = tx.hasManyReadySiblings(t)
	if err != nil {
		return c, err
	}
	c.Task, err = tx.brief(t)
	return c, err
}

// takeClaim claims t for the caller and moves it, and the groups above it, to the first active column. If the same named
// instance already holds t, it renews that claim instead.
func (tx *tx) takeClaim(t *task, n NewClaim) error {
	instance := textutil.OneLine(n.Instance)
	// Only a named instance can be sure that the claim is its own and not another copy's.
	if c := t.claim; c != nil && c.assistantID == tx.Me.ID && instance != "" && c.instance == instance {
		c.given = true
		return tx.renew(t)
	}
	if err := tx.mayClaim(t); err != nil {
		return err
	}
	t.claim = &claim{id: textutil.NewID(), taskID: t.id, assistantID: tx.Me.ID, instance: instance, lease: cmp.Or(n.Lease, t.project.Lease), given: true}
	if err := tx.insertClaim(t.claim); err != nil {
		return err
	}
	if err := tx.inheritMessages(t); err != nil {
		return err
	}
	from := t.home
	t.home, t.statusMessage = t.project.firstColumn(ActiveStage), ""
	if err := tx.record(t, store.Event{Kind: EventClaimed, Before: from.Name, After: t.home.Name, Note: instance}); err != nil {
		return err
	}
	if err := tx.save(t); err != nil {
		return err
	}
	return tx.startGroupsAbove(t)
}

func (tx *tx) insertClaim(c *claim) error {
	err := tx.Exec(`INSERT INTO claims (id, task_id, assistant_id, instance, lease_ms, ending, created_at) VALUES ($1, $2, $3, $4, $5, '', $6)`,
		c.id, c.taskID, c.assistantID, c.instance, c.lease.Milliseconds(), tx.Now)
	if err != nil {
		return err
	}
	return runs.Start(tx.Tx, c.id)
}

// mayClaim says why the caller cannot claim t, or returns nil if it can.
func (tx *tx) mayClaim(t *task) error {
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	if err := t.mustBeOpen(); err != nil {
		return err
	}
	if err := tx.mustNotBeUnderReview(t); err != nil {
		return err
	}
	switch active := t.project.firstColumn(ActiveStage); {
	case t.claim != nil:
		return tx.alreadyClaimedError(t)
	case t.group:
		return Conflict.Errorf("%s is a group, which ends with its subtasks. Claim one of those.", t.key()).
			WithToolAdvice("Claim one of those", "Claim one of those: call claim_task with parent "+t.key())
	case t.status == InputRequired:
		return tx.mustHaveNoOpenQuestions(t)
	case t.home != active && active.full():
		return Conflict.Errorf("%s is at its limit of %d tasks. Finish one first, or try later.", active.Name, active.Limit)
	}
	if err := tx.mustNotBeAssignedElsewhere(t); err != nil {
		return err
	}
	if err := tx.mustBeUnblocked(t); err != nil {
		return err
	}
	if err := tx.mustHaveNoOpenSubtasks(t); err != nil {
		return err
	}
	return tx.mustHaveBudgetLeft(t.project)
}

func (tx *tx) mustHaveBudgetLeft(p *project) error {
	budget, err := ledger.BudgetOf(tx.Tx, p.ProjectRow)
	if err != nil || !budget.IsSpent() {
		return err
	}
	return Conflict.Errorf("%s", budget.Reason())
}

// mustNotBeAssignedElsewhere refuses a task that is assigned to anybody but the calling assistant or its owner.
func (tx *tx) mustNotBeAssignedElsewhere(t *task) error {
	if t.assigneeID == 0 || t.assigneeID == tx.Me.ID || t.assigneeID == tx.Me.PersonID {
		return nil
	}
	name, err := tx.NameOf(t.assigneeID)
	if err != nil {
		return err
	}
	return Forbidden.Errorf("%s is assigned to %s. Choose another task.", t.key(), name)
}

// alreadyClaimedError is the refusal for a task that is already claimed. It names the holder.
func (tx *tx) alreadyClaimedError(t *task) error {
	name, err := tx.NameOf(t.claim.assistantID)
	if err != nil {
		return err
	}
	if t.claim.instance != "" {
		name += " (instance " + t.claim.instance + ")"
	}
	if t.claim.assistantID == tx.Me.ID {
		return Conflict.Errorf("%s is claimed by %s, which is you or a copy of you. If the claim is yours, give its claim_id, which the task shows.",
			t.key(), name).
			WithToolAdvice("which the task shows", "which get_task shows")
	}
	return Conflict.Errorf("%s is claimed by %s. Leave it to them, or choose another task.", t.key(), name)
}

// showClaim builds the [Claim] that callers see, or nil if c is nil.
func (tx *tx) showClaim(c *claim) (*Claim, error) {
	if c == nil {
		return nil, nil
	}
	holder, err := tx.Who(c.assistantID)
	if err != nil {
		return nil, err
	}
	shown := &Claim{Holder: *holder, Instance: c.instance, Lease: c.lease, ExpiresAt: c.expiresAt.Time()}
	if c.assistantID == tx.Me.ID {
		shown.ID = c.id
	}
	return shown, nil
}
