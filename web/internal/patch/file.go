package patch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// File is one entry of a diff. Its paths and modes are as the diff has them, and may hold any bytes.
type File struct {
	// Index counts the diff's entries from 0.
	Index int
	// Path is empty for text that belongs to no file.
	Path string
	// OldPath is set for a file that was renamed or copied.
	OldPath string
	Change  Change
	// OldMode and Mode are git's, such as 100755. Mode is set if it changed or the file is new.
	OldMode, Mode  string
	Binary         bool
	Added, Removed int
	// Hides is set if the path or any line, shown or not, has an invisible character or a byte that is not UTF-8.
	Hides bool
	// Lines holds those that the page shows, and Next is the index of the one after them.
	Lines []Line
	Next  int

	size size
}

// Change is what happened to a file as a whole. It is empty if the file was only edited.
type Change string

// The changes.
const (
	Created Change = "New"
	Deleted Change = "Deleted"
	Renamed Change = "Renamed"
	Copied  Change = "Copied"
)

const (
	noFile      = "/dev/null"
	binaryPatch = "GIT binary patch"
)

// size measures lines as a page would show them.
type size struct{ lines, bytes int }

func (s size) fits(limit size) bool { return s.lines <= limit.lines && s.bytes <= limit.bytes }

func (s size) with(l Line) size { return size{s.lines + 1, s.bytes + len(l.Text)} }

// Remaining is the number of lines after those that are shown.
func (f File) Remaining() int { return f.size.lines - f.Next }

func summarize(index int, parsed *diff.FileDiff) File {
	f := File{Index: index}
	f.setPaths(parsed.OrigName, parsed.NewName)
	_, headers := splitHeaders(parsed)
	for _, header := range headers {
		f.readHeader(strings.TrimSuffix(header, "\r"), parsed.OrigName)
	}
	f.Hides = hides(f.Path) || hides(f.OldPath)
	for l := range linesOf(parsed) {
		f.size, f.Hides = f.size.with(l), f.Hides || hides(l.Text)
		switch l.Kind {
		case Added:
			f.Added++
		case Removed:
			f.Removed++
		case Unchanged, Hunk, Remark:
		}
	}
	return f
}

func (f *File) setPaths(before, after string) {
	f.Path = strings.TrimPrefix(after, "b/")
	switch {
	case before == noFile:
		f.Change = Created
	case after == noFile:
		f.Path, f.Change = strings.TrimPrefix(before, "a/"), Deleted
	case after == "": // "Only in" from diff -r
		f.Path = before
	case before == after: // without git's prefixes, b/ is a real folder
		f.Path = after
	}
	f.Path, _ = cut(f.Path)
}

func (f *File) readHeader(header, before string) {
	header, _ = cut(header)
	before, _ = cut(strings.TrimPrefix(before, "a/"))
	lastWord := header[strings.LastIndexByte(header, ' ')+1:]
	switch {
	case strings.HasPrefix(header, "rename from "):
		f.Change, f.OldPath = Renamed, before
	case strings.HasPrefix(header, "copy from "):
		f.Change, f.OldPath = Copied, before
	case strings.HasPrefix(header, "old mode "):
		f.OldMode = lastWord
	case strings.HasPrefix(header, "new mode "), strings.HasPrefix(header, "new file mode "):
		f.Mode = lastWord
	case saysBinary(header):
		f.Binary = true
	}
}

var gitHeader = regexp.MustCompile(`^(diff --git|index|(old|new|new file|deleted file) mode|(dis)?similarity index|(rename|copy) (from|to)|Binary files) `)

func saysBinary(header string) bool {
	return strings.HasPrefix(header, "Binary files ") || strings.HasPrefix(header, binaryPatch)
}

// splitHeaders separates git's headers from any other text before a file's lines, such as a commit's message.
// If the parser could not make a file of them, they are all text.
func splitHeaders(parsed *diff.FileDiff) (text, headers []string) {
	start := slices.IndexFunc(parsed.Extended, func(line string) bool { return strings.HasPrefix(line, "diff --git ") })
	// The parser gives a binary file's headers to the next file, if that has none of its own.
	misplaced := len(parsed.Hunks) > 0 && slices.ContainsFunc(parsed.Extended, saysBinary)
	if start < 0 || parsed.OrigName == "" || misplaced {
		return parsed.Extended, nil
	}
	text = slices.Clone(parsed.Extended[:start])
	for _, line := range parsed.Extended[start:] {
		switch {
		case strings.HasPrefix(line, binaryPatch):
			return text, append(headers, binaryPatch) // the rest is the encoded content
		case gitHeader.MatchString(line):
			headers = append(headers, line)
		case line != "":
			text = append(text, line)
		}
	}
	return text, headers
}

// keepLines keeps a page of lines, starting at an index.
func (f *File) keepLines(parsed *diff.FileDiff, from int) {
	f.Next = min(from, f.size.lines)
	var kept size
	for l := range linesOf(parsed) {
		if l.Index < from {
			continue
		}
		if kept = kept.with(l); !kept.fits(pageSize) {
			return
		}
		l.Text = strings.Clone(l.Text) // or it would keep its whole hunk in memory
		f.Lines, f.Next = append(f.Lines, l), l.Index+1
	}
}
