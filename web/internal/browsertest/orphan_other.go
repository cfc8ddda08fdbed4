//go:build !linux

package browsertest

import "os/exec"

// endWithParent does nothing, since only Linux offers it.
func endWithParent(*exec.Cmd) {}
