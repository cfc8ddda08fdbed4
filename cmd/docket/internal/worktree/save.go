package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Saved is the state of a branch after a run.
type Saved struct {
	Commit Commit
	// Flaw says why the commit cannot count as finished work, such as a merge that is half done. Usually it is empty.
	Flaw string
	// Moved is set if the run changed the branch.
	Moved bool
	// Blank is set if the task has no work so far: no run has reported any, and the branch has only that of others.
	Blank bool
}

// rebaseStates are the folders in which git keeps a rebase, or a series of cherry-picks, that is under way.
var rebaseStates = []string{"rebase-merge", "rebase-apply", "sequencer"}

// Save commits on the task's branch whatever the run left in the worktree. Call it once the run's processes have ended. After an
// error the worktree stays, and the next run tries again.
func (t *Tree) Save(ctx context.Context) (Saved, error) {
	saved, err := t.save(ctx, t.task.Key+": "+t.task.Title)
	if err != nil {
		return saved, err
	}
	saved.Moved = saved.Commit != t.opened
	if t.task.earlier() == "" {
		err := t.git.do(ctx, "diff-tree", "--quiet", "--ignore-submodules=none", t.privateRef("base"), string(saved.Commit), "--")
		saved.Blank = err == nil // if git cannot tell, the commit is reported
	}
	return saved, t.git.set(ctx, t.privateRef("saved"), saved.Commit)
}

func (t *Tree) save(ctx context.Context, message string) (s Saved, err error) {
	if err := t.removeStaleLocks(); err != nil {
		return s, err
	}
	work, err := t.snapshot(ctx, message)
	if err != nil {
		return s, err
	}
	tip, err := t.git.resolve(ctx, t.ref())
	if err != nil {
		return s, err
	}
	// Unless the run switched to another branch, this only moves the branch forward.
	merged, conflicts, err := t.git.merge(ctx, tip, work.commit, t.task.Key+": Merge what the run did on another branch")
	if err != nil {
		return s, err
	}
	if merged == "" {
		return s, fmt.Errorf("both the worktree and the branch %s were deleted", t.Branch)
	}
	if merged != tip {
		if err := t.mustNotBeCheckedOutElsewhere(ctx); err != nil {
			return s, err
		}
	}
	if err := t.git.move(ctx, t.ref(), tip, merged); err != nil {
		return s, err
	}
	s = Saved{Commit: merged, Flaw: work.flaw}
	if s.Flaw == "" && len(conflicts) > 0 {
		s.Flaw = fmt.Sprintf("The run left %s, and what it did elsewhere conflicts with that branch. Both are committed, with conflict markers in %s.",
			t.Branch, named(conflicts))
	}
	if t.disposable = len(work.nested) == 0; t.disposable {
		return s, nil
	}
	note := fmt.Sprintf("The worktree %s is kept, since a commit cannot hold the files of the repositories in it: %s.", t.Path, named(work.nested))
	if !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
	return s, t.reset(ctx)
}

// removeStaleLocks removes the locks that git leaves when it is killed. No git of the run's is left, and these are only this task's.
func (t *Tree) removeStaleLocks() error {
	return errors.Join(
		os.RemoveAll(filepath.Join(t.admin, "index.lock")),
		os.RemoveAll(filepath.Join(t.admin, "HEAD.lock")),
		os.RemoveAll(filepath.Join(t.repo.common, t.ref()+".lock")),
	)
}

// snapshot is the state of a worktree, as a commit that may not be on any branch yet.
type snapshot struct {
	commit Commit
	flaw   string
	// nested lists the submodules and other repositories in the worktree, whose files the commit does not have.
	nested []string
}

