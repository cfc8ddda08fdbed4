// Package spool holds data that is too large for memory, such as an export on its way to a browser, in a private temporary file.
// The file loses its name as soon as it is made, so nothing is left of it after a crash. Only Windows keeps the name until Close.
package spool

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// inMemory is how many bytes are gathered before they go to the file. Less than that never needs one.
const inMemory = 256 << 10

// File is written from start to end, and can be read at any time. The zero File is empty and ready. It is for one goroutine,
// except that Close may interrupt reading.
type File struct {
	disk   *os.File
	onDisk int64
	// named is set if the file must still be removed.
	named bool
	// tail follows what is on disk.
	tail []byte
	err  error
}

// Write appends p. After an error, every later write fails too.
func (f *File) Write(p []byte) (int, error) {
	if f.err == nil && len(f.tail)+len(p) <= inMemory {
		f.tail = append(f.tail, p...)
		return len(p), nil
	}
	for _, part := range [][]byte{f.tail, p} {
		if f.err != nil {
			break
		}
		if err := f.store(part); err != nil {
			// The cause is not wrapped, or it would pass for a fault of the file that the user named.
			f.err = errors.New("cannot write a temporary file (" + err.Error() + "): make room, or set TMPDIR to another folder")
		}
	}
	if f.err != nil {
		return 0, f.err
	}
	f.tail = f.tail[:0]
	return len(p), nil
}

func (f *File) store(p []byte) error {
	if f.disk == nil {
		disk, err := os.CreateTemp("", "docket-")
		if err != nil {
			return err
		}
		f.disk, f.named = disk, os.Remove(disk.Name()) != nil
	}
	n, err := f.disk.Write(p)
	f.onDisk += int64(n)
	return err
}

// Err is the error of the write that failed, if one did.
func (f *File) Err() error { return f.err }

// Size is how many bytes have been written.
func (f *File) Size() int64 { return f.onDisk + int64(len(f.tail)) }

// From returns a reader of what has been written since the size was start.
func (f *File) From(start int64) *io.SectionReader {
	return io.NewSectionReader(f, start, f.Size()-start)
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < f.onDisk {
		n, err = f.disk.ReadAt(p[:min(int64(len(p)), f.onDisk-offset)], offset)
		if err != nil || n == len(p) {
			return n, err
		}
	}
	more, err := bytes.NewReader(f.tail).ReadAt(p[n:], offset+int64(n)-f.onDisk)
	return n + more, err
}

// Close frees the file. A nil File needs no closing.
func (f *File) Close() error {
	if f == nil || f.disk == nil {
		return nil
	}
	err := f.disk.Close()
	if f.named {
		return errors.Join(err, os.Remove(f.disk.Name()))
	}
	return err
}
