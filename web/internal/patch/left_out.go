package patch

import (
	"bufio"
	"bytes"
)

// leftOutNote starts the first line of a diff from which a worker left files out. cmd/docket/internal/worktree writes it.
const leftOutNote = "The diff is too large to attach whole"

// cutLeftOut takes that line from the start of a diff, if it is there.
func cutLeftOut(r *bufio.Reader) string {
	start, _ := r.Peek(r.Size()) // source keeps any error
	note, _, _ := bytes.Cut(start, []byte("\n"))
	if !bytes.HasPrefix(note, []byte(leftOutNote)) {
		return ""
	}
	text := string(note)
	_, _ = r.Discard(len(start) - len(bytes.TrimLeft(start[len(note):], "\n"))) // it is all in the buffer
	return text
}
