package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"docket/board"
	"docket/board/runs"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/a2aclient"
	"docket/cmd/docket/internal/client"
)

// maxSent bounds the files that go to a remote agent with one task, since they travel in one message.
const maxSent = board.MaxAttachment

// delegate is execute and conclude for a remote agent.
func (r *run) delegate(ctx context.Context) report {
	remote, err := r.Remote.Connect(ctx)
	if down, is := errors.AsType[a2aclient.DownError](err); is && ctx.Err() == nil {
		return r.finish(ending{Outcome: handedBack, Summary: r.summary("The remote agent is down: " + string(down))}, interrupted)
	}
	var job *a2aclient.Job
	var out a2aclient.Output
	if err == nil {
		job, err = r.newJob(ctx, remote)
	}
	if err == nil {
		reporting, stopReporting := context.WithCancel(ctx)
		var reporter sync.WaitGroup
		reporter.Go(func() { r.reportStatus(reporting) })
		out, err = job.Run(ctx, remote)
		stopReporting()
		reporter.Wait()
	}
	why := context.Cause(ctx)
	failure, failed := errors.AsType[a2aclient.Failure](err)
	if err != nil && job != nil {
		why = cmp.Or(r.cancelIfUnwanted(remote, job.Session), why)
	}
	r.transcript.flush(r.hardStop, flushTimeout)
	switch {
	case err != nil && why != nil:
		return r.conclude(exit{stopped: true}, why)
	case err != nil && !failed:
		return r.failedToStart(err)
	}
	if err := r.keepOutput(out); err != nil {
		return r.failedToStart(err)
	}
	if failed {
		return r.conclude(exit{Code: 1, Text: string(failure)}, why)
	}
	return r.conclude(exit{}, why)
}

func (r *run) newJob(ctx context.Context, remote *a2aclient.Connection) (*a2aclient.Job, error) {
	brief, err := os.ReadFile(r.path(briefFile))
	if err != nil {
		return nil, err
	}
	all, err := r.runsOf(r.Task.Key)
	if err != nil {
		return nil, err
	}
	job := &a2aclient.Job{
		Task: remoteTask{newAgentTask(r)}, Brief: a2aclient.Text{Markdown: r.tokens.text(string(brief)), MessageIDs: r.briefed},
		Files: r.filesToSend, WantsJSON: r.Task.ResultSchema != "",
	}
	var round string
	job.Session, round = openSession(all, r.Remote.ID())
	if job.Session.Context != "" && job.Session.Attempt == r.Task.Attempt {
		return job, nil
	}
	// A person may have ended and reopened the task while no worker held it.
	if err := remote.Cancel(ctx, job.Session); err != nil {
		r.logf("could not cancel the remote task of its last attempt: %v", err)
	}
	job.Session = r.Remote.NewSession(r.Task.ID, r.Task.Attempt, round)
	return job, nil
}

// openSession finds a remote agent's latest session, whichever assistant saved it, unless a run has since given the task an
// outcome or been abandoned. It then returns that run's claim, which names the round that follows. all is newest first.
func openSession(all []record.Run, agent string) (_ a2aclient.Session, round string) {
	for _, run := range all {
		if run.Ending == runs.Completed || run.Ending == runs.Failed || run.Abandoned {
			return a2aclient.Session{}, run.ClaimID
		}
		if s, ok := a2aclient.ParseSession(run.Session, run.Checkpoint); ok && s.Agent == agent {
			return s, ""
		}
	}
	return a2aclient.Session{}, ""
}

func (r *run) filesToSend() (files []a2aclient.File, _ error) {
	entries, err := os.ReadDir(r.path(inFolder))
	if err != nil {
		return nil, err
	}
	size := 0
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(r.path(inFolder), entry.Name()))
		if err != nil {
			return nil, err
		}
		if size += len(content); size > maxSent {
			return nil, a2aclient.Failure(fmt.Sprintf("The task's files are over the %d MiB that can be sent to a remote agent. Remove some, or link to them.", maxSent>>20))
		}
		files = append(files, a2aclient.File{Name: r.tokens.text(entry.Name()), Content: r.tokens.redact(content)})
	}
	return files, nil
}

// keepOutput puts a remote agent's output where a command's would be, and its links on the task.
func (r *run) keepOutput(out a2aclient.Output) error {
	_, _ = io.WriteString(r.stdout, out.Result) // it cannot fail
	taken := map[string]bool{}
	for _, f := range out.Files {
		name := strings.Map(func(c rune) rune {
			if c == '\\' {
				return '/'
			} else if unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) {
				return -1
			}
			return c
		}, f.Name)
		name = freeName(attachment{ID: "file", Name: strings.TrimSpace(name), Task: r.Task.Key}, taken)
		if err := os.WriteFile(filepath.Join(r.path(outFolder), name), f.Content, 0o600); err != nil {
			return err
		}
	}
	type linkCall struct {
		Links []string `json:"add_links"`
	}
	var refused []string
	for _, link := range out.Links {
		link = plain([]byte(link), r.tokens)
		if _, err := call[struct{}](r.hardStop, r.worker, r.task, "update_task", linkCall{[]string{link}}); client.CodeOf(err) != "" {
			refused = append(refused, "    "+strings.Join(strings.Fields(fmt.Sprintf("%.2000s", link)), " "))
		}
	}
	if len(refused) > 0 {
		body := "The remote agent gave these addresses, which cannot be links:\n\n" + strings.Join(refused, "\n")
		if _, err := call[struct{}](r.hardStop, r.worker, r.task, "add_comment", commentCall{body, r.ClaimID + "-links"}); err != nil {
			r.logf("could not keep its links: %v", err)
		}
	}
	return nil
}

// remoteFailure is failure for a remote agent, whose reason is in e.Text.
func (r *run) remoteFailure(e exit) ending {
	reason := plain([]byte(e.Text), r.tokens)
	return ending{Outcome: outcome(board.Failed), Summary: firstCharacters(reason, maxLine), Result: cmp.Or(r.stdout.String(), firstCharacters(reason, maxResult/4))}
}

// awaitRemote returns once the remote agent can be reached, or the worker is stopping. It handles reports meanwhile.
func (w *worker) awaitRemote() error {
	for pause := a2aclient.NextPause(0); ; pause = a2aclient.NextPause(pause) {
		_, err := w.Remote.Connect(w.stopping)
		_, down := errors.AsType[a2aclient.DownError](err)
		switch {
		case w.stopping.Err() != nil:
			return nil
		case err == nil:
			if w.remoteDown {
				w.log.Print("The remote agent is back.")
			}
			w.remoteDown = false
			return nil
		case !down || w.Once:
			return fmt.Errorf("cannot use the remote agent: %s", plain([]byte(err.Error()), nil))
		case !w.remoteDown:
			w.remoteDown = true
			w.log.Printf("Claiming nothing until the remote agent is back: %s", plain([]byte(err.Error()), nil))
		}
		if err := w.sleepOrHandleReport(pause); err != nil {
			return err
		}
	}
}
