//go:build !unix

package worker

import (
	"errors"
	"log"
	"os"
	"syscall"
	"time"
)

var errNoGroups = errors.New("a worker needs process groups to stop its commands: run it on Linux, macOS or WSL")

func prepare() error { return errNoGroups }

// Supervise is not available on this system.
func Supervise(string, []string) error { return errNoGroups }

// The rest is never called, since prepare fails.

func executable() (string, error)           { return "", errNoGroups }
func lockFolder(string) (*os.File, error)   { return nil, errNoGroups }
func supervisorGroup() *syscall.SysProcAttr { return nil }
func isAlive(int) bool                      { return false }
func stopGroup(int, time.Duration)          {}
func clearAbandoned(*log.Logger)            {}
