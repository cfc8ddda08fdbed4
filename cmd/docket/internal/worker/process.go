package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// lateOutput is how long a child that was left behind with the pipes open may go on writing.
const lateOutput = 2 * time.Second

// exit is how a command ended.
type exit struct {
	// stopped is set if the worker ended it, or never started it.
	stopped bool
	Code    int
	Text    string
}

// started is the first message that a supervisor sends the worker. The second is an [exit].
type started struct {
	PID   int
	Error string
}

// execute runs the command until it ends or ctx does, and stops what it leaves running. No task's text is in its arguments.
func (r *run) execute(ctx context.Context) (exit, error) {
	s, err := r.startSupervisor()
	if err != nil {
		return exit{stopped: true}, err
	}
	defer s.dismiss()
	var command started
	if err := s.decoder.Decode(&command); err != nil {
		return exit{stopped: true}, fmt.Errorf("its supervisor did not start: %w", err)
	}
	if command.Error != "" {
		return exit{stopped: true}, errors.New(command.Error)
	}
	// The run is concluded only after this, or its result would go to review for a message that the command had.
	var marking sync.WaitGroup
	marking.Go(r.markBriefSeen)
	defer marking.Wait()
	var e exit
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		e = s.awaitExit()
	}()
	stopped := false
	select {
	case <-ended:
	case <-ctx.Done():
		stopped = isAlive(command.PID) // it may have exited already, leaving a child with the pipes
		r.logf("is being stopped")
	}
	stopGroup(command.PID, r.Grace)
	<-ended
	e.stopped = stopped
	return e, nil
}

// supervisor is the worker's end of a process that runs [Supervise].
type supervisor struct {
	cmd *exec.Cmd
	// lifeline is a pipe that the system closes if the worker dies.
	lifeline                *os.File
	stdout, stderr, reports *os.File
	decoder                 *json.Decoder // of reports
	copying                 sync.WaitGroup
}

func (r *run) startSupervisor() (*supervisor, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	brief, err := os.Open(r.path(briefFile))
	if err != nil {
		return nil, err
	}
	defer brief.Close()
	var stdout, stderr, reports, lifeline pipe
	if err := openPipes(&stdout, &stderr, &reports, &lifeline); err != nil {
		return nil, err
	}
	defer closeAll(stdout.w, stderr.w, reports.w, lifeline.r)
	s := &supervisor{lifeline: lifeline.w, stdout: stdout.r, stderr: stderr.r, reports: reports.r, decoder: json.NewDecoder(reports.r)}
	s.cmd = &exec.Cmd{
		Path: self, Args: append([]string{os.Args[0], "supervise", r.folder, "--"}, r.Command...), Env: r.environment(),
		Stdin: brief, Stdout: stdout.w, Stderr: stderr.w, ExtraFiles: []*os.File{lifeline.r, reports.w}, SysProcAttr: supervisorGroup(),
	}
	if err := s.cmd.Start(); err != nil {
		closeAll(s.lifeline, s.stdout, s.stderr, s.reports)
		return nil, err
	}
	// A copy fails only when its pipe is closed, which is how it is stopped.
	s.copying.Go(func() { _, _ = io.Copy(io.MultiWriter(r.stdout, r.transcript), stdout.r) })
	s.copying.Go(func() { _, _ = io.Copy(io.MultiWriter(r.stderr, r.transcript), stderr.r) })
	return s, nil
}

// awaitExit returns once the command has exited and its output has been read.
func (s *supervisor) awaitExit() (e exit) {
	if s.decoder.Decode(&e) != nil {
		e = exit{Code: -1, Text: "its supervisor was killed"}
	}
	cutOff := time.AfterFunc(lateOutput, func() { closeAll(s.stdout, s.stderr) })
	defer cutOff.Stop()
	s.copying.Wait()
	return e
}

// dismiss lets the supervisor exit without killing or removing anything.
func (s *supervisor) dismiss() {
	_, _ = s.lifeline.Write([]byte{0}) // it may have been killed
	closeAll(s.lifeline, s.stdout, s.stderr, s.reports)
	s.copying.Wait()
	_ = s.cmd.Wait() // it has reported all that matters
}

type pipe struct{ r, w *os.File }

// openPipes opens all or none.
func openPipes(pipes ...*pipe) (err error) {
	for i, p := range pipes {
		if p.r, p.w, err = os.Pipe(); err != nil {
			for _, opened := range pipes[:i] {
				closeAll(opened.r, opened.w)
			}
			return err
		}
	}
	return nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // a pipe has nothing to flush, and may be closed already
	}
}