// snapshot commits the worktree's files on top of its HEAD, wherever the run has put that.
func (t *Tree) snapshot(ctx context.Context, message string) (s snapshot, err error) {
	if !exists(t.Path) {
		s.flaw = fmt.Sprintf("The worktree was deleted, so %s has only what had been committed.", t.Branch)
		if exists(t.admin) {
			records := t.git
			records.gitDir = t.admin
			s.commit, err = records.resolve(ctx, "HEAD")
		}
		return s, err
	}
	g := t.inside()
	files, err := t.listFiles(ctx)
	if err != nil {
		return s, err
	}
	if err := t.stage(ctx, files); err != nil {
		return s, err
	}
	s.nested = files.nested
	if s.flaw, err = t.unfinishedMerge(ctx, files.unmerged); err != nil {
		return s, err
	}
	head, err := g.resolve(ctx, "HEAD")
	if err != nil {
		return s, err
	}
	merging, err := g.resolve(ctx, "MERGE_HEAD")
	if err != nil {
		return s, err
	}
	if err := t.convert(ctx, head, merging); err != nil {
		return s, err
	}
	tree, err := g.text(ctx, "write-tree")
	if err != nil {
		return s, err
	}
	if head != "" && merging == "" {
		if before, err := g.text(ctx, "rev-parse", string(head)+"^{tree}"); err != nil || before == tree {
			s.commit = head
			return s, err
		}
	}
	s.commit, err = g.commit(ctx, tree, message, head, merging)
	return s, err
}

// specialFiles are the paths that git add alone would not deal with.
type specialFiles struct {
	unmerged, nested []string
	// hidden are marked assume-unchanged or skip-worktree, so git does not look for edits in them.
	hidden []string
}

func (t *Tree) listFiles(ctx context.Context) (f specialFiles, err error) {
	const submoduleMode = "160000"
	tracked, err := t.inside().text(ctx, "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return f, err
	}
	for _, entry := range split(tracked) {
		about, path, _ := strings.Cut(entry, "\t")
		tag, mode := about[:1], strings.Fields(about)[1]
		switch {
		case mode == submoduleMode:
			if inside, _ := os.ReadDir(filepath.Join(t.Path, path)); len(inside) > 0 { // otherwise it was never checked out
				f.nested = append(f.nested, path)
			}
		case tag == "M":
			f.unmerged = append(f.unmerged, path)
		case tag != "H" && exists(filepath.Join(t.Path, path)):
			f.hidden = append(f.hidden, path)
		}
	}
	f.unmerged = slices.Compact(f.unmerged)
	untracked, err := t.inside().text(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for _, entry := range split(untracked) {
		if path, isRepository := strings.CutSuffix(entry, "/"); isRepository {
			f.nested = append(f.nested, path)
		}
	}
	return f, err
}

// stage adds every edit to the index. Nested repositories are left out, since git would run in them with their own settings.
func (t *Tree) stage(ctx context.Context, f specialFiles) error {
	if len(f.hidden) > 0 {
		for _, unhide := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
			if err := t.inside().run(ctx, strings.Join(f.hidden, "\x00"), io.Discard, "update-index", unhide, "-z", "--stdin"); err != nil {
				return err
			}
		}
	}
	args := []string{"add", "--all", "--sparse", "--", "."}
	for _, path := range f.nested {
		args = append(args, ":(exclude,literal)"+path)
	}
	return t.inside().do(ctx, args...)
}

// unfinishedMerge describes a merge or a rebase that the run left half done, or returns "". A conflict counts as resolved once its
// markers are gone, since the run was told that it need not commit.
func (t *Tree) unfinishedMerge(ctx context.Context, unmerged []string) (string, error) {
	if len(unmerged) > 0 {
		out, err := t.inside().text(ctx, slices.Concat([]string{"--literal-pathspecs", "grep", "--cached", "--no-color", "-z", "-l", "-e", "^<<<<<<<", "--"}, unmerged)...)
		if err != nil && !isNo(err) {
			return "", err
		}
		if marked := split(out); len(marked) > 0 {
			return fmt.Sprintf("A merge was left half done. It is committed on %s, with conflict markers in %s.", t.Branch, named(marked)), nil
		}
	}
	if slices.ContainsFunc(rebaseStates, func(state string) bool { return exists(filepath.Join(t.admin, state)) }) {
		return fmt.Sprintf("A rebase was left half done. What it had done is merged into %s.", t.Branch), nil
	}
	return "", nil
}
