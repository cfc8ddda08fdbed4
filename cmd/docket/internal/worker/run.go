package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/client"
	"docket/cmd/docket/internal/worktree"
)

// verdict is what a run says about the command's health.
type verdict int

const (
	// interrupted is for a run that something else ended, such as a cancel.
	interrupted verdict = iota
	succeeded
	failed
	// retried is for a failure after which the task is tried again. It neither adds to the failures in a row nor ends them.
	retried
	// retryLater is for a run that asked to be tried later, or that handed its task back itself.
	retryLater
	// unfinished is for a run that left its task waiting for something other than its own question, such as subtasks.
	unfinished
	// askedAgain is for a run that asked a question after its last one went unanswered.
	askedAgain
	// paused and resumed are for a run that has not ended: it begins or ceases to wait for an answer.
	paused
	resumed
)

// report is what a run tells the worker's loop when it ends.
type report struct {
	key     string
	verdict verdict
	// fault is an error that any task would meet, so it stops the worker.
	fault error
}

// The reasons for which a command is stopped, besides the worker's own stopping.
var (
	errCancelled = errors.New("cancelling it was requested")
	errClaimLost = errors.New("its claim was lost")
	errEnded     = errors.New("it has ended")
)

// exitTimeout is how long a command may go on after it has finished its own task.
const exitTimeout = time.Minute

// run is one claim, from its brief to its outcome.
type run struct {
	*worker
	claimed
	// task is a client for the task's own MCP address, with the worker's token.
	task   *client.Client
	folder string
	lock   *os.File
	// tree is the task's worktree, if the worker makes them. dir is where the command runs, or empty for the worker's own folder.
	tree *worktree.Tree
	dir  string
	// flaw says why the work in the worktree cannot count as completed.
	flaw string
	// unsaved is set if that work could not be committed, or its commit recorded.
	unsaved bool
	// briefed holds the ids of the messages in the brief, with spaces between them.
	briefed string
	// remoteCancel says what came of cancelling the remote task.
	remoteCancel string
	// keep is set once the folder holds something that the board does not.
	keep   bool
	tokens redactor
	stdout *excerpt
	stderr *errorLog
	// transcript goes to the run's log on the board.
	transcript *transcript
}

func (r *run) logf(format string, args ...any) {
	r.log.Printf("%s %s", r.Task.Key, r.tokens.text(strings.TrimSpace(fmt.Sprintf(format, args...))))
}

func (r *run) path(name string) string { return filepath.Join(r.folder, name) }

// work runs the command for one claimed task, and tells the board the outcome.
func (w *worker) work(c claimed) report {
	tokens := newRedactor(w.Server.Token(), c.Token)
	r := &run{worker: w, claimed: c, task: w.Server.At("/mcp/tasks/" + c.Task.Key), tokens: tokens, stdout: newExcerpt(tokens), stderr: newErrorLog(tokens)}
	r.transcript = newTranscript(tokens)
	stopLog := r.startLog()
	defer stopLog()
	r.logf("started: %s", c.Task.Title)
	ctx, stop := context.WithCancelCause(w.stopping)
	defer stop(nil)
	// The watch outlasts the command, since it is what renews the claim while files are sent.
	watching, stopWatching := context.WithCancel(w.hardStop)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stopWatching()
	helpers.Go(func() { r.watch(watching, stop) })
	if w.Repository != nil {
		helpers.Go(func() { r.stopOnceFinished(watching, stop) })
	}

	defer r.cleanUp()
	e := exit{stopped: true}
	err := r.setUp(ctx)
	switch {
	case err != nil:
	case w.Remote != nil:
		return r.delegate(ctx)
	case w.ACP:
		e, err = r.executeAgent(ctx)
	default:
		reporting, stopReporting := context.WithCancel(ctx)
		var reporter sync.WaitGroup
		reporter.Go(func() { r.reportStatus(reporting) })
		e, err = r.execute(ctx)
		stopReporting()
		reporter.Wait()
		r.transcript.flush(w.hardStop, flushTimeout) // so that whoever hears of the outcome finds the whole log
	}
	if err != nil && ctx.Err() == nil {
		return r.failedToStart(err)
	}
	return r.conclude(e, context.Cause(ctx))
}

// watch keeps the claim alive, and stops the command when its work is no longer wanted.
func (r *run) watch(ctx context.Context, stop context.CancelCauseFunc) {
	for {
		w, err := call[waited](ctx, r.worker, r.Server, "wait", waitCall{[]string{r.Task.Key}, r.ClaimID, int(maxWait.Seconds())})
		switch {
		case ctx.Err() != nil:
		case err != nil, w.ClaimLost:
			stop(errClaimLost)
		case w.CancelRequested:
			stop(errCancelled)
		case w.Ended, r.failedItself():
			if w.Tasks[0].Status == board.Cancelled || client.Sleep(ctx, exitTimeout) {
				stop(errEnded)
			}
		case client.Sleep(ctx, firstRetryDelay): // a server that is stopping returns at once
			continue
		}
		return
	}
}

// statusInterval is the least time between two status messages, since each adds a line to the task's history.
const statusInterval = 3 * time.Second

func (r *run) reportStatus(ctx context.Context) {
	var shown string
	for {
		select {
		case <-r.stderr.changed:
		case <-ctx.Done():
			return
		}
		if line := r.stderr.latestLine(); line != shown && line != "" {
			shown = line
			r.logf("says: %s", line)
			_, _ = call[struct{}](ctx, r.worker, r.Server, "update_task", statusCall{r.ClaimID, line}) // the watch acts on a lost claim
			client.Sleep(ctx, statusInterval)
		}
	}
}

// cleanUp removes the run's folder. If that holds output which the board did not get, it
// removes only the inputs, the lock and the file with the token.
func (r *run) cleanUp() {
	if r.folder == "" {
		return
	}
	defer r.lock.Close()
	doomed := []string{r.path(configFile), r.folder}
	if r.keep {
		doomed = []string{r.path(inFolder), r.path(configFile), r.path(briefFile), r.path(lockFile)}
		r.logf("left what the board did not get in %s", r.folder)
	}
	for _, path := range doomed {
		if err := os.RemoveAll(path); err != nil {
			r.logf("could not clear its folder: %v", err)
		}
	}
}
