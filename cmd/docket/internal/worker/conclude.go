package worker

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"docket/board"
	"docket/board/runs"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

// exitLater is the exit status with which a command asks to be run again later (EX_TEMPFAIL).
const exitLater = 75

const workerStopped = "The worker was stopped."

// conclude tells the board how the command ended. why is set if the worker wanted it stopped.
func (r *run) conclude(e exit, why error) report {
	defer r.confirmSaved()
	if r.tree != nil {
		held := !errors.Is(why, errClaimLost)
		if held {
			r.saveWork(commitAndDiff)
		} else {
			r.saveWork(commitOnly)
		}
		switch asked, err := r.deferredFinish(r.hardStop); {
		case asked.Outcome != "":
			return r.finishAsAsked(asked)
		case err != nil && held:
			return r.undelivered(err)
		}
	}
	switch {
	case errors.Is(why, errClaimLost):
		r.logf("was stopped: %v", why)
		if !e.stopped {
			r.saveOutput()
		}
		return report{key: r.Task.Key}
	case e.stopped && errors.Is(why, errEnded):
		return r.endedElsewhere(why)
	case e.stopped && errors.Is(why, errCancelled):
		return r.finish(ending{Outcome: outcome(board.Cancelled), Summary: cmp.Or(r.remoteCancel, "The worker stopped its command.")}, interrupted)
	case e.stopped:
		return r.finish(ending{Outcome: handedBack, Summary: workerStopped}, interrupted)
	}
	unattached := r.sendFiles()
	if r.keep = unattached != nil; r.keep {
		r.logf("could not attach a file: %v", unattached)
	}
	switch {
	case e.Code == exitLater:
		return r.finish(ending{Outcome: handedBack, Summary: lastCharacters("To be tried later. "+r.stderr.latestLine(), maxLine)}, retryLater)
	case e.Code != 0:
		return r.finish(r.failure(e), failed)
	case unattached != nil:
		// The next step would start without the file.
		summary := lastCharacters("The command succeeded, but a file could not be attached: "+r.tokens.text(unattached.Error()), maxLine)
		return r.finish(ending{Outcome: outcome(board.Failed), Summary: summary, Result: r.stdout.String()}, failed)
	}
	return r.completeOrHandBack()
}

func (r *run) failure(e exit) ending {
	if r.Remote != nil {
		return r.remoteFailure(e)
	}
	said := r.stderr.String()
	summary := "The command failed (" + e.Text + ")."
	if said != "" {
		summary += "\n" + lastCharacters(said, maxLine-len(summary)-1)
	}
	return ending{Outcome: outcome(board.Failed), Summary: summary, Result: said}
}

// completeOrHandBack ends a run whose command succeeded. It completes the task, unless the task has a question whose answer the
// command has not read, or waits for subtasks. If the command has missed a message, the board sends the result to review.
func (r *run) completeOrHandBack() report {
	// get_board does not mark answers as collected, so it still lists one that the command never read.
	b, err := call[overview](r.hardStop, r.worker, r.task, "get_board", struct{}{})
	if err != nil {
		return r.undelivered(err)
	}
	for _, q := range b.Questions {
		if q.Task != r.Task.Key {
			continue
		}
		if q.State == board.Unanswered {
			r.logf("waits for an answer at %s", q.URL)
		}
		v := succeeded
		if r.followsUnanswered() {
			v = askedAgain
		}
		return r.handBack("It goes on once its question is settled.", v)
	}
	for _, c := range b.Claims {
		if c.ClaimID == r.ClaimID && c.AwaitsSubtasks {
			return r.handBack("It goes on with its subtasks' results.", unfinished)
		}
	}
	return r.finish(ending{Outcome: outcome(board.Completed), Result: r.stdout.String()}, succeeded)
}

// followsUnanswered reports whether the task's last question before this run ended without an answer.
func (r *run) followsUnanswered() bool {
	earlier := r.Task.Questions
	if len(earlier) == 0 {
		return false
	}
	last := earlier[len(earlier)-1].State
	return last == board.Expired || last == board.Withdrawn
}

// maxNote is how many characters of an unfinished run's output its comment holds.
const maxNote = 10_000

// handBack releases the task for a later run. It saves the output as a comment, so that the next run's brief has it.
func (r *run) handBack(summary string, v verdict) report {
	if said := r.stdout.String(); strings.TrimSpace(said) != "" {
		note := lastCharacters(said, maxNote)
		_, err := call[struct{}](r.hardStop, r.worker, r.task, "add_comment", commentCall{"Printed before it had to wait:\n\n" + note, r.ClaimID})
		if err != nil || note != said {
			r.saveOutput()
		}
	}
	return r.finish(ending{Outcome: handedBack, Summary: summary}, v)
}

