//go:build !linux

package main

import "time"

// fineTimer sleeps for short times.
type fineTimer struct{}

func newFineTimer() (fineTimer, error) { return fineTimer{}, nil }

func (fineTimer) sleep(d time.Duration) error {
	time.Sleep(d)
	return nil
}

func (fineTimer) close() {}
