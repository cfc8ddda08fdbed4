//go:build unix

package gate

import (
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// witness tells Ctrl-C and Ctrl-\, which a terminal sends to the gate's whole process group, from the same signals sent to the
// gate alone. Go does not say who sent a signal, so an idle shell stands in the group, and ends with a failure if it gets one.
//
// Giving the command a group of its own would not do: it would take the terminal, and Ctrl-C, from the script that runs the gate.
type witness struct {
	shell *exec.Cmd // nil if none could start
	input io.Closer
}

// witnessScript ends when its input does, and so never outlives the gate.
const witnessScript = `trap "exit 1" INT QUIT; read line; exit 0`

func startWitness() *witness {
	shell := &exec.Cmd{Path: "/bin/sh", Args: []string{"sh", "-c", witnessScript}, Env: []string{}}
	input, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return &witness{} // every signal is then passed on, since twice is better than never
	}
	return &witness{shell, input}
}

// stop ends the shell. Its ProcessState then says whether it got a signal.
func (w *witness) stop() {
	if w.shell == nil {
		return
	}
	_ = w.input.Close()
	_ = w.shell.Process.Signal(syscall.SIGCONT) // Ctrl-Z may have stopped it
	_ = w.shell.Wait()
}

// reached reports whether a signal that the gate got has reached the command too.
func (w *witness) reached(command *os.Process, s os.Signal) bool {
	if w.shell == nil || s != syscall.SIGINT && s != syscall.SIGQUIT {
		return false
	}
	// A shell answers once. The next starts first, so that no signal falls between the two.
	asked := *w
	*w = *startWitness()
	asked.stop()
	own, _ := unix.Getpgid(0) // it cannot fail for this process
	group, err := unix.Getpgid(command.Pid)
	// The shell dies of s if that comes before its trap is set. If it died of another signal, it knows nothing of this one.
	ending, _ := asked.shell.ProcessState.Sys().(syscall.WaitStatus)
	return (ending.ExitStatus() == 1 || ending.Signal() == s) && err == nil && group == own
}
