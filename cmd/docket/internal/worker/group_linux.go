package worker

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// ownGroup starts the command in a session of its own. It also has the command killed if its
// supervisor dies, since another worker will soon run the same task.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// prepare keeps a command of the same user from reading the worker's token out of /proc.
func prepare() error {
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// executable is this very program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes this process the parent of every descendant whose own parent dies, so that even a daemon can be found.
func adoptOrphans() {
	const setChildSubreaper = 36
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0) // without it, the process group is still killed
}

// killDescendants kills this process's children, and then theirs as it adopts them.
func killDescendants(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGKILL) // the group may be gone
	// A pass can miss a process that is being adopted, so it takes two empty ones to end.
	for empty := 0; empty < 2; time.Sleep(10 * time.Millisecond) {
		empty++
		for pid, p := range livingProcesses() {
			if p.PPID == os.Getpid() && syscall.Kill(pid, syscall.SIGKILL) == nil {
				empty = 0
			}
		}
	}
}

// killUsersOf kills what is left of a run whose supervisor died too. It finds those processes by the DOCKET_OUT that they inherited.
func killUsersOf(folder string) {
	all, _ := procfs.AllProcs() // without /proc, nothing can be found
	for _, p := range all {
		environment, _ := p.Environ() // other users' cannot be read
		if p.PID != os.Getpid() && slices.Contains(environment, "DOCKET_OUT="+filepath.Join(folder, outFolder)) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have ended
		}
	}
}

// signaller returns a function that signals all of a command's processes, and reports whether there were any. That covers its session
// and all descendants, since timeout(1) and coding agents' shells start process groups of their own.
func signaller(leader int) func(syscall.Signal) (anybody bool) {
	// Each process is remembered, since its parent may die first. Its start time tells it from a later process with the same id.
	started := map[int]uint64{}
	return func(s syscall.Signal) bool {
		living := livingProcesses()
		ours := func(pid int) bool {
			start, known := started[pid]
			return known && living[pid].Starttime == start
		}
		for grew := true; grew; {
			grew = false
			for pid, p := range living {
				if !ours(pid) && (p.Session == leader || ours(p.PPID)) {
					started[pid], grew = p.Starttime, true
				}
			}
		}
		anybody := syscall.Kill(-leader, s) == nil // as a group, so that one which is being forked is not missed
		for pid, p := range living {
			if ours(pid) && p.PGRP != leader && syscall.Kill(pid, s) == nil {
				anybody = true
			}
		}
		return anybody
	}
}

func livingProcesses() map[int]procfs.ProcStat {
	living := map[int]procfs.ProcStat{}
	all, _ := procfs.AllProcs() // without /proc, the group is all that can be reached
	for _, p := range all {
		if stat, err := p.Stat(); err == nil && stat.State != "Z" {
			living[p.PID] = stat
		}
	}
	return living
}
