package browsertest

import (
	"os/exec"
	"syscall"
)

// endWithParent keeps a browser from outliving tests that panic or time out.
func endWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
