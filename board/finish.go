package board

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"docket/board/deferral"
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/runs"
)

// Finish ends a task, or hands it back.
type Finish struct {
	Task string `json:"Task"`
	// ClaimID is required from an assistant if the task is claimed. If Task is empty, the claimed task is used.
	ClaimID string `json:"ClaimID"`
	// Status is completed, failed or cancelled, unless HandBack is set.
	Status Status `json:"Status"`
	// HandBack ends only the claim, and leaves Summary for whoever comes next.
	HandBack bool   `json:"HandBack"`
	Summary  string `json:"Summary"`
	Result   string `json:"Result"`
	// Usage holds the totals of the claim's run. Without a claim, it is stored as a run of its own.
	Usage runs.UsageReport `json:"Usage,omitzero"`
	// Confirmed lets a person complete a task that has open questions, open subtasks or unmet blockers.
	// Without it, that is a Conflict whose message says what would be withdrawn or cancelled.
	Confirmed bool   `json:"Confirmed"`
	RequestID string `json:"RequestID"`
	// Worker is set if the caller only ran the program that did the work, and cannot pass a message on to it. Completed
	// work with an unseen message then goes to review, and is not refused.
	Worker bool `json:"Worker,omitzero"`
}

// Finished is the reply to a [Finish].
type Finished struct {
	Task Task
	// Review is set if the work went to review, and so is not done until that is accepted.
	Review *Question
	// Unseen comes with an [ErrUnseenMessage], and holds the messages to put in that refusal.
	Unseen []Message
	// Deferred is set if the finish was only stored, for the claim's worker to apply. See [Board.DeferFinish].
	Deferred bool
}

// FinishOutcomes lists the ways to finish: the final statuses, and handing back.
func FinishOutcomes() []string {
	return []string{string(Completed), string(Failed), string(Cancelled), string(HandedBack)}
}

// FinishTask ends a task. An assistant's completed work goes to review if the task or its project needs that, and under a policy
// so does a person's.
// Finishing again with the same claim and outcome changes nothing and is no error.
func (b *Board) FinishTask(ctx context.Context, a Actor, f Finish) (Finished, error) {
	var unseen []Message
	ctx = expecting(ctx, a, named{task: f.Task, claimID: f.ClaimID})
	done, err := inTxResult(ctx, b, a, store.Write, func(tx *tx) (done Finished, err error) {
		t, reviewID, err := tx.finishOnce(f)
		unseen = messagesIn(err)
		if err != nil {
			return done, err
		}
		if reviewID != 0 {
			review, err := tx.showQuestion(reviewID)
			if err != nil {
				return done, err
			}
			done.Review = &review
		}
		done.Deferred = t.claim != nil && t.claim.id == textutil.NameKey(f.ClaimID)
		done.Task, err = tx.showTask(t)
		return done, err
	})
	done.Unseen = unseen
	return done, err
}

// finishOnce is finish, except that a repeated request id returns the task and the review from the first time.
func (tx *tx) finishOnce(f Finish) (t *task, reviewID store.RowID, err error) {
	r, err := findRequest(tx, f.RequestID, f)
	if err != nil {
		return nil, 0, err
	}
	if r.seen() {
		reviewID, err = tx.QueryID(`SELECT id FROM questions WHERE public_id = $1`, r.resultID)
		return r.task, reviewID, err
	}
	t, reviewID, err = tx.finish(f)
	if err != nil {
		return nil, 0, err
	}
	if reviewID != 0 {
		r.resultID, err = sqldb.Value[string](tx.SQL, `SELECT public_id FROM questions WHERE id = $1`, reviewID)
		if err != nil {
			return nil, 0, err
		}
	}
	return t, reviewID, tx.saveRequest(r, t, r.resultID)
}

// finish ends or hands back a task. reviewID is the review that the work went to, or zero.
func (tx *tx) finish(f Finish) (t *task, reviewID store.RowID, err error) {
	f.HandBack = f.ending() == HandedBack
	if err := f.check(); err != nil {
		return nil, 0, err
	}
	if f.Task != "" || f.ClaimID == "" {
		t, err = tx.findTask(f.Task)
		if err != nil {
			return nil, 0, err
		}
	}
	if f.ClaimID != "" {
		c, held, err := tx.findClaim(f.ClaimID)
		switch {
		case err != nil:
			return nil, 0, err
		case t != nil && t != held:
			return nil, 0, Invalid.Errorf("That claim is on %s, not %s. Give the task and the claim that belong together.", held.key(), t.key())
		case c.ending == f.ending():
			return held, c.reviewID, nil
		case c.ending != "":
			return nil, 0, lostError(c, held)
		}
		t = held
	}
	if err := tx.storeUsage(t, f); err != nil {
		return nil, 0, err
	}
	tx.Ahead(func() {
		if t.claim != nil && f.ending() == ClaimEnding(Completed) {
			_ = tx.mustHaveNoOpenSubtasks(t)
			_, _, _ = deferral.Find(tx.Tx, t.claim.id)
			_, _ = tx.unseenMessages(t)
		}
	})
	if err := tx.mayFinish(t, f); err != nil {
		return nil, 0, err
	}
	if deferred, err := tx.deferIfAsked(t, f); deferred || err != nil {
		return t, 0, err
	}
	if f.HandBack {
		return t, 0, tx.release(t, HandedBack, f.Summary)
	}
	reviewID, err = tx.endOrSubmit(t, f)
	return t, reviewID, err
}

