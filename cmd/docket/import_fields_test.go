package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAnImportSaysWhichColumnBecameWhatAndTakesAnotherChoice(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	file := h.write("plan.csv", "Task,Vaihe,\"Tekijä, nimi\"\nDig,Tehty,Ola Berg\nSow,Kesken,\n")
	out := h.run("import", file, "--project", "WEB", "--dry-run")
	for _, want := range []string{`<- "Task": "Dig", "Sow"`, "kept as text", "2 open, 0 done, 0 assigned, 0 linked", "No column gave a status", "may hold people"} {
		if !strings.Contains(out, want) {
			t.Errorf("the dry run lacks %q: %s", want, out)
		}
	}
	if _, stderr, err := h.try("import", file, "--project", "ASIS"); err != nil || !strings.Contains(stderr, "Check: No column gave a status") {
		t.Errorf("the import gives %v, and says %q", err, stderr)
	}
	h.refuses(`no column "Tila"`, "import", file, "--project", "WEB", "--field", "status=Tila")

	var result importResult
	out = h.run("import", file, "--project", "WEB", "--json", "--field", "status=Vaihe", "--field", "assignee=Tekijä, nimi", "--column", "Tehty=Done")
	must(0, json.Unmarshal([]byte(out), &result))
	if result.Tasks != 2 || result.Sheet.Counts.String() != "1 open, 1 done, 1 assigned, 0 linked" || result.Sheet.Fields[1].Role != "status" {
		t.Errorf("the report is %s", out)
	}
}

func TestOnlyAYesLetsADoubtfulImportGoOn(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]bool{"y\n": true, "Yes\r\n": true, "\n": false, "no\n": false, "": false} {
		if got := saysYes(t.Context(), strings.NewReader(answer)); got != want {
			t.Errorf("%q gives %v", answer, got)
		}
	}
}

func TestAnImportReadsDatesInItsProjectsZone(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	file := h.write("plan.csv", "Task,Status,Due\nDig,To do,2026-03-14T20:00:00Z\n")
	h.run("project", "add", "OLD", "--name", "Old", "--time-zone", "Asia/Seoul")
	for day, flags := range map[string][]string{"2026-03-15": {"old"}, "2026-03-14": {"NEW"}, "2026-03-15,": {"EAST", "--time-zone", "asia/tokyo"}} {
		h.run(append([]string{"import", file, "--project"}, flags...)...)
		if out := h.run("export", "--project", flags[0], "--format", "csv"); !strings.Contains(out, ","+day) {
			t.Errorf("with %q the task is not due on %s: %s", flags, day, out)
		}
	}
	h.run("import", file, "--project", "EAST", "--time-zone", "asia/tokyo")
	h.refuses("OLD is on Asia/Seoul time", "import", file, "--project", "OLD", "--time-zone", "UTC")
	h.refuses("is not a time zone", "import", file, "--project", "MARS", "--time-zone", "Olympus")
}
