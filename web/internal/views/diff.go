package views

import (
	"fmt"

	"docket/board"
	"docket/web/internal/patch"
)

// Diff is the part of an attached diff that one page shows.
type Diff struct {
	File board.Attachment
	patch.Part
	// Text is the content of a small text file that turned out to be no diff.
	Text string
}

// IsDiff reports whether a file is offered as a diff. Its content is not read until it is opened.
func IsDiff(f board.Attachment) bool { return patch.HasDiffName(f.Name) && !f.Removed }

// DiffPath is the address of the page that shows a file as a diff.
func DiffPath(f board.Attachment) string { return attachmentPath(f) + "/diff" }

func (d Diff) laterFilesPath() string {
	return fmt.Sprintf("%s?from=%d", DiffPath(d.File), d.Files[len(d.Files)-1].Index+1)
}

func (d Diff) laterLinesPath(f patch.File) string {
	return fmt.Sprintf("%s?file=%d&line=%d", DiffPath(d.File), f.Index, f.Next)
}

var lineSigns = map[patch.Kind]string{patch.Added: "+", patch.Removed: "-"}

func lineNumber(n int) string { return If(n > 0, fmt.Sprint(n), "") }

// modeWords is empty for an ordinary file whose mode has not changed.
func modeWords(f patch.File) string {
	switch {
	case f.OldMode != "":
		return "Mode " + f.OldMode + " → " + f.Mode
	case f.Mode == "100755":
		return "Executable"
	case f.Mode == "120000":
		return "Symbolic link"
	case f.Mode == "160000":
		return "Submodule"
	}
	return ""
}