func (tx *tx) storeUsage(t *task, f Finish) error {
	switch {
	case f.Usage == runs.UsageReport{}:
		return nil
	case !tx.Me.IsAssistant():
		return Invalid.Errorf("Only assistants report usage.")
	case f.ClaimID == "":
		return runs.RecordUnclaimed(tx.Tx, t.id, runs.Ending(f.ending()), f.Usage)
	}
	return runs.SetUsage(tx.Tx, t.claim.id, f.Usage)
}

func (f Finish) ending() ClaimEnding {
	if f.HandBack {
		return HandedBack
	}
	return ClaimEnding(f.Status)
}

func (f Finish) check() error {
	if f.HandBack && f.Result != "" {
		return Invalid.Errorf("A task that is handed back has no result. Leave what you have in the summary or in a comment.")
	}
	return cmp.Or(
		refusal.CheckOneOf("outcome", string(f.ending()), FinishOutcomes()...),
		refusal.CheckLength("summary", f.Summary, refusal.MaxLine),
		refusal.CheckSize("result", f.Result, refusal.MaxResult),
	)
}

// mayFinish says why the caller cannot finish t in this way, or returns nil if it can.
func (tx *tx) mayFinish(t *task, f Finish) error {
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	if err := t.mustBeOpen(); err != nil {
		return err
	}
	if tx.Me.IsAssistant() && t.claim != nil && f.ClaimID == "" {
		return tx.alreadyClaimedError(t)
	}
	if f.HandBack && f.ClaimID == "" {
		return Invalid.Errorf("Only a claim can be handed back. Give its claim_id.")
	}
	if !tx.Me.IsAssistant() {
		if f.Status != Completed {
			return nil
		}
		if err := tx.mayCompleteUnderReview(t); err != nil {
			return err
		}
		if f.Confirmed || t.reviewedWhoeverCompletes() { // its reviewers are asked about its blockers
			return nil
		}
		return tx.askToConfirm(t)
	}
	if t.claim == nil {
		if err := tx.mustNotBeUnderReview(t); err != nil {
			return err
		}
		if err := tx.mustNotBeAssignedElsewhere(t); err != nil {
			return err
		}
		if err := tx.mustNotRepeatFailure(t, f); err != nil {
			return err
		}
	}
	if f.ending() != ClaimEnding(Completed) {
		return nil
	}
	if err := tx.mustHaveNoOpenQuestions(t); err != nil {
		return err
	}
	if err := tx.mustHaveNoOpenSubtasks(t); err != nil {
		return err
	}
	if err := tx.mustBeUnblocked(t); err != nil {
		return err
	}
	// Otherwise an empty group would be a way round its project's review.
	if t.group {
		return Conflict.Errorf("%s is a group, which completes with its subtasks. Add one for what is left to do.", t.key())
	}
	return tx.mustMatchSchema(t, f.Result)
}

// askToConfirm returns a [Conflict] that says what completing t would override, such as open questions or subtasks. It
// returns nil if there is nothing to confirm.
func (tx *tx) askToConfirm(t *task) error {
	questions, err := tx.openQuestionCount(t)
	if err != nil {
		return err
	}
	subtasks, err := tx.subtaskCounts(t)
	if err != nil {
		return err
	}
	review, err := tx.openReview(t)
	if err != nil {
		return err
	}
	warning := overrides{inReview: review != nil, questions: questions, subtasks: subtasks.open(), blocked: t.blocked}.warning(t.key())
	if warning == "" {
		return nil
	}
	return Conflict.Errorf("%s Confirm to go on.", warning)
}

