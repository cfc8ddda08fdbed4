package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// pollPause copies busyDelay in the pages' script, run-log.js.
const pollPause = 300 * time.Millisecond

var errLinesMissing = errors.New("some lines never reached their pages")

// loggingWorker is a running docket work. Each of its commands is cat, reading a named pipe that the benchmark writes to.
type loggingWorker struct {
	*process
	runs []*loggingRun
}

// loggingRun is both ends of one run's log: the pipe that its command prints, and a page that follows it.
type loggingRun struct {
	key    string
	pipe   *os.File
	reader session
	// address is what the page polls, and position how far it has read.
	address, position string
}

func (b *bench) startLoggingWorker(ctx context.Context, s *server, planner *client, token string) (_ *loggingWorker, err error) {
	const label = "logging"
	w := new(loggingWorker)
	defer func() {
		if err != nil {
			w.stop()
		}
	}()
	reader, err := s.signIn(ctx, seed.People[0].Email)
	if err != nil {
		return nil, err
	}
	for range b.Runs {
		r := &loggingRun{reader: reader}
		r.reader.transport = newTransport()
		r.key, err = planner.value(ctx, createTask(newTask{"Log", "Print lines.", label}))
		if err != nil {
			return nil, err
		}
		r.pipe, err = newPipe(ctx, filepath.Join(b.partDir, r.key))
		if err != nil {
			return nil, err
		}
		w.runs = append(w.runs, r)
	}
	cmd := b.Docket.command(ctx, "work", "--url", s.url, "--label", label, "--parallel", strconv.Itoa(b.Runs),
		"--", "sh", "-c", `exec cat "$0/$DOCKET_TASK"`, b.partDir)
	cmd.Env = append(cmd.Env, "DOCKET_TOKEN="+token)
	w.process, err = startProcess(cmd)
	if err != nil {
		return nil, err
	}
	for _, r := range w.runs {
		if err := r.openPage(ctx); err != nil {
			return nil, fmt.Errorf("%w; the worker printed: %s", err, w.output)
		}
	}
	return w, nil
}

// newPipe makes a named pipe. It opens it for reading too, so as not to wait for a reader.
func newPipe(ctx context.Context, path string) (*os.File, error) {
	if printed, err := exec.CommandContext(ctx, "mkfifo", path).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("mkfifo: %w: %s", err, printed)
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

func (w *loggingWorker) stop() {
	if w.process != nil {
		w.process.stop()
	}
	for _, r := range w.runs {
		_ = r.pipe.Close() // a pipe has nothing to flush
	}
}

var (
	followed  = regexp.MustCompile(`data-follow="([^"]+)"`)
	logEnd    = regexp.MustCompile(`data-end="(\d+)"`)
	printedAt = regexp.MustCompile(`at (\d+): .*\n`)
)

// awaitPage loads a page until it has a match of pattern, and returns the submatches.
func (r *loggingRun) awaitPage(ctx context.Context, path string, pattern *regexp.Regexp) ([][]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, fmt.Errorf("%s never showed %q", path, pattern))
	defer cancel()
	for {
		page, err := r.reader.page(ctx, path)
		if m := pattern.FindSubmatch(page); m != nil || err != nil {
			return m, err
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// openPage waits until the task's page has a live log, and its command runs.
func (r *loggingRun) openPage(ctx context.Context) error {
	m, err := r.awaitPage(ctx, "/t/"+r.key, followed)
	if err != nil {
		return err
	}
	r.address, r.position = string(m[1]), "0"
	return r.printAndAwait(ctx, "", "started.")
}

// printAndAwait prints text and then a last line, and waits until the page has that.
func (r *loggingRun) printAndAwait(ctx context.Context, text, last string) error {
	if err := r.print(text + last + "\n"); err != nil {
		return err
	}
	_, err := r.awaitPage(ctx, r.address, regexp.MustCompile(regexp.QuoteMeta(last)))
	return err
}

func (r *loggingRun) print(text string) error {
	_ = r.pipe.SetWriteDeadline(time.Now().Add(time.Minute)) // not every system has deadlines for named pipes
	_, err := r.pipe.WriteString(text)
	return err
}

// printTimes prints lines that say when they were printed.
func (r *loggingRun) printTimes(ctx context.Context, lines int) error {
	began := time.Now()
	for n := range lines {
		if err := sleep(ctx, time.Until(began.Add(time.Duration(n)*time.Second/linesPerSecond))); err != nil {
			return err
		}
		if err := r.print(fmt.Sprintf("at %d: compiled one more package, and ran all of its tests\n", time.Now().UnixNano())); err != nil {
			return err
		}
	}
	return nil
}

// followTimes polls as a page does until it has seen the lines of [loggingRun.printTimes], and returns how old each was.
func (r *loggingRun) followTimes(ctx context.Context, lines int) (delays []time.Duration, _ error) {
	for len(delays) < lines {
		if err := sleep(ctx, pollPause); err != nil {
			return nil, err
		}
		page, err := r.reader.page(ctx, r.address+"?from="+r.position)
		if err != nil {
			return nil, err
		}
		end := logEnd.FindSubmatch(page)
		if end == nil {
			return nil, fmt.Errorf("%s gave no log: %.300s", r.address, bytes.TrimSpace(page))
		}
		r.position = string(end[1])
		for _, m := range printedAt.FindAllSubmatch(page, -1) {
			at, _ := strconv.ParseInt(string(m[1]), 10, 64) // the pattern allows only digits
			delays = append(delays, time.Since(time.Unix(0, at)))
		}
	}
	if len(delays) > lines {
		return nil, fmt.Errorf("%s showed %d lines of %d", r.address, len(delays), lines)
	}
	return delays, nil
}
