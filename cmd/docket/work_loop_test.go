package main

import (
	"net/url"
	"strings"
	"testing"
)

func TestACommandWhoseQuestionsExpireIsSlowedDownUntilAPersonIsAsked(t *testing.T) {
	s := newShop(t)
	key := s.add("Deploy")
	w := s.work(`if [ -e go ]; then echo deployed; exit; fi; echo run >> runs
		$CALL ask_human '{"kind":"approval","prompt":"Deploy now?","expires_in_seconds":1}'`)
	const prompt = "This task has been run 3 times"
	ana := signInAna(t, s.server)
	s.until("a person is asked", func() bool {
		if runs := strings.Count(s.file("runs"), "run"); runs > 3 {
			t.Fatalf("it has run %d times", runs)
		}
		return strings.Count(w.log.String(), "will be tried again") == 2 && strings.Contains(ana.open("/inbox"), prompt)
	})
	wantIn(t, w.log.String(), key+" will be tried again in 5s", key+" will be tried again in 10s")
	s.release()
	ana.answer(prompt, url.Values{})
	wantIn(t, s.ends(key, "completed").Result, "deployed")
}

func TestAWorkerSaysThatItWaitsOnlyWhenNothingRuns(t *testing.T) {
	s := newShop(t)
	s.add("First")
	w := s.work(`echo started > "$DOCKET_TASK"; `+untilGo, "--parallel", "3")
	s.file("WEB-1")
	last := s.add("Second")
	s.file(last)
	s.release()
	const waiting = "Waiting for a ready task"
	w.log.await(t, waiting)
	if before, _, _ := strings.Cut(w.log.String(), waiting); strings.Count(before, " completed.") != 2 {
		t.Errorf("the worker logged %s", w.log)
	}
}
