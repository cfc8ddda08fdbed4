// Package worktree gives each task a git worktree and a branch, docket/KEY, for docket work --worktree. It runs the git program,
// and knows nothing of the board.
//
// [Repository.Open] makes a task's worktree, on top of the commits that the task builds on. After the run, [Tree.Save] commits what
// was left there, [Tree.Diff] gives the task's own edits, and [Tree.Close] removes the worktree. Merges are made with git merge-tree,
// which needs no working files, so a conflict never leaves anything half done.
//
// All state is in the repository, so any worker can go on from any other:
//
//	refs/heads/docket/KEY      the task's work
//	refs/docket/KEY/ID/base    the work of others that the branch holds; it also marks the branch as this task's
//	refs/docket/KEY/ID/saved   the commit that was last reported, which the ref keeps even if the branch is deleted
//	docket/KEY.lock            held while a run uses the worktree
package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Repository is the git repository in which a worker was started. It is safe for concurrent use, also by several processes.
type Repository struct {
	git git
	// common is the .git folder that all worktrees share.
	common string
	// prefix is the worker's folder, relative to the top of its checkout.
	prefix string
	// trunk is what new tasks start from: the branch that was checked out when the worker started, or else that commit.
	trunk string
	// folder holds the worktrees.
	folder string
}

// Find returns the repository that holds dir. Its worktrees go in a folder of their own under home. An error is a sentence for the operator.
func Find(ctx context.Context, dir, home string) (*Repository, error) {
	here := git{dir: dir}
	if err := here.checkVersion(ctx); err != nil {
		return nil, err
	}
	common, err := here.text(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, fmt.Errorf("--worktree needs a git repository, so start the worker in a clone (%w)", err)
	}
	head, err := here.resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if head == "" {
		return nil, errors.New("--worktree needs a commit to start from, and this repository's branch has none: make one first")
	}
	r := &Repository{common: common}
	if r.prefix, err = here.text(ctx, "rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	if r.trunk, err = here.text(ctx, "rev-parse", "--symbolic-full-name", "HEAD"); err != nil {
		return nil, err
	}
	if r.trunk == "HEAD" {
		r.trunk = string(head)
	}
	r.git = git{dir: filepath.Join(common, "docket"), gitDir: common}
	if r.git.filters, err = here.readFilters(ctx); err != nil {
		return nil, err
	}
	if _, err := here.text(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"); err != nil {
		r.git.anonymous = true
	}
	name := filepath.Base(strings.TrimSuffix(common, string(filepath.Separator)+".git"))
	hash := sha256.Sum256([]byte(common))
	r.folder = filepath.Join(home, fmt.Sprintf("%s-%x", name, hash[:4]))
	if err := errors.Join(os.MkdirAll(r.git.dir, 0o777), os.MkdirAll(r.folder, 0o700)); err != nil {
		return nil, err
	}
	// Git records a worktree by its real path.
	r.folder, err = filepath.EvalSymlinks(r.folder)
	return r, err
}

// Folder is where the repository's worktrees are.
func (r *Repository) Folder() string { return r.folder }

// Trunk names the branch or commit from which new tasks start.
func (r *Repository) Trunk() string { return strings.TrimPrefix(r.trunk, "refs/heads/") }

// Recover commits what is in the worktrees that no run is using, as after a worker was killed, and removes them. It calls
// report for each, with its [Tree.Notes].
func (r *Repository) Recover(ctx context.Context, report func(branch string, notes []string, err error)) {
	entries, _ := os.ReadDir(r.folder) // a run says so if the folder cannot be used
	for _, entry := range entries {
		if !entry.IsDir() || !taskKey.MatchString(entry.Name()) {
			continue
		}
		t := r.tree(Task{Key: entry.Name()})
		lock, err := tryLock(t.lockFile())
		if errors.Is(err, ErrBusy) {
			continue
		}
		if err == nil {
			t.hold(lock)
			err = errors.Join(t.recover(ctx), t.Close(ctx))
		}
		report(t.Branch, t.Notes, err)
	}
}

// lockList locks the repository's list of worktrees. Git fails if it reads that while another git is adding to it.
func (r *Repository) lockList(ctx context.Context) (*os.File, error) {
	return awaitLock(ctx, filepath.Join(r.git.dir, "worktrees.lock"))
}
