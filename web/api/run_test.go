package api_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
)

func TestAScriptLogsAndReportsOnItsRun(t *testing.T) {
	w := newWorld(t)
	task := w.bot.create(`{"title": "Build"}`)
	claim := "/claims/" + w.bot.claim(task)
	for range 2 {
		w.bot.post(claim+"/log?offset=0", "one\n").is(http.StatusOK)
		w.bot.do(http.MethodPatch, claim+"/run", `{"usage": {"input_tokens": 5000000000, "cost_usd": 0.07}, "commit": "0123abc", "session": "s", "checkpoint": "c"}`).is(http.StatusOK)
	}
	w.bot.post(claim+"/log?offset=9", "gap").refused(http.StatusConflict, board.Conflict, "offset 4")
	w.bot.post(claim+"/log?offset=-1", "x").refused(http.StatusBadRequest, board.Invalid, "offset")
	for _, cost := range []string{`-1`, `"NaN"`, `1e999`, `"much"`, `2000000`} {
		w.bot.do(http.MethodPatch, claim+"/run", `{"usage": {"cost_usd": `+cost+`}}`).refused(http.StatusBadRequest, board.Invalid, "cost_usd")
	}
	if offset := w.bot.post(claim+"/log", "two").at("offset"); offset != "7" {
		t.Errorf("the next offset is %s", offset)
	}
	if log := w.bot.get(claim+"/log").hasHeader("Content-Type", "text/plain; charset=utf-8").body; log != "one\ntwo" {
		t.Errorf("the log is %q", log)
	}
	const want = `"usage":{"input_tokens":5000000000,"output_tokens":0,"cost_usd":0.07},"commit":"0123abc","session":"s","checkpoint":"c"`
	if runs := w.bot.get("/tasks/" + task + "/runs").body; !strings.Contains(runs, want) {
		t.Errorf("got %s", runs)
	}
}
