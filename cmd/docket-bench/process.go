package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// process is a server that the benchmark started.
type process struct {
	cmd    *exec.Cmd
	output *output
	exited chan struct{}
	// killed is set if it passed its cap on memory.
	killed atomic.Bool
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, output: &output{grew: make(chan struct{}, 1)}, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.output, p.output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // an early end shows in the calls that then fail
		close(p.exited)
	}()
	return p, nil
}

// startTimeout leaves time to upgrade a large database.
const startTimeout = 5 * time.Minute

// await waits until the process prints a match of pattern, such as its address, and returns the first submatch.
func (p *process) await(ctx context.Context, pattern *regexp.Regexp) (string, error) {
	timeout := time.After(startTimeout)
	for {
		if m := pattern.FindStringSubmatch(p.output.String()); m != nil {
			return m[1], nil
		}
		select {
		case <-p.output.grew:
		case <-p.exited:
			return "", fmt.Errorf("the server ended as it started: %s", p.output)
		case <-timeout:
			return "", fmt.Errorf("the server printed nothing like %q: %s", pattern, p.output)
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// stop asks the process to end, and kills it after 30 seconds. It is safe to call twice.
func (p *process) stop() {
	if p.cmd.Process.Signal(syscall.SIGTERM) == nil {
		select {
		case <-p.exited:
		case <-time.After(30 * time.Second):
		}
	}
	_ = p.cmd.Process.Kill() // fails if it has already ended
	<-p.exited
}

// cpu is the time that the process has used. Like memory, it is known only where there is a /proc.
func (p *process) cpu() (used time.Duration, known bool) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0, false
	}
	stat, err := proc.Stat()
	return time.Duration(stat.CPUTime() * float64(time.Second)), err == nil
}

// memory is a process's resident memory, in bytes.
type memory struct {
	now, peak uint64
	known     bool
}

func (p *process) memory() memory {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return memory{}
	}
	status, err := proc.NewStatus()
	return memory{status.VmRSS, status.VmHWM, err == nil}
}

// killAbove kills the process if its resident memory passes a cap, as a container would. It returns when the process has ended.
func (p *process) killAbove(bytes uint64) {
	for {
		select {
		case <-p.exited:
			return
		case <-time.After(20 * time.Millisecond):
		}
		if p.memory().peak > bytes {
			p.killed.Store(true)
			_ = p.cmd.Process.Kill() // fails if it has already ended
		}
	}
}

// output keeps the start of what a process prints.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
	grew chan struct{}
}

const maxOutput = 16 << 10

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text.Write(p[:min(len(p), maxOutput-o.text.Len())])
	select {
	case o.grew <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
