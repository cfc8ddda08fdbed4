package transfer

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
	"docket/board/transfer/internal/table"
)

// exportVersion rises only when an earlier Docket would misread an export. Every later one reads all earlier versions.
const exportVersion = 1

// WriteJSON writes all of a project, or without a key of every project, with a task on each line. Only admins can.
func WriteJSON(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, project string) error {
	out := bufio.NewWriter(w)
	var beforeProject, beforeTask, end string
	fmt.Fprintf(out, `{"format":%q,"version":%d,"projects":[`, Docket, exportVersion)
	err := b.Export(ctx, a, board.Export{
		Project: project, Whole: true,
		Begin: func(p board.PortableProject) error {
			text, err := marshal(p)
			if err == nil {
				_, err = fmt.Fprintf(out, "%s\n%s,\"tasks\":[", beforeProject, bytes.TrimSuffix(text, []byte("}")))
			}
			beforeProject, beforeTask, end = "\n]},", "", "\n]}"
			return err
		},
		Task: func(t board.PortableTask) error {
			text, err := marshal(t)
			if err == nil {
				_, err = fmt.Fprintf(out, "%s\n%s", beforeTask, text)
			}
			beforeTask = ","
			return err
		},
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(out, end+"]}")
	return out.Flush()
}

// marshal encodes v as JSON without escaping <, > and &, since people read exports too.
func marshal[T any](v T) ([]byte, error) {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}

// WriteCSV writes the tasks of a project, or of all that the actor sees, as a spreadsheet that Excel opens and [Read] takes back.
// It writes nothing until the board has given every task, so a refusal leaves w untouched.
func WriteCSV(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, project string) error {
	var rows table.Writer
	if err := b.Export(ctx, a, board.Export{Project: project, Begin: rows.Begin, Task: rows.Task}); err != nil {
		return err
	}
	return rows.Finish(w)
}

// readExport reads Docket's own JSON export. If that holds several projects, key picks one.
func readExport(text []byte, key string) (none board.PortableProject, _ error) {
	var head struct {
		Format  Format `json:"format"`
		Version int    `json:"version"`
	}
	var body struct {
		Projects []board.PortableProject `json:"projects"`
	}
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return none, unreadableExport(text, err)
	case head.Format != Docket || head.Version < 1:
		return none, source.Refuse(`This is not a Docket export: it lacks "format": "docket" with a version. Leave out --format.`)
	case head.Version > exportVersion:
		return none, source.Refuse("A newer Docket wrote this export (version %d; this one reads %d). Upgrade Docket to import it.", head.Version, exportVersion)
	}
	if err := json.Unmarshal(text, &body); err != nil {
		return none, unreadableExport(text, err)
	}
	var keys []string
	for _, p := range body.Projects {
		if len(body.Projects) == 1 || strings.EqualFold(p.Key, strings.TrimSpace(key)) {
			if len(body.Projects) > 1 {
				p.Warnings = []string{fmt.Sprintf("The export holds %d projects, and this is only %s. Import each of the others by its own key.", len(body.Projects), p.Key)}
			}
			return p, nil
		}
		keys = append(keys, p.Key)
	}
	if len(keys) == 0 {
		return none, source.Refuse("The export holds no project.")
	}
	return none, source.Refuse("The export holds several projects. Give --project the key of one: %.500s.", strings.Join(keys, ", "))
}

func unreadableExport(text []byte, err error) error {
	var offset int64
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = e.Offset
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = e.Offset
	} else {
		return source.Refuse("The export is damaged (%.200v). Export it again.", err)
	}
	line := bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) + 1
	return source.Refuse("The export is cut off or damaged at line %d (%.200v). Export it again.", line, err)
}
