package ownjson

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"docket/board"
	"docket/board/spool"
	"docket/board/transfer/internal/jsonstream"
	"docket/board/transfer/internal/source"
)

// reader makes the second pass. Attachments and the tasks' [board.PortableTask.Texts] go to a temporary file, and the rest stays in memory.
type reader struct {
	*jsonstream.Scanner
	spool *spool.File
	// held counts the bytes of JSON that stay in memory.
	held int
	// These buffers are reused.
	member, texts, copying []byte
}

// Read reads a project from the text that was scanned. If that holds several, key picks one. Close the project after use.
func (o Outline) Read(text io.Reader, key string) (none board.PortableProject, _ error) {
	chosen, err := o.choose(key)
	if err != nil {
		return none, err
	}
	if o.projects[chosen].tasks > board.MaxImportTasks {
		return none, source.ErrTooMany
	}
	r := &reader{Scanner: jsonstream.New(text), spool: new(spool.File), copying: make([]byte, 32<<10)}
	var p board.PortableProject
	err = r.Object(func(name string) error {
		if name != "projects" {
			return r.Skip()
		}
		i := -1
		return r.Array(func() (err error) {
			if i++; i != chosen {
				return r.Skip()
			}
			p, err = r.project(o.projects[chosen].tasks)
			return err
		})
	})
	if err != nil {
		_ = r.spool.Close()
		return none, explain(r.Line, err)
	}
	if len(o.projects) > 1 {
		p.Warnings = []string{fmt.Sprintf("The export holds %d projects, and this is only %s. Import each of the others by its own key.", len(o.projects), p.Key)}
	}
	p.Spool = r.spool
	return p, nil
}

func (r *reader) project(tasks int) (p board.PortableProject, err error) {
	err = r.Object(func(name string) error {
		if name != "tasks" {
			return holdMember(r, name, &p)
		}
		p.Tasks = make([]board.PortableTask, 0, tasks)
		return r.Array(func() error {
			if len(p.Tasks) == tasks {
				return jsonstream.SyntaxError("it changed while it was read")
			}
			p.Tasks = p.Tasks[:len(p.Tasks)+1]
			return r.task(&p.Tasks[len(p.Tasks)-1])
		})
	})
	return p, err
}

func (r *reader) task(t *board.PortableTask) error {
	r.texts = r.texts[:0]
	err := r.Object(func(name string) error {
		switch {
		case name == "attachments":
			t.Attachments = nil
			return r.Array(func() error {
				f, err := r.attachment()
				t.Attachments = append(t.Attachments, f)
				return err
			})
		case board.IsAmongTexts(name):
			// It is decoded now only so that a fault can be named by its line.
			if err := readMember(r, name, new(board.PortableTask)); err != nil {
				return err
			}
			r.texts = append(append(r.texts, ','), r.member[1:len(r.member)-1]...)
			if len(r.texts) > jsonstream.MaxValue {
				return errTooLarge
			}
			return nil
		}
		return holdMember(r, name, t)
	})
	if err != nil || len(r.texts) == 0 {
		return err
	}
	r.texts = append(r.texts, '}')
	r.texts[0] = '{' // in place of the first comma
	start := r.spool.Size()
	_, err = r.spool.Write(r.texts)
	t.Texts = r.spool.From(start)
	return err
}

func (r *reader) attachment() (f board.PortableAttachment, err error) {
	const emptySize = 200 // even {} takes this much memory
	if err := r.hold(emptySize); err != nil {
		return f, err
	}
	err = r.Object(func(name string) error {
		if name != "content" {
			return holdMember(r, name, &f)
		}
		encoded, err := r.ASCII()
		if err != nil {
			return err
		}
		start := r.spool.Size()
		_, err = io.CopyBuffer(r.spool, base64.NewDecoder(base64.StdEncoding, encoded), r.copying)
		f.Content = r.spool.From(start)
		return err
	})
	return f, err
}

func (r *reader) hold(size int) error {
	if r.held += size; r.held > jsonstream.MaxValue {
		return errTooLarge
	}
	return nil
}

// holdMember is readMember for a member that stays in memory.
func holdMember[T any](r *reader, name string, into *T) error {
	if err := readMember(r, name, into); err != nil {
		return err
	}
	return r.hold(len(r.member))
}

// readMember decodes the next value into the struct's field of that name, if it has one. It leaves {"name":value} in r.member.
func readMember[T any](r *reader, name string, into *T) error {
	quoted, err := json.Marshal(name)
	if err != nil {
		return err
	}
	line := r.Line
	r.member, err = r.Value(append(append(append(r.member[:0], '{'), quoted...), ':'))
	if err != nil {
		return err
	}
	r.member = append(r.member, '}')
	if err = json.Unmarshal(r.member, into); err == nil {
		return nil
	}
	var offset int64
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = e.Offset
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = e.Offset
	}
	line += bytes.Count(r.member[:min(offset, int64(len(r.member)))], []byte("\n"))
	return explain(line, jsonstream.SyntaxError(err.Error()))
}
