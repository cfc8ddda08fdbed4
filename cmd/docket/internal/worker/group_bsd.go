//go:build unix && !linux

package worker

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func prepare() error { return nil }

func signaller(leader int) func(syscall.Signal) (anybody bool) {
	return func(s syscall.Signal) bool { return syscall.Kill(-leader, s) == nil }
}

func executable() (string, error) { return os.Executable() }

// Without Linux's /proc and subreapers, the functions below can reach only the command's process group.

func adoptOrphans() {}

func killDescendants(leader int) { signaller(leader)(syscall.SIGKILL) }

func killUsersOf(string) {}
