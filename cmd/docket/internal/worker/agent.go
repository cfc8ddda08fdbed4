package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"docket/board/wire/record"
	"docket/cmd/docket/internal/acpclient"
)

const (
	// cancelTimeout is the most that an agent gets to end its turn before the usual stop. It must leave most of shutdownTimeout.
	cancelTimeout = 3 * time.Second
	// leaveTimeout is how long an agent may take to exit once its input is closed, so that it can save its session.
	leaveTimeout = 2 * time.Second
)

const howToWorkAsAgent = `
## How this task is run

A worker has claimed this task for you, so do not claim or finish it yourself. Do the work and end your turn: your last message is
its result. Files that you leave in %s are attached to it.

Nobody reads your messages as you work, so never end your turn with a question. If you need a decision, use your own tool for asking
the user. If you have none, call Docket's ask_human tool and end your turn: you are run again when it is settled. The same goes for
subtasks that you add.
`

// instructions ends the brief.
func (r *run) instructions() string {
	if r.ACP {
		return fmt.Sprintf(howToWorkAsAgent, r.path(outFolder))
	}
	return howToWork
}

// executeAgent is execute for a command that speaks the Agent Client Protocol.
func (r *run) executeAgent(ctx context.Context) (exit, error) {
	defer r.transcript.flush(r.hardStop, flushTimeout)
	task := newAgentTask(r)
	defer task.startReporting(ctx)()
	defer task.awaitWithdrawal()
	o, err := r.agentOptions(task)
	if err != nil {
		return exit{stopped: true}, err
	}
	e, err := r.converse(ctx, o)
	if errors.Is(err, acpclient.ErrResumeBroke) {
		o.Earlier = acpclient.Earlier{}
		e, err = r.converse(ctx, o)
	}
	if err != nil && ctx.Err() == nil {
		o.Log.Say("The agent could not work: " + err.Error() + ".")
	}
	return e, err
}

func (r *run) agentOptions(task *agentTask) (o acpclient.Options, err error) {
	o = acpclient.Options{
		Task: task, Log: acpclient.NewLog(r.transcript), Mode: r.AgentMode, Timeout: r.AgentTimeout, Grace: min(r.Grace, cancelTimeout),
		MoreDirs: []string{r.path(inFolder), r.path(outFolder)}, Tools: acpclient.Tools{URL: r.task.URL(), Token: r.Token},
	}
	brief, err := os.ReadFile(r.path(briefFile))
	if err != nil {
		return o, err
	}
	o.Brief = acpclient.Prompt{Text: string(brief), MessageIDs: r.briefed}
	if o.Dir, err = filepath.Abs(r.dir); err != nil {
		return o, err
	}
	if o.Tools.Program, err = os.Executable(); err != nil {
		return o, err
	}
	runs, err := r.runsOf(r.Task.Key)
	o.Earlier = earlierSession(runs, r.ClaimID)
	return o, err
}

// earlierSession finds the latest session of the assistant that holds a claim. runs is newest first.
// A session that needs a checkpoint is another kind of worker's.
func earlierSession(runs []record.Run, claimID string) (e acpclient.Earlier) {
	var assistant string
	for _, run := range runs {
		if run.ClaimID == claimID {
			assistant = run.By
		} else if run.Checkpoint == "" && run.By == assistant && run.Session != "" && run.Session == cmp.Or(e.Session, run.Session) {
			e.Session = run.Session
			e.CostUSD += run.Usage.CostUSD
		}
	}
	return e
}

// converse starts the agent, has it do the task, and stops it. An error is one that the next task would meet too.
func (r *run) converse(ctx context.Context, o acpclient.Options) (exit, error) {
	var in pipe
	if err := openPipes(&in); err != nil {
		return exit{stopped: true}, err
	}
	defer closeAll(in.w)
	fromAgent, out := io.Pipe()
	s, err := r.startSupervisor(in.r, out, io.MultiWriter(r.stderr, o.Log))
	closeAll(in.r)
	if err != nil {
		return exit{stopped: true}, err
	}
	defer s.dismiss()
	defer fromAgent.Close() // first, or dismiss would wait for a copy that nobody reads
	pid, err := s.awaitStart()
	if err != nil {
		return exit{stopped: true}, err
	}
	var process exit
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		process = s.awaitExit()
		_ = out.Close() // it cannot fail
	}()
	o.In, o.Out = in.w, fromAgent
	err = acpclient.Run(ctx, o)
	stopped := err != nil && ctx.Err() != nil
	if stopped {
		r.logf("is being stopped")
	}
	closeAll(in.w)
	if !stopped {
		select {
		case <-ended:
		case <-time.After(leaveTimeout):
		}
	}
	stopGroup(pid, r.Grace)
	<-ended
	if stopped {
		return exit{stopped: true}, nil
	}
	return r.exitOfAgent(err, process, o.Log)
}

// exitOfAgent says how a run ended as if the agent were a plain command. Once it has finished its turn, how it exits does not matter.
func (r *run) exitOfAgent(err error, process exit, log *acpclient.Log) (exit, error) {
	if err == nil {
		return exit{}, nil
	}
	_, needsSetup := errors.AsType[acpclient.SetupError](err)
	switch gone := errors.Is(err, acpclient.ErrGone); {
	case needsSetup && gone:
		said := cmp.Or(r.stderr.latestLine(), "nothing on standard error")
		return exit{stopped: true}, fmt.Errorf("%w (%s; %s)", err, process.Text, said)
	case needsSetup:
		return exit{stopped: true}, err
	case gone:
		err = fmt.Errorf("it exited in mid-turn: %s", process.Text)
	}
	log.Say("The agent did not finish: " + err.Error() + ".")
	if errors.Is(err, acpclient.ErrIgnoredCancel) {
		// The message is still unseen, so the next run's brief has it.
		_, _ = fmt.Fprintf(r.stderr, "\nThe agent was stopped, since %v.\n", err)
		return exit{Code: exitLater}, nil
	}
	// A failure shows the end of standard error, and the agent's last message may well say more.
	_, _ = fmt.Fprintf(r.stderr, "\n%s\n", r.stdout)
	return exit{Code: 1, Text: lastCharacters(r.tokens.text(err.Error()), maxLine/2)}, nil
}
