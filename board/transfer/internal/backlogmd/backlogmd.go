// Package backlogmd reads the folder in which Backlog.md keeps a Markdown file for each task.
//
// [Read] finds the folder and its settings, and reads each file's front matter and body. Once
// all tasks are known, it resolves their parents and dependencies.
package backlogmd

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// taskFolders are the folders that hold tasks. The archive is last, so that if an id is used twice, the task that is not archived keeps it.
var taskFolders = []string{"tasks", "completed", "drafts", "archive/tasks", "archive/drafts"}

type reader struct {
	*source.Project
	folder    fs.FS
	decode    func(io.Reader) ([]byte, error)
	zone      *time.Location
	bytesLeft int64 // bytes that may still be read

	root                  string
	prefix, defaultStatus string
	milestones            map[string]string
	// entries[i] belongs to Tasks[i].
	entries []entry
}

// Read reads a backlog folder, or one that holds it. text gives a file as UTF-8. zone is that of dates without a time,
// and decides the day of a due time.
func Read(folder fs.FS, text func(io.Reader) ([]byte, error), zone *time.Location) (none board.PortableProject, _ error) {
	r := &reader{Project: source.New("Backlog.md"), folder: folder, decode: text, zone: zone, bytesLeft: board.MaxImportSize, milestones: map[string]string{}}
	if err := r.findRoot(); err != nil {
		return none, err
	}
	for _, dir := range []string{"archive/milestones", "milestones"} {
		if err := r.eachFile(dir, r.milestone); err != nil {
			return none, err
		}
	}
	for _, taskFolder := range taskFolders {
		if err := r.eachFile(taskFolder, func(name, text string) error { return r.task(taskFolder, name, text) }); err != nil {
			return none, err
		}
	}
	if len(r.Tasks) == 0 {
		return none, source.Refuse("The folder has no Backlog.md tasks, which are Markdown files that start with front matter between two lines of ---.")
	}
	r.link()
	r.order()
	r.warnOfRest()
	return r.PortableProject, nil
}

func (r *reader) milestone(_, text string) error {
	head, _, _ := splitFrontMatter(text)
	f := parseFields(head)
	if id := f.text("id"); id != "" {
		r.milestones[strings.ToLower(id)] = f.text("title")
	}
	return nil
}

// order sorts the tasks by number, so that their new keys count up as the old ones did, and places the cards by ordinal.
func (r *reader) order() {
	ordinals := make([]float64, len(r.entries))
	byNumber := make([]int, len(r.entries))
	for i, e := range r.entries {
		ordinals[i], byNumber[i] = e.ordinal, i
	}
	slices.Sort(ordinals)
	slices.SortStableFunc(byNumber, func(a, b int) int { return r.entries[a].id.compare(r.entries[b].id) })
	sorted := make([]board.PortableTask, len(r.Tasks))
	for to, from := range byNumber {
		sorted[to] = r.Tasks[from]
		sorted[to].Place, _ = slices.BinarySearch(ordinals, r.entries[from].ordinal)
	}
	r.Tasks = sorted
}

// warnOfRest names the folders, such as docs and decisions, whose files are not tasks.
func (r *reader) warnOfRest() {
	for _, parent := range []string{"", "archive"} {
		entries, _ := fs.ReadDir(r.folder, path.Join(r.root, parent)) // there may be no archive
		for _, e := range entries {
			dir := path.Join(parent, e.Name())
			if !e.IsDir() || dir == "archive" || unimportant(e.Name()) || slices.Contains(taskFolders, dir) {
				continue
			}
			files, err := fs.ReadDir(r.folder, path.Join(r.root, dir))
			if err != nil || slices.ContainsFunc(files, func(f fs.DirEntry) bool { return !unimportant(f.Name()) }) {
				r.Warn(dir, "This folder holds no tasks, and is left out.")
			}
		}
	}
}
