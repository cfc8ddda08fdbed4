package transfer_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"docket/board"
	"docket/board/transfer"
)

func backlogFolder(files map[string]string) fs.FS {
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

func readBacklog(t *testing.T, folder fs.FS) board.PortableProject {
	t.Helper()
	p, err := transfer.ReadFolder(folder, transfer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBacklogFoldersAndLinks(t *testing.T) {
	p := readBacklog(t, os.DirFS("testdata/backlogmd"))
	mustBeSound(t, p, nil)
	mustEqual(t, "names", p.Source+", "+p.Name, "Backlog.md, Tea shop")
	mustEqual(t, "columns", columnLines(p), []string{"To Do: backlog", "In Progress: active", "Done: completed", "Draft: backlog"})
	mustEqual(t, "cards", cardLines(p), []string{
		"Open the doors | To Do", "Buy a pan | Done", "Rent a pan | To Do | archived", "Menu: add the crêpes from #12 | To Do", "[Idea] Waffles | Draft",
	})
	doors, pan, menu, draft := p.Tasks[0], p.Tasks[1], p.Tasks[3], p.Tasks[4]
	mustEqual(t, "parent", menu.Parent, doors.ID)
	mustEqual(t, "blockers", menu.BlockedBy, []board.PortableBlocker{{Task: pan.ID}, {Task: draft.ID}, {Task: "task-99"}})
	mustEqual(t, "ordinals order the cards", menu.Place < doors.Place && doors.Place < pan.Place, true)
	mustEqual(t, "ending", utcMinute(pan.Ending.At), "2025-01-06 08:00")
	mustWarnOnly(t, p, `drafts/draft-7.md: Its created_date, "last week"`, `2 tasks have the id task-007. It is linked to "Buy a pan"`, "milestones: ")
}

func TestBacklogFrontMatterNeedNotBeYAML(t *testing.T) {
	p := readBacklog(t, os.DirFS("testdata/backlogmd/backlog"))
	menu := p.Tasks[3]
	mustEqual(t, "fields", []string{menu.Assignee.Name, menu.CreatedBy.Name, utcMinute(menu.CreatedAt), menu.Due, string(menu.Priority), p.Tasks[0].Assignee.Name},
		[]string{"ada", "cy", "2025-01-03 09:30", "2025-02-01", "high", "ada"})
	mustEqual(t, "labels", menu.Labels, []string{"food", "area: kitchen"})
	mustEqual(t, "kept", keptLines(menu), []string{"ID: TEA-10", "Also assigned: bo", "Milestone: Opening day", "references: menu.txt"})
}

func TestBacklogBodyGivesUpOnlyCriteriaAndComments(t *testing.T) {
	p := readBacklog(t, os.DirFS("testdata/backlogmd"))
	doors, menu := p.Tasks[0], p.Tasks[3]
	mustEqual(t, "marked criteria", menu.Checklist, []board.ChecklistItem{{Text: "Priced", Done: true}, {Text: "Printed on both sides"}})
	mustEqual(t, "comments", commentLines(menu), []string{"2025-01-04 10:00 bo: First", "2025-01-05 10:00 : Second"})
	mustEqual(t, "description", menu.Description,
		"Sweet ones.\n\n---\n\n```\n## Acceptance Criteria\n- [ ] An example\n```\n\n## Definition of Done\n- [ ] #1 Tasted")
	mustEqual(t, "unmarked criteria", doors.Checklist, []board.ChecklistItem{{Text: "Unlocked"}, {Text: "Key found", Done: true}})
	mustEqual(t, "the rest", doors.Description, "## Acceptance Criteria\n\nBy noon:\n\n## Notes\n\n- [ ] Not a criterion")
}

func TestBacklogHeadingsWithStraySpaces(t *testing.T) {
	p := readBacklog(t, backlogFolder(map[string]string{
		"tasks/a.md": "--- \nid: task-1 \ntitle: A \n--- \n## Description \nText\n##\u00a0acceptance criteria:\n-\u00a0[\u00a0] One \n",
	}))
	mustEqual(t, "description", p.Tasks[0].Description, "Text")
	mustEqual(t, "criteria", p.Tasks[0].Checklist, []board.ChecklistItem{{Text: "One"}})
}

func TestBacklogCommentsOfOlderFiles(t *testing.T) {
	p := readBacklog(t, backlogFolder(map[string]string{"tasks/a.md": "---\nid: task-1\ntitle: A\n---\n## Comments\n<!-- COMMENTS:BEGIN -->\n" +
		"<!-- COMMENT:BEGIN -->\nindex: 1\nauthor: @bo\ncreated: 2025-01-04 10:00\n\nAbove\n---\nbelow\n<!-- COMMENT:END -->\nScribble\n<!-- COMMENTS:END -->\n"}))
	mustEqual(t, "comments", commentLines(p.Tasks[0]), []string{"2025-01-04 10:00 bo: Above\n---\nbelow"})
	mustEqual(t, "description", p.Tasks[0].Description, "## Comments\n\nScribble")
	mustWarnOnly(t, p, "kept in the description")
}

func TestBacklogFolderIsFound(t *testing.T) {
	const task = "\ufeff---\r\nid: task-1\r\ntitle: A\r\n---\r\n"
	for how, files := range map[string]map[string]string{
		"hidden":               {".backlog/tasks/a.md": task},
		"beside other tasks":   {"backlog/tasks/a.md": task, "tasks/build.md": "---\nid: b\ntitle: B\n---\n"},
		"named in settings":    {"backlog.config.yml": "backlog_directory: plan/work", "plan/work/tasks/a.md": task},
		"wrapped as Macs zip":  {"shop/backlog/tasks/a.md": task, "shop/backlog/tasks/._a.md": "\xff", "__MACOSX/shop/._a.md": "\xff"},
		"with folders in that": {"tasks/epic/a.md": task},
	} {
		p := readBacklog(t, backlogFolder(files))
		mustEqual(t, how, cardLines(p), []string{"A | To Do"})
		mustWarnOnly(t, p)
	}
}

func TestBacklogNamesTheFilesThatItLeavesOut(t *testing.T) {
	p := readBacklog(t, fstest.MapFS{
		"tasks/task-1 - Sweep.md": {Data: []byte("---\nid: task-1\n---\n")},
		"tasks/link.md":           {Data: []byte("task-1 - Sweep.md"), Mode: fs.ModeSymlink},
		"tasks/notes.md":          {Data: []byte("# Notes")},
	})
	mustEqual(t, "cards", cardLines(p), []string{"Sweep | To Do"})
	mustWarnOnly(t, p, "tasks/link.md: It is left out", "tasks/notes.md: It is left out", "taken from the file's name")
}

func TestBacklogRefusalsNameTheCause(t *testing.T) {
	for says, files := range map[string]map[string]string{
		"not a Backlog.md folder":               {"board.csv": "Title\nA"},
		"no Backlog.md tasks":                   {"tasks/readme.md": "Empty"},
		"tasks/a.md cannot be read: Line 2 is ": {"tasks/a.md": "---\ntitle: caf\xe9\n---\n"},
		"tasks/a.md has a merge conflict":       {"tasks/a.md": "---\nid: a\n<<<<<<< HEAD\nstatus: Done\n=======\nstatus: To Do\n>>>>>>> b\n---\n"},
		"tasks/a.md is larger than":             {"tasks/a.md": strings.Repeat("x", 5<<20)},
	} {
		_, err := transfer.ReadFolder(backlogFolder(files), transfer.Options{})
		mustRefuse(t, err, board.Invalid, says)
	}
}

func TestBacklogOriginsOutlastMovesAndANewPrefix(t *testing.T) {
	task := func(config, name, head string) board.PortableTask {
		return readBacklog(t, backlogFolder(map[string]string{"config.yml": config, name: "---\ncreated_date: 2025-01-01\n" + head + "\n---\n"})).Tasks[0]
	}
	first := task("project_name: Shop", "tasks/a.md", "id: task-1\ntitle: A")
	mustEqual(t, "moved", shareOrigin(first, task("project_name: Shop\ntask_prefix: shop", "completed/b.md", "id: SHOP-01\ntitle: B")), true)
	mustEqual(t, "another project's", shareOrigin(first, task("project_name: Farm", "tasks/a.md", "id: task-1\ntitle: A")), false)
}
