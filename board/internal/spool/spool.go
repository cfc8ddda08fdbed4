// Package spool keeps an upload in a temporary file, so that it can arrive slowly and be read twice without filling memory.
package spool

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// maxInMemory is the size of the largest content that needs no file.
const maxInMemory = 256 << 10

// Content is what [Read] has kept. It must be closed.
type Content struct {
	*io.SectionReader
	file *os.File
}

// SourceError is a failure of the reader, as opposed to one of the disk.
type SourceError struct{ error }

func (e SourceError) Unwrap() error { return e.error }

type source struct{ io.Reader }

func (s source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF means that the content broke off
		err = SourceError{err}
	}
	return n, err
}

// Read reads r to its end. Large content goes to a file in folder, or in the system's temporary folder if that is empty.
func Read(folder string, r io.Reader) (Content, error) {
	r = source{r}
	start, err := io.ReadAll(io.LimitReader(r, maxInMemory+1))
	if err != nil {
		return Content{}, err
	}
	if len(start) <= maxInMemory {
		return Content{SectionReader: Bytes(start)}, nil
	}
	file, err := os.CreateTemp(folder, ".docket-upload-*")
	if err != nil {
		return Content{}, err
	}
	_ = os.Remove(file.Name()) // so that a crash leaves nothing behind; Windows refuses, and Close tries again
	c := Content{file: file}
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return Content{}, errors.Join(err, c.Close())
	}
	c.SectionReader = io.NewSectionReader(file, 0, size)
	return c, nil
}

// Bytes gives content that is already in memory the same form.
func Bytes(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

// Close frees the file.
func (c Content) Close() error {
	if c.file == nil {
		return nil
	}
	defer os.Remove(c.file.Name())
	return c.file.Close()
}
