package transfer

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"docket/board"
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

// marshal leaves <, > and & alone, since people read exports too.
func marshal[T any](v T) ([]byte, error) {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}
