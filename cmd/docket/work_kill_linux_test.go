package main

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// linger is a script that writes its process id to the file named by $0, and ends only when killed or when the test's folder goes.
const linger = `linger='trap "" TERM HUP; echo $$ > $0; while [ -e $0 ]; do sleep 0.2; done';`

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestKillingAWorkerKillsEveryDescendantAndRemovesItsFolder(t *testing.T) {
	s := newShop(t)
	s.add("Long")
	w := s.work(linger + `dirname "$DOCKET_IN" > folder
		sh -c "$linger" child & sh -c 'sh -c "$0" grandchild & wait' "$linger" & (env -i setsid sh -c "$linger" daemon &); wait`)
	descendants := []string{"child", "grandchild", "daemon"}
	for _, name := range descendants {
		s.file(name)
	}
	must(0, w.Process.Kill())
	for _, name := range descendants {
		s.dies(name)
	}
	s.until("its folder is gone", func() bool { return !exists(s.file("folder")) })
}

func TestTheNextWorkerClearsUpAfterOneThatWasKilledWithItsSupervisor(t *testing.T) {
	s := newShop(t)
	// The workers share a temporary folder.
	s.through = []string{"env", "TMPDIR=" + t.TempDir()}
	const script = linger + `name=$(head -n 1 | cut -d ' ' -f 3); dirname "$DOCKET_IN" > $name-folder; echo $PPID > $name-supervisor
		if [ $name = kept ]; then head -c 26214401 /dev/zero > "$DOCKET_OUT/huge"; else setsid sh -c "$linger" $name & wait; fi`
	s.add("kept")
	live := s.work(script)
	live.log.await(t, "left what the board did not get")
	s.add("live")
	s.file("live")
	s.add("dead")
	dead := s.work(script)
	s.file("dead")
	// Stopped first, so that it cannot notice the other's death.
	supervisor := must(strconv.Atoi(s.file("dead-supervisor")))
	must(0, syscall.Kill(supervisor, syscall.SIGSTOP))
	must(0, dead.Process.Signal(syscall.SIGSTOP))
	must(0, syscall.Kill(supervisor, syscall.SIGKILL))
	must(0, dead.Process.Kill())
	receive(t, dead.exited, "the worker's death") //nolint:errcheck // it was killed

	must(0, receive(t, s.work("true", "--once", "--label", "none").exited, "the next worker to exit"))
	if exists(s.file("dead-folder")) {
		t.Fatal("the dead worker's folder is still there")
	}
	s.dies("dead")
	if !exists(filepath.Join(s.file("live-folder"), "mcp.json")) || !exists("/proc/"+s.file("live")) || !exists(filepath.Join(s.file("kept-folder"), "out", "huge")) {
		t.Error("a live worker's run, or a result that was kept, is gone")
	}
}
