// Package worker implements docket work, which claims ready tasks and runs a command for
// each. It is an ordinary client, and never opens the database.
//
// [Run] is the loop that claims tasks. Each claim becomes a run, with a temporary folder for the task's brief and
// files. The command runs under a supervisor process ([Supervise]), which kills it if the worker dies. Meanwhile
// the run renews the claim, and reports the command's standard error as the task's status. When the command exits,
// run.conclude completes the task, fails it or hands it back.
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"docket/cmd/docket/internal/a2aclient"
	"docket/cmd/docket/internal/client"
	"docket/cmd/docket/internal/worktree"
)

const (
	// MaxParallel is the most commands that can run at once. A claim can skip only 100 tasks,
	// which must cover those that are running and those in backoff.
	MaxParallel = 50
	// maxFailures is how many tasks may fail in a row before the worker stops.
	maxFailures = 3
	// maxUnfinishedRuns is how many runs in a row may leave a task waiting for other tasks before the worker backs off. Otherwise a
	// command that adds a subtask each time could flood the board.
	maxUnfinishedRuns = 5
)

// Options says what to run, and for which tasks.
type Options struct {
	Server   *client.Client
	Command  []string
	Label    string
	Parallel int
	// Once runs one task, or none if none is ready.
	Once bool
	// Lease is how long a claim lasts without being renewed. Zero means the project's setting.
	Lease time.Duration
	// Grace is how long a command has between SIGTERM and SIGKILL.
	Grace    time.Duration
	Terminal io.Writer
	// Repository is set if each task is to have a git worktree of its own there.
	Repository *worktree.Repository

	// ACP says that the command is an agent that speaks the Agent Client Protocol.
	ACP bool
	// AgentMode is the mode to put such an agent in, if any.
	AgentMode string
	// AgentTimeout is how long such an agent may take to start, or to stop its turn for a message.
	AgentTimeout time.Duration

	// Remote is set, in place of Command, if an A2A agent is to do the tasks.
	Remote *a2aclient.Agent
}

type worker struct {
	Options
	log      *log.Logger
	instance string
	// stopping ends when the worker is told to stop. hardStop ends Grace plus
	// shutdownTimeout later, when it gives up even on delivering results.
	stopping, hardStop context.Context
	outage             outage

	running map[string]bool
	// paused holds the running tasks that wait for an answer, and take no slot meanwhile.
	paused         map[string]bool
	remoteDown     bool
	abandoned      abandonedSessions
	backoffs       backoffs
	unfinishedRuns map[string]int
	failures       int
	// runEnded makes the next claim return at once, so that the worker can log that it is idle.
	runEnded   bool
	passedOver []passedOver // the projects whose budgets were spent at the latest claim
	reports    chan report
}

// Run works until ctx ends, and then stops its commands and hands their tasks back. Its error is a sentence for the operator.
func Run(ctx context.Context, o Options) error {
	if o.Remote == nil {
		if _, err := exec.LookPath(o.Command[0]); err != nil {
			return fmt.Errorf("cannot run %s (%w): give a command that exists", o.Command[0], errors.Unwrap(err))
		}
	}
	if slices.ContainsFunc(o.Command, func(argument string) bool { return strings.Contains(argument, o.Server.Token()) }) {
		return errors.New("the command's arguments hold the worker's own token: let the command read DOCKET_TOKEN, where it gets its task's")
	}
	if err := prepare(); err != nil {
		return err
	}
	o.Server = o.Server.AsWorker()
	terminal := log.New(o.Terminal, "", log.Ltime)
	clearAbandoned(terminal)
	b, err := client.Held[overview](ctx, o.Server, "get_board", struct{}{})
	switch {
	case err != nil:
		return err
	case b.You.ReadOnly:
		return errors.New("this token is read-only: give the worker one that can write")
	case b.You.SubmitOnly:
		return errors.New("this token is submit-only, so it can claim no task: give the worker one made without --submit-only")
	}
	host, _ := os.Hostname() // it only helps people tell workers apart
	w := &worker{
		Options: o, log: terminal, instance: fmt.Sprintf("%.60s-%s", host, rand.Text()[:4]),
		running: map[string]bool{}, paused: map[string]bool{}, backoffs: backoffs{}, unfinishedRuns: map[string]int{}, reports: make(chan report),
	}
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	gone, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(stopping, func() { time.AfterFunc(o.Grace+shutdownTimeout, giveUp) })
	w.stopping, w.hardStop = stopping, gone

	w.log.Printf("Working as %s in %s, %d at a time.", b.You.Name, b.You.Scope, o.Parallel)
	if o.Repository != nil {
		w.recoverWorktrees(gone)
	}
	if o.Remote != nil {
		w.abandoned.cancelled = map[a2aclient.Session]bool{}
		go w.passOnCancels(stopping)
	}
	err = w.takeTasks()
	if len(w.running) > 0 && err != nil {
		w.log.Printf("Taking no more tasks, and waiting for those that are running: %v.", err)
	}
	for len(w.running) > 0 {
		err = cmp.Or(err, w.handleReport(<-w.reports))
	}
	stop()
	w.releaseStrayClaims()
	if o.Remote != nil && ctx.Err() == nil {
		w.cancelAbandonedBeforeExit(ctx)
	}
	return err
}

