// Package worker claims ready tasks and runs a command for each. It is an ordinary client, and never opens the database.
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

	"docket/cmd/docket/internal/client"
)

const (
	// MaxParallel leaves room, in the list of tasks that a claim skips, for those that are put off.
	MaxParallel = 50
	maxFailures = 3
	// freeRounds is how often in a row a task is run again at once, so that a command which adds a subtask each time cannot flood the board.
	freeRounds = 5
)

// Options says what to run, and for which tasks.
type Options struct {
	Server   *client.Client
	Command  []string
	Label    string
	Parallel int
	// Once runs one task, or none if none is ready.
	Once bool
	// Lease is zero for the project's.
	Lease time.Duration
	// Grace is how long a command has between SIGTERM and SIGKILL.
	Grace    time.Duration
	Terminal io.Writer
}

type worker struct {
	Options
	log      *log.Logger
	instance string
	// stopping ends with the wish to stop, and gone a little later, when even a result is no longer worth waiting to deliver.
	stopping, gone context.Context
	outage         outage

	running  map[string]bool
	putOff   putOff
	rounds   map[string]int
	failures int
	reports  chan report
}

// Run works until ctx ends, and then stops its commands and hands their tasks back. Its error is a sentence for the operator.
func Run(ctx context.Context, o Options) error {
	if _, err := exec.LookPath(o.Command[0]); err != nil {
		return fmt.Errorf("cannot run %s (%w): give a command that exists", o.Command[0], errors.Unwrap(err))
	}
	if slices.ContainsFunc(o.Command, func(argument string) bool { return strings.Contains(argument, o.Server.Token()) }) {
		return errors.New("the command's arguments hold the worker's own token: let the command read DOCKET_TOKEN, where it gets its task's")
	}
	if err := prepare(); err != nil {
		return err
	}
	terminal := log.New(o.Terminal, "", log.Ltime)
	clearAbandoned(terminal)
	b, err := client.Held[overview](ctx, o.Server, "get_board", struct{}{})
	if err != nil {
		return err
	} else if b.You.ReadOnly {
		return errors.New("this token is read-only: give the worker one that can write")
	}
	host, _ := os.Hostname() // it only helps people tell workers apart
	w := &worker{
		Options: o, log: terminal, instance: fmt.Sprintf("%.60s-%s", host, rand.Text()[:4]),
		running: map[string]bool{}, putOff: putOff{}, rounds: map[string]int{}, reports: make(chan report),
	}
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	gone, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(stopping, func() { time.AfterFunc(o.Grace+patienceAtStop, giveUp) })
	w.stopping, w.gone = stopping, gone

	w.log.Printf("Working as %s in %s, %d at a time.", b.You.Name, b.You.Scope, o.Parallel)
	err = w.takeTasks()
	if len(w.running) > 0 && err != nil {
		w.log.Printf("Taking no more tasks, and waiting for those that are running: %v.", err)
	}
	for len(w.running) > 0 {
		err = cmp.Or(err, w.note(<-w.reports))
	}
	stop()
	w.releaseStrays()
	return err
}

func (w *worker) takeTasks() error {
	// One id serves until it brings a claim, so a call that is cut or given up loses none.
	requestID, idle := rand.Text(), false
	for w.stopping.Err() == nil {
		if len(w.running) == w.Parallel {
			if err := w.note(<-w.reports); err != nil {
				return err
			}
			continue
		}
		c, err := w.claimOrHear(requestID, idle)
		switch {
		case err != nil:
			return err
		case c.ClaimID != "":
			requestID, idle = rand.Text(), false
			if c.Token != "" { // a claim that has ended meanwhile has none
				w.running[c.Task.Key] = true
				go func() { w.reports <- w.work(c) }()
			}
		case !idle:
			idle = true
			w.sayIdle()
		}
		if w.Once {
			return nil
		}
	}
	return nil
}

func (w *worker) sayIdle() {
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

// claimOrHear gives up its claim when a run ends, since that changes which tasks to skip and whether to go on.
func (w *worker) claimOrHear(requestID string, wait bool) (claimed, error) {
	skip, until := w.putOff.now(time.Now())
	if len(skip) >= maxPutOff {
		return claimed{}, w.rest(until)
	}
	for key := range w.running {
		skip = append(skip, key) // a task is ready again a moment before its run reports
	}
	n := claimCall{Label: w.Label, Skip: skip, Instance: w.instance, Lease: int(w.Lease.Seconds()), WithToken: true, RequestID: requestID}
	if wait {
		n.Timeout = int(until.Seconds()) + 1
	}
	ctx, giveUp := context.WithCancel(w.stopping)
	defer giveUp()
	var c claimed
	done := make(chan error, 1)
	go func() {
		var err error
		c, err = call[claimed](ctx, w, w.Server, "claim_task", n)
		done <- err
	}()
	select {
	case err := <-done:
		if w.stopping.Err() != nil {
			return claimed{}, nil
		}
		return c, err
	case r := <-w.reports:
		giveUp()
		<-done //nolint:errcheck // the next call repeats this one
		return claimed{}, w.note(r)
	}
}

func (w *worker) rest(d time.Duration) error {
	select {
	case r := <-w.reports:
		return w.note(r)
	case <-time.After(d):
	case <-w.stopping.Done():
	}
	return nil
}

// note takes in how a run ended, and says if the worker should take no more.
func (w *worker) note(r report) error {
	delete(w.running, r.key)
	if w.rounds[r.key]++; r.verdict != unfinished {
		delete(w.rounds, r.key)
	}
	switch {
	case r.verdict == later || w.rounds[r.key] >= freeRounds:
		w.delay(r.key, firstDelay)
	case r.verdict == askedAgain:
		w.delay(r.key, firstAskingDelay)
	default:
		delete(w.putOff, r.key)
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

func (w *worker) delay(key string, first time.Duration) {
	w.log.Printf("%s will be tried again in %s.", key, w.putOff.add(key, first, time.Now()))
}

// releaseStrays hands back a claim that was made just as its call was given up.
func (w *worker) releaseStrays() {
	b, err := client.Held[overview](w.gone, w.Server, "get_board", struct{}{})
	for _, c := range b.Claims {
		if err == nil && c.Instance == w.instance {
			_, err = client.Held[finished](w.gone, w.Server, "finish_task", ending{ClaimID: c.ClaimID, Outcome: handedBack, Summary: workerStopped})
		}
	}
}
