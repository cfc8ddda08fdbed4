package worker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/board"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
	"docket/cmd/docket/internal/worktree"
)

// diffName is the attachment that holds a task's own edits.
const diffName = "changes.diff"

const whereToWork = `
## Where you work

You are in a git worktree that is only for this task: %s, on the branch %s. It has the
work of the tasks that this one waited for, and of its own earlier runs. Edit files there, and stay on that branch.

You need not commit. When you exit, everything that git does not ignore is committed on the branch, and the diff is attached to the task
for review. Do not push unless the task says so.
`

// recoverWorktrees commits what workers that were killed left, since their tasks may never be run again.
func (w *worker) recoverWorktrees(ctx context.Context) {
	w.log.Printf("New tasks start from %s, with their worktrees in %s.", w.Repository.Trunk(), w.Repository.Folder())
	w.Repository.Recover(ctx, func(branch string, notes []string, err error) {
		if err != nil {
			w.log.Printf("Could not commit what an earlier run left for %s: %v", branch, err)
			return
		}
		w.log.Println(strings.Join(append([]string{"What an earlier run left is on " + branch + "."}, notes...), " "))
	})
}

// openWorktree gives the run its task's worktree, and has the board keep any finish of the command's until the work is saved.
func (r *run) openWorktree(ctx context.Context) error {
	if _, err := callAPI[record.DeferredFinish](ctx, r.worker, http.MethodPost, r.deferredPath(), nil); err != nil {
		return err
	}
	task := worktree.Task{Key: r.Task.Key, ID: r.Task.ID, Title: r.tokens.text(r.Task.Title)}
	base, err := callAPI[record.BaseCommits](ctx, r.worker, http.MethodGet, "/tasks/"+r.Task.Key+"/base-commits", nil)
	if err != nil {
		return err
	}
	for _, c := range base.Commits {
		task.BuildsOn = append(task.BuildsOn, worktree.Work{Task: c.Task, Commit: worktree.Commit(c.Commit)})
	}
	runs, err := r.runsOf(r.Task.Key)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(runs, func(earlier record.Run) bool { return earlier.Commit != "" }); i >= 0 {
		task.Earlier = worktree.Commit(runs[i].Commit)
	}
	if r.tree, err = r.Repository.Open(ctx, task); err != nil {
		return err
	}
	r.dir = r.tree.Dir()
	r.postNotes("found") // before the brief is read, so that it has them
	return nil
}

// worktreeBrief is the part of the brief that says where the command works, if it has a worktree.
func (r *run) worktreeBrief() string {
	if r.tree == nil {
		return ""
	}
	return fmt.Sprintf(whereToWork, r.tree.Path, r.tree.Branch)
}

// inWorktree adapts a command's environment to its worktree. It drops the variables that would point git at the user's checkout.
func (r *run) inWorktree(environment []string) []string {
	if r.tree == nil {
		return environment
	}
	environment = slices.DeleteFunc(environment, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "PWD"}, name)
	})
	return append(environment, "PWD="+r.dir, "DOCKET_BRANCH="+r.tree.Branch)
}

// delivery says how much of a run's work the board is told.
type delivery int

const (
	commitAndDiff delivery = iota
	// commitOnly is for a claim that is over, since the task may then be another run's.
	commitOnly
	// commitIfMoved is for a command that could not work. An agent whose login expired may still have made edits.
	commitIfMoved
)

// saveWork commits what the command left, tells the board, and removes the worktree. Whatever goes wrong is put in r.flaw,
// which keeps the task from completing.
func (r *run) saveWork(d delivery) {
	saved, err := r.tree.Save(r.hardStop)
	if err != nil {
		r.flaw = fmt.Sprintf("The work could not be committed, and stays in %s: %v", r.tree.Path, err)
	} else {
		r.flaw = saved.Flaw
		r.logf("is on the branch %s, at %s", r.tree.Branch, saved.Commit.Short())
		if err := r.deliverWork(saved, d); err != nil && d == commitAndDiff {
			r.flaw = strings.TrimSpace(fmt.Sprintf("%s The work is on %s, but %v", r.flaw, r.tree.Branch, err))
		}
	}
	if r.flaw != "" {
		r.tree.Notes = append(r.tree.Notes, r.flaw)
	}
	r.postNotes("left")
	if err := r.tree.Close(r.hardStop); err != nil {
		r.logf("could not remove its worktree: %v", err)
	}
}

func (r *run) deliverWork(saved worktree.Saved, d delivery) error {
	// A recorded commit stops the task in every clone that lacks it, so it has to hold some work.
	if !saved.Blank && (saved.Moved || d != commitIfMoved) || r.commandReportedCommit() {
		if err := r.describe(runReport{Commit: string(saved.Commit)}); err != nil {
			return fmt.Errorf("its commit could not be recorded: %w", err)
		}
	}
	if d != commitAndDiff {
		return nil
	}
	if err := r.attachDiff(saved.Commit); err != nil {
		return fmt.Errorf("its diff could not be attached: %w", err)
	}
	return nil
}

