package relay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxLine is the server's limit for a request.
const maxLine = 4 << 20

// line is a line of input. If it was too long, text is only its outline.
type line struct {
	text    []byte
	tooLong bool
}

// readLines passes on every line that is not blank. take must not keep the text.
func readLines(in io.Reader, take func(line)) error {
	r := bufio.NewReaderSize(in, maxLine+len("\n"))
	for {
		text, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			var o outline
			for o.add(text); errors.Is(err, bufio.ErrBufferFull); o.add(text) {
				text, err = r.ReadSlice('\n')
			}
			take(line{text: o.text, tooLong: true})
		} else if len(bytes.TrimSpace(text)) > 0 {
			take(line{text: text})
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read from the client: %w", err)
		}
	}
}

// outline keeps only the top level of a JSON object: {"params":{...},"id":7} becomes {"params":{},"id":7}. That finds the id of a
// message that is too long to keep, even if the id comes last. Without the id, the client would wait for a response for ever.
type outline struct {
	text              []byte
	depth             int
	inString, escaped bool
}

const maxOutline = 4 << 10

func (o *outline) add(piece []byte) {
	for _, b := range piece {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case b == '"':
			o.inString = !o.inString
		case o.inString:
			o.escaped = b == '\\'
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, b)
		}
	}
}
