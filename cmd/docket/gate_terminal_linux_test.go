package main

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// gateInTerminal runs an approved command behind a gate that is in a terminal's foreground.
func gateInTerminal(t *testing.T, command ...string) (_ gateRun, keyboard *os.File) {
	b := newGating(t)
	keyboard = must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	t.Cleanup(func() { keyboard.Close() })
	must(0, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	terminal := must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN))), os.O_RDWR|syscall.O_NOCTTY, 0))
	t.Cleanup(func() { terminal.Close() })

	cmd := b.gateCommand(append([]string{"Deploy?", "--"}, command...)...)
	cmd.Stdin, cmd.SysProcAttr.Setctty = terminal, true
	g := startGate(t, cmd)
	b.ana.approve(g.asked())
	g.out.await(t, "started")
	return g, keyboard
}

// countsSignals prints a numbered line for each SIGINT and SIGQUIT, until SIGTERM.
const countsSignals = `trap 'n=$((n+1)); echo "INT $n"' INT; trap 'n=$((n+1)); echo "QUIT $n"' QUIT; trap "exit 9" TERM
	echo started; while :; do sleep 0.1; done`

func TestAGateInATerminalGivesItsCommandEachSignalOnce(t *testing.T) {
	g, keyboard := gateInTerminal(t, "sh", "-c", countsSignals)
	g.signal(syscall.SIGINT)
	g.out.await(t, "INT 1")
	g.signal(syscall.SIGQUIT)
	g.out.await(t, "QUIT 2")
	// Two signals at once can count as one, so the gate is stopped until the command has had the terminal's.
	g.signal(syscall.SIGSTOP)
	must(unix.Wait4(g.Process.Pid, nil, unix.WUNTRACED, nil))
	must(keyboard.WriteString("\x03"))
	g.out.await(t, "INT 3")
	g.signal(syscall.SIGCONT)
	g.signal(syscall.SIGTERM)
	g.ends(9, "started\nINT 1\nQUIT 2\nINT 3\n")
}

func TestAGatePassesCtrlCToACommandThatHasLeftItsProcessGroup(t *testing.T) {
	g, keyboard := gateInTerminal(t, need(t, "setsid"), "sh", "-c", countsSignals)
	must(keyboard.WriteString("\x03"))
	g.out.await(t, "INT 1")
	g.signal(syscall.SIGTERM)
	g.ends(9, "started\nINT 1\n")
}
