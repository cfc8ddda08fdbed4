package worktree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"docket/board/wire"
)

// Diff returns the task's own edits up to a commit, in git's unified format. Binary files are only named. A file whose changes
// do not fit in limit bytes is left out, which the diff's first line and [Tree.Notes] then say.
func (t *Tree) Diff(ctx context.Context, to Commit, limit int) ([]byte, error) {
	base, err := t.diffBase(ctx, to)
	if err != nil {
		return nil, err
	}
	patch, output := io.Pipe()
	defer patch.Close()
	g := t.git
	go func() {
		output.CloseWithError(g.run(ctx, "", output, "diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv",
			"--ignore-submodules=none", string(base), string(to)))
	}()
	const roomForNote = 4 << 10
	kept, omitted, err := fit(patch, limit-roomForNote)
	if err != nil || len(omitted) == 0 {
		return kept, err
	}
	note := fmt.Sprintf("%s, and leaves out %.500s. To see it all, run: git diff %s %s", wire.LeftOutNote, named(omitted), base.Short(), to.Short())
	t.Notes = append(t.Notes, note)
	return append([]byte(note+"\n\n"), kept...), nil
}

// diffBase is all the work of others that a commit holds: the recorded base, and whatever it has taken from the trunk since.
func (t *Tree) diffBase(ctx context.Context, tip Commit) (Commit, error) {
	base, err := t.git.resolve(ctx, t.privateRef("base"))
	if err != nil {
		return "", err
	}
	trunk, err := t.git.resolve(ctx, t.repo.trunk)
	if err != nil || trunk == "" {
		return base, err
	}
	fork, err := t.git.forkPoint(ctx, tip, trunk)
	if err != nil {
		return "", err
	}
	base, _, err = t.git.merge(ctx, base, fork, "The base of "+t.Branch)
	return base, err
}

const fileHeader = "diff --git "

// fit reads a patch of any size, and keeps each file's part that still fits in limit. It names the other files.
func fit(patch io.Reader, limit int) (kept []byte, omitted []string, _ error) {
	var part []byte
	endPart := func() {
		if len(kept)+len(part) <= limit {
			kept = append(kept, part...)
		} else {
			header, _, _ := bytes.Cut(part, []byte("\n"))
			_, name, _ := strings.Cut(strings.ReplaceAll(string(header), `"`, ""), " b/")
			omitted = append(omitted, name)
		}
		part = part[:0]
	}
	lines := bufio.NewReaderSize(patch, 64<<10)
	for startsLine := true; ; {
		piece, err := lines.ReadSlice('\n')
		if startsLine && bytes.HasPrefix(piece, []byte(fileHeader)) {
			endPart()
		}
		if len(part) <= limit {
			part = append(part, piece...)
		}
		switch startsLine = err == nil; {
		case errors.Is(err, io.EOF):
			endPart()
			return kept, omitted, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, nil, err
		}
	}
}
