package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/deferral"
	"docket/board/runs"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
	"docket/cmd/docket/internal/worktree"
)

// diffName is the attachment that holds a task's own edits.
const diffName = deferral.DiffName

const whereToWork = `
## Where you work

You are in a git worktree that is only for this task: %s, on the branch %s. It has the
work of its parent, of the tasks that it waited for, and of its own earlier runs. Edit files there, and stay on that branch.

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
	base, err := r.awaitBase(ctx)
	if err != nil {
		return err
	}
	if lost := missing(base, runs.Lost); lost != "" {
		return &worktree.Obstacle{Advice: "It builds on " + lost + ", whose last run ended before its worker had recorded the work. " +
			"Run that again to have its edits, unless this task can do without them."}
	}
	for _, c := range base.Commits {
		task.BuildsOn = append(task.BuildsOn, worktree.Work{Task: c.Task, Commit: worktree.Commit(c.Commit)})
	}
	earlier, err := r.runsOf(r.Task.Key)
	if err != nil {
		return err
	}
	for _, run := range earlier {
		if run.Commit != "" {
			task.Reported = append(task.Reported, worktree.Commit(run.Commit))
		}
	}
	if r.tree, err = r.Repository.Open(ctx, task); err != nil {
		return err
	}
	r.dir = r.tree.Dir()
	if running := missing(base, runs.Running); running != "" {
		r.tree.Notes = append(r.tree.Notes, "This started without the edits of the run that is still going on "+running+".")
	}
	r.postNotes("found") // before the brief is read, so that it has them
	return nil
}

// awaitBase returns what the task builds on, once no commit is about to be recorded. The board limits how long one is expected.
func (r *run) awaitBase(ctx context.Context) (record.BaseCommits, error) {
	for first := true; ; first = false {
		base, err := callAPI[record.BaseCommits](ctx, r.worker, http.MethodGet, "/tasks/"+r.Task.Key+"/base-commits", nil)
		expected := missing(base, runs.Expected)
		if err != nil || expected == "" {
			return base, err
		}
		if first {
			r.logf("waits for the commit of %s", expected)
		}
		if !client.Sleep(ctx, time.Second) {
			return base, ctx.Err()
		}
	}
}

// missing names the tasks whose commits are missing for one reason.
func missing(base record.BaseCommits, state runs.Absence) string {
	var keys []string
	for _, m := range base.Missing {
		if m.State == state && !slices.Contains(keys, m.Task) {
			keys = append(keys, m.Task)
		}
	}
	return strings.Join(keys, ", ")
}

// confirmSaved lets later steps start, which wait for this if the claim was lost. It comes last, since that can happen at any moment.
func (r *run) confirmSaved() {
	if r.Repository != nil && !r.unsaved {
		_ = r.describe(runReport{Saved: true}) // without it, those steps stop and say so
	}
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
		r.unsaved = true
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
			r.unsaved = true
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
	all, err := r.runsOf(r.Task.Key)
	return err != nil || slices.ContainsFunc(all, func(run record.Run) bool { return run.ClaimID == r.ClaimID && run.Commit != "" })
}

func (r *run) attachDiff(commit worktree.Commit) error {
	diff, err := r.tree.Diff(r.hardStop, commit, board.MaxAttachment)
	if err != nil {
		return err
	}
	if len(diff) == 0 {
		// Neither an earlier run's diff nor one that the command wrote must be reviewed as the branch's.
		files, err := r.listFiles(r.hardStop)
		attached := slices.ContainsFunc(files, func(f attachment) bool { return f.Task == r.Task.Key && looksLikeDiff(f.Name) })
		if !attached && !r.leftDiff() {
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

// leftDiff reports whether DOCKET_OUT has a diff, which is attached later.
func (r *run) leftDiff() (found bool) {
	_ = filepath.WalkDir(r.path(outFolder), func(path string, _ fs.DirEntry, _ error) error { // sendFiles reports what cannot be read
		found = found || looksLikeDiff(path)
		return nil
	})
	return found
}

func looksLikeDiff(name string) bool {
	return slices.Contains([]string{".diff", ".patch"}, strings.ToLower(filepath.Ext(name)))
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
