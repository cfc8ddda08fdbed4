package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// logOf reads the log of a task's latest run, if it has had one.
func (s *shop) logOf(key string) string {
	get := func(path string) string {
		return strings.TrimPrefix(operated{shop: s}.api(path), "200 OK\n")
	}
	var list struct {
		Runs []struct {
			ClaimID string `json:"claim_id"`
		}
	}
	must(0, json.Unmarshal([]byte(get("/tasks/"+key+"/runs")), &list))
	if len(list.Runs) == 0 {
		return ""
	}
	return get("/claims/" + list.Runs[0].ClaimID + "/log")
}

func TestACommandsOutputIsItsRunsLogWhileItRunsAndWholeWhenItEnds(t *testing.T) {
	s := newShop(t)
	key := s.add("Build")
	s.work(`echo "$DOCKET_TOKEN" > token; start=$(printf %.20s "$DOCKET_TOKEN")
		printf '\033[31mwarning\033[0m %s' "$start" >&2; ` + untilGo + `echo "${DOCKET_TOKEN#"$start"}"; seq 200000; printf 'the end'`)
	s.until("standard error is in the log", func() bool { return strings.HasPrefix(s.logOf(key), "warning dkt_x") })
	s.release()
	s.ends(key, "completed")
	log := s.logOf(key)
	wantNoPieceOf(t, log, s.file("token"))
	if _, rest, _ := strings.Cut(log, "\n"); rest != countTo(200_000)+"the end" {
		t.Errorf("the log has %d bytes, and ends %q", len(log), log[max(0, len(log)-50):])
	}
}

func countTo(last int) string {
	var text strings.Builder
	for n := 1; n <= last; n++ {
		fmt.Fprintln(&text, n)
	}
	return text.String()
}

func TestACommandGoesOnThroughAnOutageAndItsLogKeepsTheStartAndTheEnd(t *testing.T) {
	s := newShop(t)
	key := s.add("Build")
	w := s.work(`echo before; ` + untilGo + `seq 4000000; echo > printed`) // 30 MB
	s.until("it logs", func() bool { return s.logOf(key) == "before\n" })
	s.server.kill()
	s.release()
	s.file("printed")
	w.log.await(t, "Waiting for the server")
	s.server = s.restart(s.server)
	w.log.await(t, key+" completed")
	s.until("the log has its end", func() bool { return strings.HasSuffix(s.logOf(key), "\n3999999\n4000000\n") })
	if log := s.logOf(key); !strings.HasPrefix(log, "before\n"+countTo(200_000)) || !strings.Contains(log, " bytes were ") || len(log) > 10<<20 {
		t.Errorf("the log has %d bytes, and starts %.50q", len(log), log)
	}
}

func TestWhatACommandPrintsAfterFinishingItsOwnTaskIsLogged(t *testing.T) {
	s := newShop(t)
	key := s.add("Build")
	w := s.work(`$CALL finish_task "{\"outcome\":\"completed\",\"claim_id\":\"$DOCKET_CLAIM_ID\"}" > /dev/null; echo goodbye`, "--once")
	if err := receive(t, w.exited, "the worker to exit"); err != nil || s.logOf(key) != "goodbye\n" {
		t.Errorf("the log is %q (%v)", s.logOf(key), err)
	}
}
