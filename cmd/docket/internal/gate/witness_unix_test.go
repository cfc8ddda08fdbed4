//go:build unix

package gate

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
)

func TestAWitnessThatAnotherSignalEndedHoldsNoInterruptBack(t *testing.T) {
	t.Parallel()
	// As in the gate. A background job would otherwise pass an ignored SIGINT on to the shell.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT)
	defer signal.Stop(signals)
	w := startWitness()
	defer w.stop()
	for sent, want := range map[syscall.Signal]bool{syscall.SIGINT: true, syscall.SIGTERM: false} {
		if err := w.shell.Process.Signal(sent); err != nil {
			t.Fatal(err)
		}
		if got := w.reached(&os.Process{Pid: os.Getpid()}, syscall.SIGINT); got != want {
			t.Errorf("after the signal %q, reached is %v", sent, got)
		}
	}
}
