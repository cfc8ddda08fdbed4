//go:build unix

package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

// The pipes that startSupervisor passes on.
const (
	lifelineFD = 3
	reportsFD  = 4
)

// supervisorGroup keeps a signal for the worker's process group from reaching its supervisors.
func supervisorGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Supervise runs in a process of its own, as the parent of one run's command. A worker that is killed can clear up nothing,
// so if it dies the supervisor kills all that the command started, and removes the run's folder.
func Supervise(folder string, command []string) error {
	// Only the worker decides when a run ends. The signals are caught and not ignored, since the command would inherit ignoring them.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportsFD)
	lifeline, reports := os.NewFile(lifelineFD, "lifeline"), json.NewEncoder(os.NewFile(reportsFD, "reports"))
	if info, err := lifeline.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return errors.New("only docket work runs this command")
	}

	runtime.LockOSThread() // on Linux the command is killed when the thread that started it ends
	adoptOrphans()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, ownGroup()
	if err := cmd.Start(); err != nil {
		return reports.Encode(started{Error: err.Error()})
	}
	closeAll(os.Stdin, os.Stdout, os.Stderr) // so that the worker sees it when the command closes its ends
	leader := cmd.Process.Pid
	_ = reports.Encode(started{PID: leader}) // if the worker has died, the lifeline says so
	go reap(leader, reports)

	if _, err := lifeline.Read(make([]byte, 1)); err == nil {
		return nil
	}
	killDescendants(leader)
	return removeFolder(folder)
}

// reap waits for the command and for the orphans that this process adopts, and reports how the command ended.
func reap(leader int, reports *json.Encoder) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return // no child is left
		case pid == leader:
			_ = reports.Encode(exitOf(status)) // if the worker has died, the lifeline says so
		}
	}
}

func exitOf(status syscall.WaitStatus) exit {
	if status.Signaled() {
		return exit{Code: -1, Text: "signal: " + status.Signal().String()}
	}
	return exit{Code: status.ExitStatus(), Text: fmt.Sprint("exit status ", status.ExitStatus())}
}
