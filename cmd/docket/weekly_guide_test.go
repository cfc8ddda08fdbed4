package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"docket/board"
	"docket/board/schedule"
)

// varying matches what differs between runs: the time of a log's line, a date, an id, and the lines that a worker prints only if
// there is time for them.
var varying = regexp.MustCompile(`.* (says: |Waiting for a ready task).*\n|\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d|[0-9a-f]{32}`)

func TestTheGuidesScheduleStartsAPipelineThatAWorkerTakesThroughARetryAndAReview(t *testing.T) {
	t.Parallel()
	need(t, "curl")
	need(t, "jq")
	h := newHome(t)
	db := filepath.Join(h.dir, "docket.db")
	server := h.on(db).withTeam().serve()
	guide := strings.ReplaceAll(string(must(os.ReadFile("../../docs/guides/weekly-pipeline.md"))), "http://127.0.0.1:7070", server.url)
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(guide)[1]
	}
	must(0, os.WriteFile(filepath.Join(h.dir, "article.json"), []byte(block("json")), 0o600))
	must(0, os.WriteFile(filepath.Join(h.dir, "step.sh"), []byte(block("sh")), 0o600))
	steps := consoleStep.FindAllStringSubmatch(guide, -1)
	if len(steps) != 7 {
		t.Fatalf("the guide has %d commands", len(steps))
	}

	var token string
	shell := func(line string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
		cmd.Dir = h.dir
		cmd.Env = slices.Concat(h.env, []string{"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "DOCKET_TOKEN=" + token, "TMPDIR=" + h.dir})
		return cmd
	}
	wantShown := func(printed, shown string) {
		t.Helper()
		if varying.ReplaceAllString(printed, "") != varying.ReplaceAllString(shown, "") {
			t.Errorf("it printed:\n%s\nThe guide shows:\n%s", printed, shown)
		}
	}
	for _, step := range steps[:6] {
		// The shell gives back its token, which one of the commands sets.
		cmd, printed := shell("{ "+step[1]+`; } >&2 && printf %s "$DOCKET_TOKEN"`), new(output)
		cmd.Stderr = printed
		kept, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v: %s", step[1], err, printed)
		}
		token = string(kept)
		wantShown(printed.String(), step[2])
	}

	worker, log := shell("exec "+steps[6][1]), new(output)
	worker.Stderr = log
	must(0, worker.Start())
	t.Cleanup(func() {
		_ = worker.Process.Signal(syscall.SIGKILL) // the test's context may have ended it already
		_ = worker.Wait()
	})
	log.await(t, "Working as")
	setScheduleLastWeek(t, db)

	log.await(t, "waits for review")
	ana := signInAna(t, server)
	wantIn(t, ana.open("/p/BLOG/pipelines"), "Article on tea, 20", "2 of 4 done")
	wantIn(t, ana.open("/inbox"), "Write the article")
	ana.approve(regexp.MustCompile(`/q/(\w+)`).FindStringSubmatch(log.String())[1])
	log.await(t, "BLOG-10 completed.\n")
	wantShown(log.String(), steps[6][2]+block("text"))

	s := shop{home: h, planner: connect(t, server.url+"/mcp", token)}
	s.ends("BLOG-6", "completed")
	// The cover's text has passed through all four steps.
	wantIn(t, ana.open(ana.link("/t/BLOG-10", "cover.txt")), "Why cold brew takes 8 hours")
	wantIn(t, h.run("template", "list", "--project", "BLOG"), "started BLOG-6")
	h.run("check")
}

// setScheduleLastWeek sets BLOG's schedule again as it is, but a week ago, so that its Monday has come.
func setScheduleLastWeek(t *testing.T, db string) {
	ctx := t.Context()
	b := must(board.Open(ctx, board.Options{Path: db, Now: func() time.Time { return time.Now().AddDate(0, 0, -7) }}))
	defer b.Close()
	s := must(b.Schedules.List(ctx, board.Operator(), "BLOG"))[0]
	must(0, b.Schedules.Remove(ctx, board.Operator(), s.ID))
	must(b.Schedules.Add(ctx, board.Operator(), schedule.NewSchedule{
		Project: s.Project, Template: s.Template, Cron: s.Cron, Owner: s.Owner.Email, Inputs: s.Inputs,
	}))
}
