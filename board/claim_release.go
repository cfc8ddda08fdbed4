package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/runs"
)

// maxLapses is how many claims on a task may lapse in a row before the board asks a person whether to go on.
const maxLapses = 3

// ClaimEnding says how a claim ended. If the holder finished the task, it is the task's final [Status]. Otherwise it is
// one of the constants below.
type ClaimEnding string

// The ways in which a claim ends with its task unfinished by the holder.
const (
	HandedBack ClaimEnding = "handed_back"
	Lapsed     ClaimEnding = "lapsed"
	Revoked    ClaimEnding = "revoked"
	TakenBack  ClaimEnding = "taken_back"
	// overtaken means that a person, or the end of its parent, ended the task.
	overtaken ClaimEnding = "overtaken"
)

// lossReasons completes "Your claim on WEB-12 ..." for each ending that the holder did not choose.
var lossReasons = map[ClaimEnding]string{
	Lapsed:    "lapsed because it was not renewed in time",
	Revoked:   "was revoked",
	TakenBack: "was taken back by a person",
	overtaken: "ended when somebody else ended the task",
}

// TakeBack ends a task's claim and returns it to the ready column, or cancels it if that was requested.
// Its questions stay open. Only people can.
func (b *Board) TakeBack(ctx context.Context, a Actor, ref string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "take back a claim", func(tx *tx, t *task) error {
		if t.claim == nil {
			return Conflict.Errorf("Nobody holds %s.", t.key())
		}
		return tx.release(t, TakenBack, "")
	})
}

// release ends a task's claim and returns the task to the column that [tx.queueFor] gives, or cancels it if that was requested.
// After the third lapse in a row, it also asks a person whether to try again.
func (tx *tx) release(t *task, how ClaimEnding, note string) error {
	holder, err := tx.Who(t.claim.assistantID)
	if err != nil {
		return err
	}
	if err := tx.endClaim(t, how); err != nil {
		return err
	}
	if err := tx.record(t, store.Event{Kind: EventReleased, Before: holder.Name, After: string(how), Note: note}); err != nil {
		return err
	}
	if t.cancelRequested {
		return tx.end(t, Outcome{Status: Cancelled, Summary: t.cancelReason})
	}
	queue, err := tx.queueFor(t)
	if err != nil {
		return err
	}
	t.home, t.statusMessage, t.progress = queue, textutil.OneLine(note), nil
	t.lapses++
	if how != Lapsed {
		t.lapses = 0
	}
	if t.lapses < maxLapses {
		return tx.save(t)
	}
	return tx.insertQuestion(t, &question{
		kind: Approval, ownerID: holder.PersonID,
		prompt:  "The claim on this task lapsed three times in a row. Try again?",
		details: "Each time, the assistant that held it stopped calling. Approving lets it be tried again; declining fails it.",
	})
}

// endClaim ends the task's claim, if it has one, and the tokens made for it. The caller saves the task.
func (tx *tx) endClaim(t *task, how ClaimEnding) error {
	c := t.claim
	if c == nil {
		return nil
	}
	t.claim, c.ending = nil, how
	if err := tx.Exec(`UPDATE claims SET ending = $2, expires_at = NULL WHERE id = $1`, c.id, how); err != nil {
		return err
	}
	if err := runs.End(tx.Tx, c.id, runs.Ending(how)); err != nil {
		return err
	}
	if err := tx.DeleteTokens(`claim_id = $1`, c.id); err != nil {
		return err
	}
	return tx.dropDeferredFinish(t, c)
}

// applyRetryAnswer handles the answer to the board's own question whether to try a task again. Declining fails the task,
// and approving makes it ready.
func (tx *tx) applyRetryAnswer(t *task, q *question) error {
	if q.state == Declined {
		return tx.end(t, Outcome{Status: Failed, Summary: textutil.Excerpt(q.note, refusal.MaxLine)})
	}
	t.lapses = 0
	return tx.save(t)
}

// lost reports whether the claim ended by anything but its holder's own act.
func (c *claim) lost() bool { return lossReasons[c.ending] != "" }
