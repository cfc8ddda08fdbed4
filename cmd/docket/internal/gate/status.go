package gate

import (
	"fmt"
	"os"
	"syscall"
)

// Status is an exit status.
type Status int

// The statuses for a command that did not run. Few programs use them, and the last four mean the same to timeout(1).
const (
	Declined  Status = 122
	Withdrawn Status = 123
	TimedOut  Status = 124
	Failed    Status = 125
	CannotRun Status = 126
	NotFound  Status = 127
)

// signalled is added to a signal's number, as a shell does: 130 is SIGINT.
const signalled Status = 128

// notRun is a reason for not running the command, with its status. Any other error has the status [Failed].
type notRun struct {
	status Status
	reason string
}

func (n *notRun) Error() string { return n.reason }

func interruptedBy(s os.Signal) error {
	number, _ := s.(syscall.Signal) // which every signal is
	return &notRun{signalled + Status(number), fmt.Sprintf("the gate was stopped by a signal (%v).", s)}
}

func statusOf(ended *os.ProcessState) Status {
	if status, ok := ended.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + Status(status.Signal())
	}
	return Status(ended.ExitCode())
}
