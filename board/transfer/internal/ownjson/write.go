// Package ownjson writes and reads Docket's own JSON export. Both hold the texts of one task at a time, and never a whole attachment.
package ownjson

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"

	"docket/board"
)

const (
	format = "docket"
	// version rises only when an earlier Docket would misread an export. Every later one reads all earlier versions.
	version = 1
)

// Writer writes an export with a task on each line. Only [Writer.Finish] makes it valid JSON.
type Writer struct {
	// out keeps its first error, and gives it for every later write. So only a method's last write is checked.
	out                            *bufio.Writer
	beforeProject, beforeTask, end string
}

// NewWriter starts an export.
func NewWriter(to io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, 64<<10)}
	fmt.Fprintf(w.out, `{"format":%q,"version":%d,"projects":[`, format, version)
	return w
}

// Begin starts a project, to which the tasks that follow belong.
func (w *Writer) Begin(p board.PortableProject) error {
	if err := openObject(w.out, w.beforeProject+"\n", p); err != nil {
		return err
	}
	w.beforeProject, w.beforeTask, w.end = "\n]},", "", "\n]}"
	return w.text(`,"tasks":[`)
}

// Task writes a task. Its attachments come last.
func (w *Writer) Task(t board.PortableTask) error {
	files := t.Attachments
	t.Attachments = nil
	if err := openObject(w.out, w.beforeTask+"\n", t); err != nil {
		return err
	}
	w.beforeTask = ","
	before, end := `,"attachments":[`, "}"
	for _, f := range files {
		if err := w.attachment(before, f); err != nil {
			return err
		}
		before, end = ",", "]}"
	}
	return w.text(end)
}

func (w *Writer) attachment(before string, f board.PortableAttachment) error {
	if err := openObject(w.out, before, f); err != nil {
		return err
	}
	if f.Content == nil {
		return w.text("}")
	}
	fmt.Fprint(w.out, `,"content":"`)
	encoder := base64.NewEncoder(base64.StdEncoding, w.out)
	if _, err := io.Copy(encoder, f.Open()); err != nil {
		return err
	}
	if err := encoder.Close(); err != nil {
		return err
	}
	return w.text(`"}`)
}

// Finish ends the export.
func (w *Writer) Finish() error {
	fmt.Fprintln(w.out, w.end+"]}")
	return w.out.Flush()
}

func (w *Writer) text(s string) error {
	_, err := w.out.WriteString(s)
	return err
}

// openObject writes a struct without its closing brace, so that more members can follow. It does not escape <, > and &, since
// people read exports too.
func openObject[T any](out io.Writer, before string, v T) error {
	text := bytes.NewBufferString(before)
	e := json.NewEncoder(text)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		return err
	}
	_, err := out.Write(bytes.TrimSuffix(text.Bytes(), []byte("}\n")))
	return err
}