func (r *run) finish(e ending, v verdict) report {
	if e.Outcome == outcome(board.Completed) && r.flaw != "" {
		e.Outcome, e.Summary = outcome(board.Failed), r.summary(strings.TrimSpace(r.flaw+" "+e.Summary))
	}
	e.ClaimID = r.ClaimID
	done, err := call[finished](r.hardStop, r.worker, r.Server, "finish_task", e)
	switch code := client.CodeOf(err); {
	case code == board.Conflict && e.Outcome == outcome(board.Completed):
		// A blocker or somebody else's question is open.
		r.logf("waits: %v", err)
		return r.handBack("It goes on once what it waits for has ended.", unfinished)
	case code == board.Invalid && e.Outcome == outcome(board.Completed):
		// The result does not match the task's schema. It stays the result of the failure, for the next attempt to mend.
		reason := strings.TrimPrefix(err.Error(), string(code)+": ")
		e.Outcome, e.Summary = outcome(board.Failed), r.summary(strings.TrimSpace(reason+" "+e.Summary))
		return r.finish(e, failed)
	case code == board.ClaimLost:
		return r.endedElsewhere(err)
	case err != nil:
		return r.undelivered(err)
	case done.Question != nil && len(done.Messages) > 0:
		r.logf("did not see a message from %s, and waits for review at %s", done.Messages[0].By, done.Question.URL)
	case done.Question != nil:
		r.logf("waits for review at %s", done.Question.URL)
	case done.Task.Status.Ended():
		r.logf("%s. %s", done.Task.Status, lastLine(e.Summary))
	case e.Outcome == outcome(board.Failed):
		return r.retried(e.Summary)
	default:
		r.logf("was handed back. %s", e.Summary)
	}
	if done.Task.Status == board.Failed {
		v = failed
	}
	return report{key: r.Task.Key, verdict: v}
}

// endedElsewhere reports on a run whose claim has already ended: the command finished
// the task itself, or the claim was lost at the last moment.
func (r *run) endedElsewhere(refusal error) report {
	w, err := call[waited](r.hardStop, r.worker, r.Server, "wait", waitCall{Tasks: []string{r.Task.Key}, ClaimID: r.ClaimID})
	if err != nil || w.ClaimLost {
		return r.undelivered(cmp.Or(err, refusal))
	}
	t, v := w.Tasks[0], succeeded
	if t.Status != board.Failed && r.failedItself() {
		return r.retried("Its command finished it as failed.")
	}
	r.logf("was finished by its command, and is %s", t.Status)
	switch t.Status {
	case board.Failed:
		v = failed
	case board.Working:
		v = retryLater // it handed the task back, and would again
	}
	return report{key: r.Task.Key, verdict: v}
}

// retried reports on a run that failed while its task had a retry left.
func (r *run) retried(summary string) report {
	r.logf("failed, and will be tried again, so this does not count toward %d failures in a row. %s", maxFailures, lastLine(summary))
	return report{key: r.Task.Key, verdict: retried}
}

// failedItself reports whether the command has finished its claim as failed. A retried task's status does not show that.
func (r *run) failedItself() bool {
	if r.Task.Retries == 0 {
		return false
	}
	all, _ := r.runsOf(r.Task.Key) // without them, it passes for a command that handed its task back
	return slices.ContainsFunc(all, func(run record.Run) bool { return run.ClaimID == r.ClaimID && run.Ending == runs.Failed })
}

// undelivered ends a run whose outcome the board did not take, and keeps its output on disk.
func (r *run) undelivered(err error) report {
	r.logf("could not be finished: %v", err)
	r.saveOutput()
	return report{key: r.Task.Key}
}

func (r *run) saveOutput() {
	files, _ := os.ReadDir(r.path(outFolder)) // a folder that is gone has nothing to keep
	r.keep = r.keep || len(files) > 0
	if result := r.stdout.String(); result != "" {
		r.keep = true
		if err := os.WriteFile(r.path(resultFile), []byte(result), 0o600); err != nil {
			r.logf("could not save its result: %v", err)
		}
	}
}

// failedToStart hands back a task whose command never ran, and stops the worker, since the next task would fare no better.
func (r *run) failedToStart(err error) report {
	defer r.confirmSaved()
	if r.tree != nil {
		r.saveWork(commitIfMoved)
	}
	if code := client.CodeOf(err); code == board.NotFound || code == board.ClaimLost {
		return r.undelivered(err) // it was deleted, or taken back
	}
	if done, ok := r.withoutWorktree(err); ok {
		return done
	}
	cause := plain([]byte(err.Error()), r.tokens) // it may quote the agent
	what, fault := "its command", "could not start the command"
	if r.Remote != nil {
		what, fault = "the remote agent", "could not use the remote agent"
	}
	done := r.finish(ending{Outcome: handedBack, Summary: r.summary("The worker stopped, since " + what + " could not work: " + cause + ".")}, interrupted)
	done.fault = fmt.Errorf("%s for %s: %s", fault, r.Task.Key, cause)
	return done
}
