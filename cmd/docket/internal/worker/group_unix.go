//go:build unix

package worker

import (
	"syscall"
	"time"
)

// stopGroup sends SIGTERM to a command's processes, and SIGKILL to any that are left after grace.
func stopGroup(leader int, grace time.Duration) {
	signal := signaller(leader)
	for deadline, alive := time.Now().Add(grace), signal(syscall.SIGTERM); alive; alive = signal(0) {
		if time.Now().After(deadline) {
			signal(syscall.SIGKILL)
			return
		}
		time.Sleep(50 * time.Millisecond) // only a parent can wait for a process, so poll
	}
}

func isAlive(pid int) bool { return syscall.Kill(pid, 0) == nil }
