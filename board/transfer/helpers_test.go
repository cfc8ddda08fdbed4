package transfer_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/transfer"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func tryRead(file string, o transfer.Options) (board.PortableProject, error) {
	return transfer.Read(strings.NewReader(file), int64(len(file)), o)
}

func read(t *testing.T, file string) board.PortableProject {
	t.Helper()
	p, err := tryRead(file, transfer.Options{})
	if err != nil {
		t.Fatalf("%.80q: %v", file, err)
	}
	return p
}

func mustEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// mustPrint compares by how values print, which keeps what is wanted short.
func mustPrint[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got\n%v\nwant\n%s", what, got, want)
	}
}

func mustRefuse(t *testing.T, err error, code board.Code, says string) {
	t.Helper()
	if refusal, ok := errors.AsType[*board.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, says) {
		t.Errorf("got %v, want a refusal as %s that says %q", err, code, says)
	}
}

func mustRefuseFile(t *testing.T, file string, o transfer.Options, says string) {
	t.Helper()
	_, err := tryRead(file, o)
	if refusal, ok := errors.AsType[*board.Error](err); !ok || !strings.Contains(refusal.Message, says) {
		t.Errorf("%.80q gives %v, want a refusal that says %q", file, err, says)
	}
}

// mustWarnOnly wants these warnings, each by a part of it, and no others.
func mustWarnOnly(t *testing.T, p board.PortableProject, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(p.Warnings, parts, strings.Contains) {
		t.Errorf("warnings:\n got %q\nwant %q", p.Warnings, parts)
	}
}

func eachTask[T any](p board.PortableProject, of func(board.PortableTask) T) (all []T) {
	for _, task := range p.Tasks {
		all = append(all, of(task))
	}
	return all
}

func titles(p board.PortableProject) string {
	return strings.Join(eachTask(p, func(t board.PortableTask) string { return t.Title }), "|")
}

// cardLines gives each task as "title | column".
func cardLines(p board.PortableProject) []string {
	return eachTask(p, func(t board.PortableTask) string {
		return t.Title + " | " + t.Column + map[bool]string{true: " | archived"}[t.Archived]
	})
}

// fullCards gives a line for each task, with what it has.
func fullCards(p board.PortableProject) string {
	return strings.Join(eachTask(p, func(t board.PortableTask) string {
		parts := []string{t.ID, t.Title, t.Column, string(t.Priority), t.Assignee.String(), t.Due, strings.Join(t.Labels, "+")}
		if t.Parent != "" {
			parts = append(parts, "under "+t.Parent)
		}
		for _, b := range t.BlockedBy {
			parts = append(parts, "after "+b.Task)
		}
		if !t.Ending.At.IsZero() {
			parts = append(parts, "ended "+t.Ending.At.Format(time.DateTime))
		}
		return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " | ")
	}), "\n")
}

func columnLines(p board.PortableProject) (lines []string) {
	for _, c := range p.Columns {
		lines = append(lines, c.Name+": "+string(c.Stage)+string(c.Ends))
	}
	return lines
}

func keptLines(task board.PortableTask) (lines []string) {
	for _, f := range task.SourceFields {
		lines = append(lines, f.Name+": "+f.Value)
	}
	return lines
}

func commentLines(task board.PortableTask) (lines []string) {
	for _, c := range task.Comments {
		lines = append(lines, utcMinute(c.At)+" "+c.By.String()+": "+c.Body)
	}
	return lines
}

func utcMinute(at time.Time) string { return at.UTC().Format("2006-01-02 15:04") }

func shareOrigin(a, b board.PortableTask) bool {
	return slices.ContainsFunc(a.Origins, func(origin string) bool { return slices.Contains(b.Origins, origin) })
}

// knownAgain counts the tasks of the second file that an import after the first would not add.
func knownAgain(t *testing.T, first, second string) (n int) {
	t.Helper()
	earlier := read(t, first).Tasks
	for _, task := range read(t, second).Tasks {
		if slices.ContainsFunc(earlier, func(e board.PortableTask) bool { return shareOrigin(e, task) }) {
			n++
		}
	}
	return n
}
