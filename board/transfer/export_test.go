package transfer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/transfer"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// withFiles returns a board whose task WEB-1 has a comment and two files of this size. The project OPS comes before it.
func withFiles(t *testing.T, size int64) *boardtest.Board {
	b := boardtest.New(t, board.Options{})
	b.Project(board.NewProject{Key: "OPS"})
	b.Project(board.NewProject{Key: "WEB"})
	ana := b.Person("Ana", board.Admin).Actor
	must(b.CreateTask(t.Context(), ana, board.NewTask{Project: "WEB", Title: `한글 "content":"" }]\`, Description: "One\ntwo"}))
	_, _, err := b.AddComment(t.Context(), ana, board.NewComment{Task: "WEB-1", Body: "<Hello>"})
	must(0, err)
	random := rand.NewChaCha8([32]byte{})
	for _, name := range []string{"a.bin", "b.bin"} {
		_, _, err := b.Attach(t.Context(), ana, board.NewAttachment{Task: "WEB-1", Name: name, Content: io.LimitReader(random, size)})
		must(0, err)
	}
	return b
}

func exportOf(t *testing.T, b *boardtest.Board, project string) string {
	var text strings.Builder
	must(0, transfer.WriteJSON(t.Context(), &text, b.Board, board.Operator(), project))
	return text.String()
}

func importInto(t *testing.T, b *boardtest.Board, file string, how board.Import) {
	how.Project = "WEB"
	p := must(tryRead(file, transfer.Options{Project: how.Project}))
	defer p.Close()
	must(b.Import(t.Context(), board.Operator(), p, how))
}

// largestWrite keeps what is written, and the size of the largest part.
type largestWrite struct {
	text []byte
	size int
}

func (w *largestWrite) Write(p []byte) (int, error) {
	w.text, w.size = append(w.text, p...), max(w.size, len(p))
	return len(p), nil
}

func TestFilesAreExportedInSmallPartsAndComeBack(t *testing.T) {
	t.Parallel()
	var out largestWrite
	must(0, transfer.WriteJSON(t.Context(), &out, withFiles(t, 1<<20+1).Board, board.Operator(), "WEB"))
	if out.size > 64<<10 {
		t.Errorf("%d bytes were written at once", out.size)
	}
	empty := boardtest.New(t, board.Options{})
	importInto(t, empty, string(out.text), board.Import{})
	mustEqual(t, "the second export is the first", exportOf(t, empty, "WEB") == string(out.text), true)
}

func TestAnExportIsReadHoweverItWasSavedAgain(t *testing.T) {
	t.Parallel()
	b := withFiles(t, 3000)
	want := exportOf(t, b, "WEB")
	// The projects come before the format, and the tasks before their project's key.
	var file struct {
		Projects []struct {
			Tasks []map[string]json.RawMessage `json:"tasks"`
		}
	}
	var heads struct{ Projects []map[string]json.RawMessage }
	all := []byte(exportOf(t, b, ""))
	must(0, json.Unmarshal(all, &file))
	must(0, json.Unmarshal(all, &heads))
	var projects []string
	for i, head := range heads.Projects {
		delete(head, "tasks")
		projects = append(projects, fmt.Sprintf(`{"tasks":%s,%s`, must(json.Marshal(file.Projects[i].Tasks)), must(json.Marshal(head))[1:]))
	}
	var indented bytes.Buffer
	must(0, json.Indent(&indented, all, "", "\t"))
	for name, text := range map[string]string{
		"in another order": `{"projects":[` + strings.Join(projects, ",") + `],"note":[null,{"a":"]"}],"version":1,"format":"docket"}`,
		"indented":         "\uFEFF" + strings.ReplaceAll(indented.String(), "\n", "\r\n"),
		"as UTF-16":        must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(want)),
		"with escapes":     strings.NewReplacer("/", `\/`, "+", `\u002B`, `,"content":"`, `,"\u0043ontent":"\r\n`).Replace(want),
	} {
		t.Run(name, func(t *testing.T) {
			empty := boardtest.New(t, board.Options{})
			importInto(t, empty, text, board.Import{})
			mustEqual(t, "the export", exportOf(t, empty, "WEB"), want)
		})
	}
}

func TestAnExportThatIsCutOffOrDamagedIsRefused(t *testing.T) {
	t.Parallel()
	text := strings.TrimSpace(exportOf(t, withFiles(t, 10), "WEB"))
	for end := range text {
		if end > 0 {
			mustRefuseFile(t, text[:end], transfer.Options{}, "cut off")
		}
	}
	for _, c := range []struct{ old, edited, says string }{
		{`,"content":"`, `,"content":"?`, "line 3"},
		{`,"content":"`, `,"content":"\u00e9`, "line 3"},
		{`,"content":"`, `,"content":1,"x":"`, "line 3"},
		{`"comments":[`, "\"comments\":[\n\n1,", "line 5"},
		{`"number":1,`, `"number":1,,`, "line 3"},
		{`"number":1,`, `"number":1 `, "line 3"},
		{"한글", "\xe9", "Line 3 is not UTF-8"},
		{"\n]}]}", "\n]}]}\nmore", "line 5"},
	} {
		mustRefuseFile(t, strings.Replace(text, c.old, c.edited, 1), transfer.Options{}, c.says)
	}
}

// padded is a text that is followed by spaces without end.
type padded string

var spaces = bytes.Repeat([]byte(" "), 64<<10)

func (text padded) ReadAt(p []byte, offset int64) (n int, _ error) {
	n = copy(p, text[min(offset, int64(len(text))):])
	for n < len(p) {
		n += copy(p[n:], spaces)
	}
	return n, nil
}

func TestOnlyDocketsOwnExportMayPassTheSizeLimit(t *testing.T) {
	t.Parallel()
	const own = `{"format":"docket","version":1,"projects":[{"key":"WEB","tasks":[{"title":"One"}]}]}`
	p := must(transfer.Read(padded(own), board.MaxImportSize+1, transfer.Options{}))
	mustEqual(t, "the title", p.Tasks[0].Title, "One")
	_, err := transfer.Read(padded("Title\nOne\n"), board.MaxImportSize+1, transfer.Options{})
	mustRefuse(t, err, board.TooLarge, "256 MiB")
}

func TestAnImportHoldsTheTextsOfOnlyAFewTasks(t *testing.T) {
	t.Parallel()
	const tasks = 20
	body, file := strings.Repeat(".", 250<<10), new(strings.Builder)
	file.WriteString(`{"format":"docket","version":1,"projects":[{"key":"WEB","name":"Web","lease_ms":60000,
		"columns":[{"name":"A","stage":"backlog"},{"name":"B","stage":"ready"},{"name":"C","stage":"active"}],"tasks":[`)
	for n := 1; n <= tasks; n++ {
		fmt.Fprintf(file, `{"id":"%032d","number":%d,"title":"T","column":"A","status":"working","version":1,"description":%q},`, n, n, body)
	}
	p := read(t, strings.TrimSuffix(file.String(), ",")+"]}]}")
	defer p.Close()
	countHeld := func(int, int) {
		for _, task := range p.Tasks {
			mustEqual(t, "bytes held between batches", len(task.Description), 0)
		}
	}
	countHeld(0, 0)
	b, batches := boardtest.New(t, board.Options{}), map[int]bool{}
	must(b.Import(t.Context(), board.Operator(), p, board.Import{Project: "WEB", Progress: func(done, total int) {
		countHeld(done, total)
		batches[done] = true
	}}))
	const passes = 4
	mustEqual(t, "there were several batches", len(batches) > passes, true)
	mustEqual(t, "the last description", must(b.Task(t.Context(), board.Operator(), "WEB-20")).Description == body, true)
}