// commandReportedCommit reports whether the run may have a commit already. That must be replaced, or later steps would build on work
// that is not in the diff.
func (r *run) commandReportedCommit() bool {
	runs, err := r.runsOf(r.Task.Key)
	return err != nil || slices.ContainsFunc(runs, func(run record.Run) bool { return run.ClaimID == r.ClaimID && run.Commit != "" })
}

func (r *run) attachDiff(commit worktree.Commit) error {
	diff, err := r.tree.Diff(r.hardStop, commit, board.MaxAttachment)
	if err != nil {
		return err
	}
	if len(diff) == 0 {
		// An earlier run's diff must not be reviewed as this one's.
		files, err := r.listFiles(r.hardStop)
		if !slices.ContainsFunc(files, func(f attachment) bool { return f.Task == r.Task.Key && f.Name == diffName }) {
			return err
		}
		diff = []byte("The branch " + r.tree.Branch + " has no changes of its own.\n")
	}
	// It gets a new folder, since the command may have removed the run's.
	folder, err := os.MkdirTemp("", "diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, diffName)
	if err := os.WriteFile(path, diff, 0o600); err != nil {
		return err
	}
	return r.upload(path, diffName)
}

// postNotes puts the worktree's notes in a comment, where both people and the next run see them. when tells a run's comments apart.
func (r *run) postNotes(when string) {
	notes := strings.ToValidUTF8(r.tokens.text(strings.Join(r.tree.Notes, "\n\n")), "\uFFFD")
	if r.tree.Notes = nil; notes == "" {
		return
	}
	r.logf("notes: %s", notes)
	if _, err := call[struct{}](r.hardStop, r.worker, r.task, "add_comment", commentCall{lastCharacters(notes, maxNote), r.ClaimID + "-" + when}); err != nil {
		r.logf("could not comment: %v", err)
	}
}

// withoutWorktree ends a run that could not have its worktree for a reason that is particular to its task. It reports false for other errors.
func (r *run) withoutWorktree(err error) (report, bool) {
	if errors.Is(err, worktree.ErrBusy) {
		return r.finish(ending{Outcome: handedBack, Summary: "To be tried later, since " + worktree.ErrBusy.Error() + "."}, retryLater), true
	}
	if o, ok := errors.AsType[*worktree.Obstacle](err); ok {
		done := r.finish(ending{Outcome: outcome(board.Failed), Summary: r.summary("Not started. " + o.Error() + " Then reopen this task.")}, failed)
		done.verdict = interrupted // it says nothing about the command
		return done, true
	}
	return report{}, false
}

// summary makes a text that may quote git fit for a task's summary.
func (r *run) summary(text string) string {
	runes := []rune(plain([]byte(text), r.tokens))
	return string(runes[:min(len(runes), maxLine)])
}

func (r *run) deferredPath() string { return "/claims/" + r.ClaimID + "/deferred-finish" }

// deferredFinish returns the finish that the command made and the board kept. Its outcome is empty if there is none.
func (r *run) deferredFinish(ctx context.Context) (ending, error) {
	f, err := callAPI[record.DeferredFinish](ctx, r.worker, http.MethodGet, r.deferredPath(), nil)
	return ending{Outcome: outcome(f.Outcome), Summary: f.Summary, Result: f.Result}, err
}

// stopOnceFinished stops a command that goes on for a minute after it has finished its own task. The watch cannot see that,
// since the task has not ended.
func (r *run) stopOnceFinished(ctx context.Context, stop context.CancelCauseFunc) {
	for client.Sleep(ctx, exitTimeout/2) {
		if f, _ := r.deferredFinish(ctx); f.Outcome != "" { // the watch acts on a lost claim
			if client.Sleep(ctx, exitTimeout) {
				stop(errEnded)
			}
			return
		}
	}
}

// finishAsAsked applies the finish that the command made itself, however the command then ended.
func (r *run) finishAsAsked(asked ending) report {
	if unattached := r.sendFiles(); unattached != nil {
		r.keep, r.flaw = true, strings.TrimSpace(r.flaw+" A file could not be attached: "+unattached.Error())
	}
	// If the task must wait after all, or the board does not take this, it is these words that are kept.
	r.stdout = newExcerpt(r.tokens)
	_, _ = r.stdout.Write([]byte(strings.TrimSpace(asked.Summary + "\n\n" + asked.Result))) // it cannot fail
	asked.Summary, asked.Result = r.tokens.text(asked.Summary), r.tokens.text(asked.Result)
	if asked.Outcome == handedBack {
		return r.finish(asked, retryLater) // it would hand the task back again
	}
	return r.finish(asked, succeeded)
}
