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

// The rest can reach only a command's process group here.

func adoptOrphans() {}

func killDescendants(leader int) { signaller(leader)(syscall.SIGKILL) }

func killUsersOf(string) {}
