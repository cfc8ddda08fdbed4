package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestACommandHasOnlyItsOwnTasksTokenAndRunsNoTextOfTheTask(t *testing.T) {
	s := newShop(t)
	const attack = "$(touch hacked) `touch hacked`; touch hacked | '\" && touch hacked"
	s.planner.call("create_task", object{"title": "Secret", "column": "Backlog"})
	key := s.planner.call("create_task", object{"title": attack, "description": attack}).Task.Key
	s.planner.call("attach_file", object{"task": key, "name": "../../$(touch hacked).txt", "text": "content"})
	w := s.work(`cat > brief; env > env; echo "$DOCKET_TOKEN" > token; ls "$DOCKET_IN" > in; echo "$# $DOCKET_IN" > arguments
		$CALL get_task '{}' > own; $CALL get_task '{"task":"WEB-1"}' > other; $CALL list_tasks '{}' >> other`, "--once")
	must(0, receive(t, w.exited, "the worker to exit"))

	wantIn(t, s.file("brief"), "# "+key+": "+attack, "## Description\n\n"+attack)
	wantIn(t, s.file("own"), `"key":"`+key+`"`)
	wantIn(t, s.file("other"), "not_found")
	wantIn(t, s.file("in"), "$(touch hacked).txt")
	wantIn(t, s.file("env"), "DOCKET_URL="+s.server.url+"/mcp/tasks/"+key, "DOCKET_TASK="+key, "DOCKET_CLAIM_ID=")
	if strings.Contains(s.file("env")+w.log.String(), s.token) || strings.Contains(s.file("other"), "Secret") {
		t.Error("the worker's token, or another task, reached the command")
	}
	count, folder, _ := strings.Cut(s.file("arguments"), " ")
	for _, path := range []string{filepath.Join(s.dir, "hacked"), filepath.Dir(folder)} {
		if _, err := os.Stat(path); err == nil || count != "0" {
			t.Errorf("%s exists, or the command had %s arguments", path, count)
		}
	}
	for _, secret := range []string{"DOCKET_DB=", "DOCKET_SMTP=", "DOCKET_OIDC_CLIENT_SECRET="} {
		if !slices.ContainsFunc(w.Env, func(v string) bool { return strings.HasPrefix(v, secret) }) || strings.Contains(s.file("env"), secret) {
			t.Errorf("the worker did not have %s, or its command did", secret)
		}
	}
	s.tokenIsDead(key)
}

// tokenIsDead is for the token that a command wrote to a file.
func (s *shop) tokenIsDead(key string) {
	response, err := (&http.Client{Transport: bearer(s.file("token"))}).Get(s.server.url + "/mcp/tasks/" + key + "/brief")
	must(0, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		s.t.Errorf("afterwards its token gets HTTP %d", response.StatusCode)
	}
}

// peakMemory is in KiB.
func peakMemory(t *testing.T, w runningWorker) int {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(w.Process.Pid) + "/status")
	if err != nil {
		t.Skip("this test reads memory from Linux's /proc")
	}
	return must(strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1]))
}

func TestAFloodOfOutputDoesNotGrowTheWorkerAndItsCutIsMarked(t *testing.T) {
	s := newShop(t)
	w := s.work(`size=$(head -n 1 | cut -d ' ' -f 3); echo start; printf '\377\0'; yes | head -c $size; yes | head -c $size >&2; echo end`)
	s.ends(s.add("2000000"), "completed")
	before, key := peakMemory(t, w), s.add("500000000")
	s.ends(key, "completed")
	// A gigabyte went by. The margin is for the collector and the race detector.
	if grown := peakMemory(t, w) - before; grown > 100_000 {
		t.Errorf("the worker grew by %d KiB", grown)
	}
	var result strings.Builder
	for page := s.get(object{"task": key, "part": "result"}); ; page = s.get(object{"task": key, "cursor": page.Next}) {
		if result.WriteString(page.Task.Result); page.Next == "" {
			break
		}
	}
	if text := result.String(); !strings.HasPrefix(text, "start\n\uFFFD\uFFFDy") || !strings.HasSuffix(text, "y\nend\n") {
		t.Errorf("the result starts %.20q and has %d bytes", text, len(text))
	}
	wantIn(t, result.String(), "[cut: the command wrote 500000012 bytes")
}

func TestACommandGetsItsArgumentsByteForByte(t *testing.T) {
	s := newShop(t)
	key := s.add("Count")
	s.work("printf %s '\xff' | wc -c")
	if result := strings.TrimSpace(s.ends(key, "completed").Result); result != "1" {
		t.Errorf("the byte became %s bytes", result)
	}
}
