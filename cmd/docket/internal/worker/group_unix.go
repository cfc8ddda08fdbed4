//go:build unix

package worker

import (
	"syscall"
	"time"
)

// stopGroup returns once a command's processes are gone, or have been killed.
func stopGroup(leader int, grace time.Duration) {
	signal := signaller(leader)
	for deadline, alive := time.Now().Add(grace), signal(syscall.SIGTERM); alive; alive = signal(0) {
		if time.Now().After(deadline) {
			signal(syscall.SIGKILL)
			return
		}
		time.Sleep(50 * time.Millisecond) // nothing tells of another process's children
	}
}

func isAlive(pid int) bool { return syscall.Kill(pid, 0) == nil }
