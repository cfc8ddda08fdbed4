package patch

import (
	"bufio"
	"bytes"

	"docket/board/wire"
)

// cutLeftOut takes a worker's note on the files that it left out from the start of a diff, if it is there.
func cutLeftOut(r *bufio.Reader) string {
	start, _ := r.Peek(r.Size()) // source keeps any error
	note, _, _ := bytes.Cut(start, []byte("\n"))
	if !bytes.HasPrefix(note, []byte(wire.LeftOutNote)) {
		return ""
	}
	text := string(note)
	_, _ = r.Discard(len(start) - len(bytes.TrimLeft(start[len(note):], "\n"))) // it is all in the buffer
	return text
}