// endOrSubmit ends a task with f's outcome. If an assistant completed it and it needs review, it submits the work for
// review instead. An unseen message refuses an assistant's completion, and makes a worker's need review.
func (tx *tx) endOrSubmit(t *task, f Finish) (reviewID store.RowID, err error) {
	o := Outcome{Status: f.Status, Summary: f.Summary, Result: f.Result}
	if !tx.Me.IsAssistant() {
		if o.Status == Completed && t.reviewedWhoeverCompletes() {
			return tx.submit(t, o)
		}
		o, err = tx.withSubmission(t, o)
		if err != nil {
			return 0, err
		}
		return 0, tx.end(t, o)
	}
	var unseen []Message
	if o.Status == Completed {
		unseen, err = tx.unseenMessages(t)
		if err != nil {
			return 0, err
		}
	}
	if len(unseen) > 0 && !f.Worker {
		return 0, newUnseenError(t, unseen)
	}
	held := t.claim
	if err := tx.endClaim(t, f.ending()); err != nil {
		return 0, err
	}
	if o.Status == Failed {
		return 0, tx.failOrRetry(t, o)
	}
	if o.Status != Completed || !t.reviewed() && len(unseen) == 0 {
		return 0, tx.end(t, o)
	}
	reviewID, err = tx.submit(t, o)
	if err != nil || held == nil {
		return reviewID, err
	}
	return reviewID, tx.Exec(`UPDATE claims SET review_id = $2 WHERE id = $1`, held.id, reviewID)
}

// DeferFinish makes later finishes of one of the caller's claims wait for its worker: they are checked and stored, and only the
// worker's own takes effect. It returns what [Board.DeferredFinish] would.
func (b *Board) DeferFinish(ctx context.Context, a Actor, claimID string) (deferral.Finish, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (f deferral.Finish, err error) {
		c, t, err := tx.findClaim(claimID)
		if err != nil {
			return f, err
		}
		if c.ending != "" {
			return f, lostError(c, t)
		}
		if err := deferral.Begin(tx.Tx, c.id); err != nil {
			return f, err
		}
		f, _, err = deferral.Find(tx.Tx, c.id)
		return f, err
	})
}

// DeferredFinish returns the finish that waits for a claim's worker, to whoever can see its task. Its outcome is empty if there is none.
func (b *Board) DeferredFinish(ctx context.Context, a Actor, claimID string) (deferral.Finish, error) {
	id := textutil.NameKey(claimID)
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (f deferral.Finish, err error) {
		taskID, err := tx.QueryID(`SELECT task_id FROM claims WHERE id = $1`, id)
		if err != nil {
			return f, err
		}
		if _, err := tx.visibleTask(taskID, NotFound.Errorf("There is no claim %s.", textutil.Quote(claimID))); err != nil {
			return f, err
		}
		f, _, err = deferral.Find(tx.Tx, id)
		return f, err
	})
}

// mayBeDeferred reports whether f comes from the program that does the work on a claimed task, and not from its worker or a person.
// The claim's own token cannot pass for the worker's.
func (tx *tx) mayBeDeferred(t *task, f Finish) bool {
	return tx.Me.IsAssistant() && t.claim != nil && (!f.Worker || tx.Me.ClaimID == t.claim.id)
}

// deferIfAsked stores f in place of applying it, if the claim's worker asked for that, and reports whether it did. As with any
// finish, the first one stands, and an unseen message refuses a completion.
func (tx *tx) deferIfAsked(t *task, f Finish) (bool, error) {
	if !tx.mayBeDeferred(t, f) {
		return false, nil
	}
	stored, on, err := deferral.Find(tx.Tx, t.claim.id)
	outcome := deferral.Outcome(f.ending())
	switch {
	case !on || stored.Outcome == outcome:
		return on, err
	case stored.Outcome != "":
		return false, Conflict.Errorf("You already finished %s as %s, which takes effect once you exit.", t.key(), stored.Outcome)
	case f.ending() == ClaimEnding(Completed):
		unseen, err := tx.unseenMessages(t)
		if err != nil {
			return false, err
		}
		if len(unseen) > 0 {
			return false, newUnseenError(t, unseen)
		}
	}
	return true, deferral.Store(tx.Tx, t.claim.id, deferral.Finish{Outcome: outcome, Summary: f.Summary, Result: f.Result})
}

// dropDeferredFinish forgets the stored finish of a claim that has ended. If the claim was lost, as when its worker died, the work may
// never have been saved, so the finish is not applied. Its text becomes the holder's comment, which the next run reads.
func (tx *tx) dropDeferredFinish(t *task, c *claim) error {
	f, err := deferral.End(tx.Tx, c.id, c.lost())
	if err != nil || f.Outcome == "" || !c.lost() {
		return err
	}
	caller := tx.Me
	defer func() { tx.Me = caller }()
	tx.Me.Kind, tx.Me.ID = store.AssistantActor, c.assistantID
	const bytesPerCharacter = 4
	said := fmt.Sprintf("I had finished this as %s, but my claim ended before the worker confirmed that.\n\n%s\n\n%s", f.Outcome, f.Summary, f.Result)
	_, err = tx.addComment(t, strings.TrimSpace(textutil.Excerpt(said, refusal.MaxBody/bytesPerCharacter)), "")
	return err
}
