package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"docket/board"
	"docket/cmd/docket-bench/internal/seed"
)

// backlogConfig keeps Backlog.md away from git and the network, as backlog init --no-git does. That is also its fastest.
const backlogConfig = `project_name: "Benchmark"
default_status: "To Do"
statuses: ["To Do", "In Progress", "Done"]
task_prefix: "task"
filesystem_only: true
remote_operations: false
check_active_branches: false
auto_commit: false
auto_open_browser: false
`

const backlogTime = "2006-01-02 15:04"

func backlogID(number int) string { return fmt.Sprint("TASK-", number) }

// writeBacklog makes a Backlog.md project of the seeded tasks, less their history and questions, which it has no place for.
func writeBacklog(ctx context.Context, root string, size seed.Size) error {
	folder := filepath.Join(root, "backlog", "tasks")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	ids := map[string]string{} // links name earlier tasks
	for number := 1; number <= int(size) && ctx.Err() == nil; number++ {
		t := size.Task(number)
		ids[t.ID] = backlogID(number)
		head, err := yaml.Marshal(frontMatterOf(t, ids))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("task-%d - %s.md", number, strings.ReplaceAll(t.Title, " ", "-"))
		if err := os.WriteFile(filepath.Join(folder, name), fmt.Appendf(nil, "---\n%s---\n%s", head, backlogBody(t)), 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(root, "backlog", "config.yml"), []byte(backlogConfig), 0o600)
}

type frontMatter struct {
	ID           string   `yaml:"id"`
	Title        string   `yaml:"title"`
	Status       string   `yaml:"status"`
	Assignee     []string `yaml:"assignee"`
	Created      string   `yaml:"created_date"`
	Updated      string   `yaml:"updated_date"`
	Labels       []string `yaml:"labels"`
	Dependencies []string `yaml:"dependencies"`
	Parent       string   `yaml:"parent_task_id,omitempty"`
	Priority     string   `yaml:"priority"`
	Ordinal      int64    `yaml:"ordinal"`
}

var backlogPriorities = map[board.Priority]string{board.Urgent: "high", board.High: "high", board.Normal: "medium", board.Low: "low"}

func frontMatterOf(t board.PortableTask, ids map[string]string) frontMatter {
	f := frontMatter{
		ID: ids[t.ID], Title: t.Title, Status: "To Do", Created: t.CreatedAt.Format(backlogTime), Updated: t.UpdatedAt.Format(backlogTime),
		Labels: t.Labels, Parent: ids[t.Parent], Priority: backlogPriorities[t.Priority], Ordinal: 1000 * t.Number,
	}
	if t.Status.Ended() {
		f.Status = "Done"
	} else if t.Column == seed.InProgress {
		f.Status = "In Progress"
	}
	if t.Assignee.Name != "" {
		f.Assignee = []string{"@" + t.Assignee.Name}
	}
	for _, b := range t.BlockedBy {
		f.Dependencies = append(f.Dependencies, ids[b.Task])
	}
	return f
}

func backlogBody(t board.PortableTask) string {
	var checklist, comments, summary string
	for i, item := range t.Checklist {
		checklist += fmt.Sprintf("- [%s] #%d %s\n", map[bool]string{true: "x", false: " "}[item.Done], i+1, item.Text)
	}
	for _, c := range t.Comments {
		comments += fmt.Sprintf("author: @%s\ncreated: %s\n---\n%s\n---\n\n", c.By.Name, c.At.Format(backlogTime), c.Body)
	}
	for _, o := range t.Outcomes {
		summary = o.Summary
	}
	return section("Description", "SECTION:DESCRIPTION", t.Description) + section("Acceptance Criteria", "AC", checklist) +
		section("Comments", "COMMENTS", comments) + section("Final Summary", "SECTION:FINAL_SUMMARY", summary)
}

func section(heading, marker, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("\n## %s\n\n<!-- %[2]s:BEGIN -->\n%[3]s\n<!-- %[2]s:END -->\n", heading, marker, strings.TrimSpace(text))
}
