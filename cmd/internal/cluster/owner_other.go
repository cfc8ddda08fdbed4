//go:build !linux

package cluster

import (
	"fmt"
	"os"
	"syscall"
)

// handOver changes nothing, since only on Linux does a cluster run as another user.
func handOver(string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() == 0 {
		return nil, fmt.Errorf("%w: it does not run as root", ErrUnavailable)
	}
	return new(syscall.SysProcAttr), nil
}
