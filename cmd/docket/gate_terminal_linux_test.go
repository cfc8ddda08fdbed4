package main

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAGateLeavesCtrlCToTheTerminal(t *testing.T) {
	b := newGating(t)
	keyboard := must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	defer keyboard.Close()
	must(0, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	terminal := must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN))), os.O_RDWR|syscall.O_NOCTTY, 0))
	defer terminal.Close()

	cmd := b.gateCommand("Deploy?", "--", "sh", "-c", `trap "echo interrupted" INT; trap "exit 9" TERM; echo started; while :; do sleep 0.1; done`)
	cmd.Stdin, cmd.SysProcAttr.Setctty = terminal, true
	g := startGate(t, cmd)
	b.ana.approve(g.asked())
	g.out.await(t, "started")
	// Two signals at once can count as one, so the gate is stopped until the command has had the terminal's.
	g.signal(syscall.SIGSTOP)
	must(unix.Wait4(g.Process.Pid, nil, unix.WUNTRACED, nil))
	must(keyboard.WriteString("\x03"))
	g.out.await(t, "interrupted")
	g.signal(syscall.SIGCONT)
	g.signal(syscall.SIGTERM)
	g.ends(9, "started\ninterrupted\n")
}
