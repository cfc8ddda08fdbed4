// Package patch reads a unified diff for the pages. A diff may be as large as any attachment, so it is read as a stream,
// and only the part that one page shows is kept. Whatever a part leaves out is counted, so that the page can say so.
package patch

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// A page lists at most pageFiles files, and shows at most a pageSize of their lines.
// In a list, a file that is larger than unfoldedSize is folded.
const pageFiles = 100

var (
	pageSize     = size{lines: 1500, bytes: 96 << 10}
	unfoldedSize = size{lines: 500, bytes: 32 << 10}
)

// maxLines is how many lines of a diff are read. The parser keeps a record for each line that is outside a hunk,
// so 25 MiB of empty lines would otherwise take 400 MB.
const maxLines = 1_000_000

var errTooLong = errors.New("the diff has too many lines")

// Part is as much of a diff as one page shows.
type Part struct {
	Files []File
	// LeftOut is a worker's note of the files that it could not fit in the diff, or empty.
	LeftOut string
	// Total counts the whole diff. Only [List] sets it and the fields below.
	Total Total
	// Later is the number of entries after those in Files.
	Later int
	// Incomplete is set if the end of the diff is malformed or past the limit on lines, and so is neither shown nor counted.
	Incomplete bool
}

// Total counts files, and the lines that were added to them and removed from them.
type Total struct{ Files, Added, Removed int }

// HasDiffName reports whether a file's name says that it is a diff.
func HasDiffName(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".diff" || extension == ".patch"
}

// List reads a page of files, starting at an index. Small ones come with their lines, for as long as the page has room.
// If the content is no diff, Total is zero. An error is one of r's own.
func List(r io.Reader, from int) (p Part, err error) {
	room := pageSize
	p.LeftOut, p.Incomplete, err = eachFile(r, func(index int, parsed *diff.FileDiff) bool {
		f := summarize(index, parsed)
		if f.Path != "" {
			p.Total = Total{p.Total.Files + 1, p.Total.Added + f.Added, p.Total.Removed + f.Removed}
		}
		if index < from {
			return true
		}
		if len(p.Files) == pageFiles {
			p.Later++
			return true
		}
		if f.size.fits(unfoldedSize) && f.size.fits(room) {
			f.keepLines(parsed, 0)
			room = size{room.lines - f.size.lines, room.bytes - f.size.bytes}
		}
		p.Files = append(p.Files, f)
		return true
	})
	colour(p.Files)
	return p, err
}

// OneFile reads a page of one file's lines, starting at an index. Files is empty if the diff has no such file.
func OneFile(r io.Reader, file, fromLine int) (p Part, err error) {
	p.LeftOut, _, err = eachFile(r, func(index int, parsed *diff.FileDiff) bool {
		if index == file {
			f := summarize(index, parsed)
			f.keepLines(parsed, fromLine)
			p.Files = []File{f}
		}
		return index < file
	})
	colour(p.Files)
	return p, err
}

// eachFile calls visit until that returns false. Text after the last file comes as a file without a name.
func eachFile(r io.Reader, visit func(index int, parsed *diff.FileDiff) bool) (leftOut string, incomplete bool, _ error) {
	source := &source{Reader: r}
	buffered := bufio.NewReader(source)
	leftOut = cutLeftOut(buffered)
	files := diff.NewMultiFileDiffReaderOptions(buffered, diff.ParseOptions{KeepCR: true})
	for index := 0; ; index++ {
		parsed, trailing, err := files.ReadFileWithTrailingContent()
		switch {
		case source.err != nil:
			return leftOut, true, source.err
		case errors.Is(err, io.EOF):
			if strings.TrimSpace(trailing) != "" {
				visit(index, &diff.FileDiff{Extended: strings.Split(trailing, "\n")})
			}
			return leftOut, false, nil
		case err != nil:
			return leftOut, true, nil
		case !visit(index, parsed):
			return leftOut, false, nil
		}
	}
}

// source stops after maxLines, and keeps its reader's error, which must not pass for a malformed diff.
type source struct {
	io.Reader
	lines int
	err   error
}

func (s *source) Read(p []byte) (int, error) {
	if s.lines > maxLines {
		return 0, errTooLong
	}
	n, err := s.Reader.Read(p)
	s.lines += bytes.Count(p[:n], []byte("\n"))
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}
