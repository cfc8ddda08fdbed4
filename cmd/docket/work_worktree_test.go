package main

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// codeShop is a shop whose workers start in a git repository, with no identity set. Scripts reach the shop's home folder as $SHOP.
type codeShop struct {
	*shop
	repo string
}

func newCodeShop(t *testing.T) codeShop {
	need(t, "git")
	s := codeShop{newShop(t), t.TempDir()}
	s.env = append(s.env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "SHOP="+s.dir)
	s.git(`git init -qb main; echo first > README; git add .; git -c user.name=Ana -c user.email=ana@example.com commit -qm First`)
	return s
}

func (s codeShop) git(script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.repo, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s codeShop) prints(script, want string) {
	s.t.Helper()
	if got := s.git(script); got != want {
		s.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}

func (s codeShop) code(script string, flags ...string) runningWorker {
	s.through = []string{"sh", "-c", `cd "$0" && exec "$@"`, s.repo}
	defer func() { s.through = nil }()
	return s.work(script, append(flags, "--worktree")...)
}

func (s codeShop) api(path string) []byte {
	s.t.Helper()
	caller := person{s.t, s.server.url + "/api/v1", &http.Client{Transport: bearer(s.token)}}
	return []byte(caller.open(path))
}

// diff returns a task's changes.diff, and checks that it is the only one and which files it has.
func (s codeShop) diff(key, files string) string {
	s.t.Helper()
	var reply struct {
		Task struct{ Attachments []struct{ ID, Name string } }
	}
	must(0, json.Unmarshal(s.api("/tasks/"+key), &reply))
	var diffs, got []string
	for _, f := range reply.Task.Attachments {
		if f.Name == "changes.diff" {
			diffs = append(diffs, string(s.api("/attachments/"+f.ID)))
		}
	}
	if len(diffs) != 1 {
		s.t.Fatalf("%s has the files %v", key, reply.Task.Attachments)
	}
	for _, m := range regexp.MustCompile(`(?m)^diff --git a/(\S+)`).FindAllStringSubmatch(diffs[0], -1) {
		got = append(got, m[1])
	}
	if strings.Join(got, " ") != files {
		s.t.Errorf("the diff of %s has %q, want %q", key, got, files)
	}
	return diffs[0]
}

const untilShopGo = `until [ -e "$SHOP/go" ]; do sleep 0.05; done;`

func TestThreeTasksRunAtOnceOnTwoWorkersAndEachDiffHasOnlyItsOwnEdits(t *testing.T) {
	s := newCodeShop(t)
	const state = `git status --porcelain --branch; cat README`
	before := s.git(`echo mine >> README;` + state)
	keys := []string{s.add("One"), s.add("Two"), s.add("Three")}
	const script = `cat > "$SHOP/brief"; echo "$DOCKET_BRANCH $DOCKET_TOKEN" > $DOCKET_TASK.txt; echo $DOCKET_TASK >> README; echo fake > "$DOCKET_OUT/changes.diff"
		echo > "$SHOP/started-$DOCKET_TASK"; until [ $(ls "$SHOP"/started-* | wc -l) = 3 ]; do sleep 0.05; done`
	s.code(script, "--parallel", "2")
	s.code(script)
	for _, key := range keys {
		s.ends(key, "completed")
		wantIn(t, s.diff(key, "README "+key+".txt"), " first\n+"+key+"\ndiff", "+docket/"+key+" xxxxxxxx")
		wantIn(t, string(s.api("/tasks/"+key+"/runs")), `"commit":"`+s.git(`git rev-parse docket/`+key))
	}
	wantIn(t, s.file("brief"), "on the branch docket/WEB-", "You need not commit")
	s.prints(state, before)
	s.prints(`git worktree list | wc -l`, "1")
}

func TestAStepBuildsOnItsBlockersAndAParentOnItsSubtasks(t *testing.T) {
	s := newCodeShop(t)
	s.planner.call("create_task", object{"title": "Group", "subtasks": []object{
		{"ref": "a", "title": "A"}, {"ref": "b", "title": "B"}, {"title": "C", "blocked_by": []string{"a", "b"}},
	}})
	parent := s.planner.call("create_task", object{"title": "Parent", "blocked_by": "WEB-1"}).Task.Key
	s.code(`seen=$(echo $(ls)); echo "$seen" > $DOCKET_TASK
		case "$DOCKET_TASK $seen" in "WEB-5 "*WEB-6*) ;; WEB-5*) $CALL create_task '{"title":"Child"}'; echo early > early;; esac`, "--parallel", "2")
	s.ends(parent, "completed")
	wantIn(t, s.diff("WEB-4", "WEB-4"), "+README WEB-2 WEB-3\n")
	wantIn(t, s.diff("WEB-6", "WEB-6"), "+README WEB-2 WEB-3 WEB-4 WEB-5 early\n")
	wantIn(t, s.diff(parent, parent+" early"), "+README WEB-2 WEB-3 WEB-4 WEB-5 WEB-6 early\n")
}

func TestADeclinedReviewsNoteReachesASecondRunOnTheSameBranch(t *testing.T) {
	s := newCodeShop(t)
	key := s.planner.call("create_task", object{"title": "Greet", "needs_review": true}).Task.Key
	s.code(`case "$(cat)" in *"Undo it"*) rm greeting;; *"Say it louder"*) echo "$(cat greeting)!" > greeting;; *) echo hello > greeting;; esac`)
	ana := signInAna(t, s.server)
	underReview := func() bool { return s.card(key).Status == "input_required" }
	s.until("the first review", underReview)
	first := s.git(`git rev-parse docket/` + key)
	ana.answer("Review: Greet", url.Values{"decision": {"decline"}, "note": {"greeting, line 1: Say it louder"}})
	s.until("the second review", underReview)
	wantIn(t, s.diff(key, "greeting"), "@@\n+hello!\n")
	s.prints(`git rev-parse docket/`+key+`^`, first)
	ana.answer("Review: Greet", url.Values{"decision": {"decline"}, "note": {"Undo it"}})
	s.until("the third review", underReview)
	wantIn(t, s.diff(key, ""), "has no changes")
}

func TestKillingAWorkerLosesNoEditAndNoResult(t *testing.T) {
	s := newCodeShop(t)
	key := s.add("Long")
	w := s.code(`echo precious > edit; $CALL finish_task '{"outcome":"completed","claim_id":"'$DOCKET_CLAIM_ID'","result":"The first result"}'
		echo $$ > "$SHOP/pid"; sleep 600`, "--lease", "2s")
	s.file("pid")
	must(0, w.Process.Kill())
	s.dies("pid")
	s.code(`grep 'The first result'; cp edit copy`)
	wantIn(t, s.ends(key, "completed").Result, "The first result")
	wantIn(t, s.diff(key, "copy edit"), "+precious")
}

func TestAFinishOfTheCommandsOwnWaitsForTheCommitEvenAcrossARestart(t *testing.T) {
	s := newCodeShop(t)
	key := s.add("Eager")
	next := s.planner.call("create_task", object{"title": "Next", "blocked_by": key}).Task.Key
	s.code(`if [ -e late ]; then cat late; exit; fi
		$CALL finish_task '{"outcome":"completed","claim_id":"'$DOCKET_CLAIM_ID'","summary":"Mine","result":"42"}' > "$SHOP/reply"
		`+untilShopGo+`echo "the last edit" > late; exit 3`, "--parallel", "2")
	wantIn(t, s.file("reply"), "Accepted.")
	s.server = s.crash(s.server)
	if c := s.card(key); c.Status != "working" {
		t.Fatalf("before the commit, the task is %+v", c)
	}
	s.release()
	if c := s.ends(key, "completed"); c.Summary != "Mine" || c.Result != "42" {
		t.Errorf("the task is %+v", c)
	}
	s.diff(key, "late")
	wantIn(t, s.ends(next, "completed").Result, "the last edit")
}

func TestLeftoversAreCommittedHoweverARunEnds(t *testing.T) {
	s := newCodeShop(t)
	failed, cancelled, takenBack, stopped := s.add("Fail"), s.add("Cancel"), s.add("Take back"), s.add("Stop")
	w := s.code(`[ -e left ] && exit; echo $DOCKET_TASK > left; [ $DOCKET_TASK = WEB-1 ] && exit 1; echo > "$SHOP/$DOCKET_TASK"; sleep 600`, "--parallel", "4")
	for _, key := range []string{cancelled, takenBack, stopped} {
		s.file(key)
	}
	s.planner.call("cancel_task", object{"task": cancelled})
	signInAna(t, s.server).submit("/t/"+takenBack+"/take-back", nil)
	s.ends(failed, "failed")
	s.ends(cancelled, "cancelled")
	s.ends(takenBack, "completed")
	must(0, w.Process.Signal(syscall.SIGTERM))
	must(0, receive(t, w.exited, "the worker to stop"))
	for _, key := range []string{failed, cancelled, takenBack, stopped} {
		s.prints(`git show docket/`+key+`:left`, key)
		s.diff(key, "left")
	}
	s.prints(`git worktree list | wc -l`, "1")
}

func TestWhatKeepsOneTaskFromItsWorktreeFailsItAndTheWorkerGoesOn(t *testing.T) {
	s := newCodeShop(t)
	s.git(`git branch docket/WEB-5`)
	one, two, elsewhere := s.add("One"), s.add("Two"), s.add("Elsewhere")
	both := s.planner.call("create_task", object{"title": "Both", "blocked_by": []string{one, two}}).Task.Key
	taken := s.add("Taken")
	lost := s.planner.call("create_task", object{"title": "Lost", "blocked_by": elsewhere}).Task.Key
	s.planner.call("update_task", object{"task": elsewhere, "add_labels": "far"})
	far := codeShop{s.shop, t.TempDir()}
	far.git(`git clone -q ` + s.repo + ` .`)
	must(0, receive(t, far.code(`echo far > README`, "--once", "--label", "far").exited, "the other clone's worker"))

	s.code(`echo $DOCKET_TASK > README; if [ $DOCKET_TASK = WEB-7 ]; then rm -rf "$PWD"; echo "All done"; fi`)
	wantIn(t, s.ends(both, "failed").Summary, "WEB-2 conflicts with that of WEB-1, in README")
	wantIn(t, s.ends(taken, "failed").Summary, "docket/WEB-5 already exists")
	wantIn(t, s.ends(lost, "failed").Summary, far.git(`git rev-parse --short=12 docket/`+elsewhere)+" of "+elsewhere, "does not have")
	deleted := s.ends(s.add("Deleted"), "failed")
	wantIn(t, deleted.Summary+deleted.Result, "The worktree was deleted", "All done")

	s.git(`git fetch -q ` + far.repo + ` docket/` + elsewhere)
	signInAna(t, s.server).submit("/t/"+lost+"/reopen", nil)
	s.ends(lost, "completed")
	wantIn(t, s.diff(lost, "README"), "-far\n+"+lost)
}

func TestARunThatDidNoWorkDoesNotTieItsTaskToItsClone(t *testing.T) {
	s := newCodeShop(t)
	key := s.add("Roaming")
	far := codeShop{s.shop, t.TempDir()}
	far.git(`git clone -q ` + s.repo + ` .; git -c user.name=Ana -c user.email=ana@example.com commit -q --allow-empty -m Unpushed`)
	if receive(t, far.code(`exit 3`, "--once", "--acp").exited, "the worker whose agent does not start") == nil {
		t.Fatal("the worker did not fail")
	}
	_ = receive(t, far.code(`exit 75`, "--once").exited, "the worker whose command hands back")
	s.code(`echo here > README`)
	s.ends(key, "completed")
	s.diff(key, "README")
}

func TestACommitThatTheCommandReportsIsReplacedByTheBranchs(t *testing.T) {
	need(t, "curl")
	s := newCodeShop(t)
	key := s.add("Idle")
	s.code(`curl -fsS -X PATCH -H "Authorization: Bearer $DOCKET_TOKEN" -d '{"commit":"0123abc"}' "` + s.server.url + `/api/v1/claims/$DOCKET_CLAIM_ID/run"`)
	wantIn(t, s.ends(key, "completed").Result, "0123abc")
	wantIn(t, string(s.api("/tasks/"+key+"/runs")), `"commit":"`+s.git(`git rev-parse main`))
}

func TestADiffOf20MBIsAttachedWholeAndALargerOneInPart(t *testing.T) {
	s := newCodeShop(t)
	large, larger := s.add("Large"), s.add("Larger")
	s.code(`lines() { yes 'forty-nine characters, and the end of their line.' | head -n 400000; }
		lines > a.txt; head -c 100 /dev/zero > b.bin; [ $DOCKET_TASK = WEB-1 ] || lines > c.txt`)
	s.ends(large, "completed")
	if diff := s.diff(large, "a.txt b.bin"); len(diff) < 20e6 {
		t.Errorf("the diff has %d bytes", len(diff))
	}
	s.ends(larger, "completed")
	wantIn(t, s.diff(larger, "a.txt b.bin"), "leaves out c.txt")
}

func TestAWorkerOutsideARepositorySaysSoAndClaimsNothing(t *testing.T) {
	s := newCodeShop(t)
	key := s.add("Waiting")
	s.env = append(s.env, "DOCKET_TOKEN="+s.token, "GIT_CEILING_DIRECTORIES="+filepath.Dir(s.dir))
	s.refuses("--worktree needs a git repository", "work", "--url", s.server.url, "--worktree", "--", "true")
	if c := s.card(key); c.Column != "Ready" {
		t.Errorf("the task is %+v", c)
	}
}

func TestAStepWaitsForTheCommitOfABlockerThatAPersonCompletedInMidRun(t *testing.T) {
	s := newCodeShop(t)
	key := s.add("Overtaken")
	next := s.planner.call("create_task", object{"title": "Next", "blocked_by": key}).Task.Key
	s.code(`if [ $DOCKET_TASK = WEB-2 ]; then cat edit; exit; fi
		trap '' TERM; echo precious > edit; echo > "$SHOP/started"; `+untilShopGo, "--parallel", "2")
	s.file("started")
	signInAna(t, s.server).submit("/t/"+key+"/complete", url.Values{"confirmed": {"on"}})
	s.until("the next step's claim", func() bool { return s.card(next).Column != "Ready" })
	s.release()
	wantIn(t, s.ends(next, "completed").Result, "precious")
}

func TestACommandsOwnDiffCannotPassForTheBranchs(t *testing.T) {
	s := newCodeShop(t)
	edits, idle, leaves := s.add("Edits"), s.add("Idle"), s.add("Leaves")
	s.code(`case $DOCKET_TASK in
		WEB-1) echo real > edit; $CALL attach_file '{"name":"changes.diff","text":"fake"}' 2>&1 || true;;
		WEB-2) $CALL attach_file '{"name":"fix.patch","text":"fake"}';;
		WEB-3) echo fake > "$DOCKET_OUT/changes.diff";; esac`)
	wantIn(t, s.ends(edits, "completed").Result, "another name")
	s.diff(edits, "edit")
	for _, key := range []string{idle, leaves} {
		s.ends(key, "completed")
		wantIn(t, s.diff(key, ""), "has no changes")
	}
}