func (w *worker) takeTasks() error {
	// The request id is reused until it brings a claim, so that a claim made by an interrupted call is returned by the next one.
	requestID, idle, saidIdle := rand.Text(), false, false
	for w.stopping.Err() == nil {
		if len(w.running)-len(w.paused) >= w.Parallel || len(w.running) == MaxParallel {
			if err := w.handleReport(<-w.reports); err != nil {
				return err
			}
			continue
		}
		if w.Remote != nil {
			if err := w.awaitRemote(); err != nil || w.stopping.Err() != nil {
				return err
			}
			if len(w.running)-len(w.paused) >= w.Parallel {
				continue // a paused run went on meanwhile
			}
		}
		c, err := w.claimOrHandleReport(requestID, idle)
		switch {
		case err != nil:
			return err
		case c.ClaimID != "":
			requestID, idle, saidIdle = rand.Text(), false, false
			if c.Token != "" { // a claim that has ended meanwhile has none
				w.running[c.Task.Key] = true
				go func() { w.reports <- w.work(c) }()
			}
		default:
			idle = true
			// After runEnded the server has yet to be asked, and may well have a task.
			if !saidIdle && len(w.running) == 0 && !w.runEnded && w.stopping.Err() == nil {
				saidIdle = true
				w.logIdle()
			}
		}
		if w.Once {
			return nil
		}
	}
	return nil
}

func (w *worker) logIdle() {
	what := "task"
	if w.Label != "" {
		what = fmt.Sprintf("task with the label %q", w.Label)
	}
	if w.Once {
		w.log.Printf("No %s is ready.", what)
	} else {
		w.log.Printf("Waiting for a ready %s.", what)
	}
}

// claimOrHandleReport asks for the next ready task. If a run ends first, it abandons the call and handles that run's report, which
// changes the tasks to skip and may stop the worker.
func (w *worker) claimOrHandleReport(requestID string, wait bool) (claimed, error) {
	skip, until := w.backoffs.active(time.Now())
	if len(skip) >= maxTasksInBackoff {
		return claimed{}, w.sleepOrHandleReport(until)
	}
	for key := range w.running {
		skip = append(skip, key) // a task is ready again a moment before its run reports
	}
	n := claimCall{Label: w.Label, Skip: skip, Instance: w.instance, Lease: int(w.Lease.Seconds()), WithToken: true, RequestID: requestID}
	if wait && !w.runEnded {
		n.Timeout = int(until.Seconds()) + 1
	}
	w.runEnded = false
	ctx, giveUp := context.WithCancel(w.stopping)
	defer giveUp()
	server := w.Server.KnowingSpent(w.spentProjects())
	var c claimed
	done := make(chan error, 1)
	go func() {
		var err error
		c, err = call[claimed](ctx, w, server, "claim_task", n)
		done <- err
	}()
	select {
	case err := <-done:
		if w.stopping.Err() != nil {
			return claimed{}, nil
		}
		if err == nil {
			w.logBudgets(c.PassedOver)
		}
		return c, err
	case r := <-w.reports:
		giveUp()
		<-done //nolint:errcheck // the next call repeats this one
		return claimed{}, w.handleReport(r)
	}
}

func (w *worker) sleepOrHandleReport(d time.Duration) error {
	select {
	case r := <-w.reports:
		return w.handleReport(r)
	case <-time.After(d):
	case <-w.stopping.Done():
	}
	return nil
}

// handleReport updates the backoffs and the count of failures after a run. It returns an error if the worker should take no more tasks.
func (w *worker) handleReport(r report) error {
	switch r.verdict {
	case paused:
		w.paused[r.key] = true
		return nil
	case resumed:
		delete(w.paused, r.key)
		return nil
	}
	delete(w.running, r.key)
	w.runEnded = true
	if w.unfinishedRuns[r.key]++; r.verdict != unfinished {
		delete(w.unfinishedRuns, r.key)
	}
	switch {
	case r.verdict == retryLater || w.unfinishedRuns[r.key] >= maxUnfinishedRuns:
		w.backOff(r.key, firstBackoff)
	case r.verdict == askedAgain:
		w.backOff(r.key, firstAskingBackoff)
	default:
		delete(w.backoffs, r.key)
	}
	switch r.verdict {
	case succeeded, unfinished, askedAgain:
		w.failures = 0
	case failed:
		if w.failures++; w.failures >= maxFailures {
			return fmt.Errorf("%d tasks failed in a row, the last being %s, so the rest are left ready: mend the cause and start the worker again", w.failures, r.key)
		}
	}
	return r.fault
}

func (w *worker) backOff(key string, first time.Duration) {
	w.log.Printf("%s will be tried again in %s.", key, w.backoffs.add(key, first, time.Now()))
}

// releaseStrayClaims hands back any claim that this worker still holds as it exits, such
// as one that the server granted just as the call was abandoned.
func (w *worker) releaseStrayClaims() {
	b, err := client.Held[overview](w.hardStop, w.Server, "get_board", struct{}{})
	for _, c := range b.Claims {
		if err == nil && c.Instance == w.instance {
			_, err = client.Held[finished](w.hardStop, w.Server, "finish_task", ending{ClaimID: c.ClaimID, Outcome: handedBack, Summary: workerStopped})
		}
	}
}
