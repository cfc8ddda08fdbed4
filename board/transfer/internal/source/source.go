// Package source holds what the readers of other programs' files share. A reader collects tasks, columns and warnings in a [Project].
// [ColumnFor] and [SetPriority] recognise the names of statuses and priorities in several languages.
package source

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/board/internal/terms"
)

// Refuse says why a file cannot be read, and what to do.
func Refuse(format string, args ...any) error {
	return &board.Error{Code: board.Invalid, Message: fmt.Sprintf(format, args...)}
}

// NotUTF8 refuses a file for a line that is in another encoding.
func NotUTF8(line int) error {
	return Refuse("Line %d is not UTF-8 text. Name the file's encoding with --encoding, such as windows-1252.", line)
}

// The refusals of a file that is past a limit.
var (
	ErrTooLarge = &board.Error{Code: board.TooLarge, Message: fmt.Sprintf("The limit for an import is %d MiB, unpacked. Split the file.", board.MaxImportSize>>20)}
	ErrTooMany  = &board.Error{Code: board.TooLarge, Message: "The limit for an import is 1,000,000 tasks. Split the file."}
)

// Project collects what a reader finds.
type Project struct {
	board.PortableProject
	columns map[string]string
	// These count the tasks with each fingerprint.
	origins, formerOrigins map[string]int
}

// New starts a project from the named program.
func New(program string) *Project {
	return &Project{board.PortableProject{Source: program}, map[string]string{}, map[string]int{}, map[string]int{}}
}

// Warn notes something that was not carried over as it was. where may be empty.
func (p *Project) Warn(where, format string, args ...any) {
	p.Warnings = append(p.Warnings, strings.TrimPrefix(where+": ", ": ")+fmt.Sprintf(format, args...))
}

// Column adds a column unless there is one of that name in any letter case, and returns the name for its tasks.
func (p *Project) Column(c board.PortableColumn) string {
	c.Name = cmp.Or(strings.Join(strings.Fields(c.Name), " "), "Backlog")
	key := terms.Fold(c.Name)
	if _, ok := p.columns[key]; !ok {
		p.columns[key], p.Columns = c.Name, append(p.Columns, c)
	}
	return p.columns[key]
}

// Origin makes the fingerprint by which a later import recognises a task and skips it. The texts must be the same in every export of
// the task, and differ from another board's. The same texts a second time get "-2" added, so that identical rows stay two tasks.
func (p *Project) Origin(texts ...string) []string { return []string{p.fingerprint(p.origins, texts)} }

// FormerOrigin is like [Project.Origin], for [board.PortableTask.FormerOrigin]. It counts repeats apart from those.
func (p *Project) FormerOrigin(texts ...string) string { return p.fingerprint(p.formerOrigins, texts) }

func (p *Project) fingerprint(seen map[string]int, texts []string) string {
	origin := fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q", p.Source, texts)))
	if seen[origin]++; seen[origin] > 1 {
		origin += fmt.Sprint("-", seen[origin])
	}
	return origin
}

// Add adds a task, or refuses one too many.
func (p *Project) Add(t board.PortableTask) error {
	if len(p.Tasks) == board.MaxImportTasks {
		return ErrTooMany
	}
	p.Tasks = append(p.Tasks, t)
	return nil
}

// OldestFirst orders the tasks by when they were made, if all say, so that their new keys count up as the old ones did.
func (p *Project) OldestFirst() {
	if !slices.ContainsFunc(p.Tasks, func(t board.PortableTask) bool { return t.CreatedAt.IsZero() }) {
		slices.SortStableFunc(p.Tasks, func(a, b board.PortableTask) int { return a.CreatedAt.Compare(b.CreatedAt) })
	}
}

// SortComments puts the oldest first, if all have a time.
func SortComments(comments []board.PortableComment) {
	if !slices.ContainsFunc(comments, func(c board.PortableComment) bool { return c.At.IsZero() }) {
		slices.SortStableFunc(comments, func(a, b board.PortableComment) int { return a.At.Compare(b.At) })
	}
}

// Keep stores a value that Docket has no field for on the task, as a source field. It skips an empty one.
func Keep(t *board.PortableTask, name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		t.SourceFields = append(t.SourceFields, board.SourceField{Name: name, Value: value})
	}
}
