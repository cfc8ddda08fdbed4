package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Task says whose worktree to open, and what it builds on.
type Task struct {
	Key, Title string
	// ID tells the task from one with the same key on another board.
	ID string
	// Reported holds the commits that its earlier runs reported, newest first.
	Reported []Commit
	// BuildsOn is the work of its ancestors, blockers and subtasks.
	BuildsOn []Work
}

// earlier is the commit that was last reported, or none.
func (t Task) earlier() Commit {
	if len(t.Reported) == 0 {
		return ""
	}
	return t.Reported[0]
}

// Work is the commit of another task.
type Work struct {
	Task   string
	Commit Commit
}

// Obstacle says why one task cannot have its worktree, and what a person can do about it. Other errors would stop any task.
type Obstacle struct{ Advice string }

func (o *Obstacle) Error() string { return o.Advice }

func obstacle(format string, args ...any) error { return &Obstacle{fmt.Sprintf(format, args...)} }

// Tree is a task's worktree, which one run has to itself until it calls [Tree.Close].
type Tree struct {
	// Branch is docket/KEY.
	Branch string
	// Path is the top of the worktree.
	Path string
	// Notes tell of what was found in the worktree or done to it, which people and the next run should know.
	Notes []string

	repo *Repository
	task Task
	// git runs in the repository, outside any worktree.
	git git
	// admin is the folder under .git/worktrees that has the worktree's HEAD and index. It is empty if there is no worktree.
	admin string
	// disposable is set while the worktree has nothing that the branch lacks.
	disposable bool
	// opened is the branch's commit when the run got it.
	opened Commit
}

// These become parts of paths and refs.
var (
	taskKey = regexp.MustCompile(`^[A-Z0-9]+-[0-9]+$`)
	taskID  = regexp.MustCompile(`^[A-Za-z0-9]+$`)
)

func (r *Repository) tree(task Task) *Tree {
	return &Tree{Branch: "docket/" + task.Key, Path: filepath.Join(r.folder, task.Key), repo: r, task: task, git: r.git}
}

// Open makes a task's worktree, and its branch if that is new. First it commits whatever a killed run left. The error is an
// [*Obstacle] if it is particular to this task, and [ErrBusy] if an earlier run has not let go.
func (r *Repository) Open(ctx context.Context, task Task) (*Tree, error) {
	if !taskKey.MatchString(task.Key) || !taskID.MatchString(task.ID) {
		return nil, fmt.Errorf("%q with the id %q cannot name a branch", task.Key, task.ID)
	}
	t := r.tree(task)
	lock, err := awaitLock(ctx, t.lockFile())
	if err != nil {
		return nil, err
	}
	t.hold(lock)
	if err := t.open(ctx); err != nil {
		return nil, errors.Join(err, t.Close(context.WithoutCancel(ctx)))
	}
	t.disposable = false
	return t, nil
}

func (t *Tree) open(ctx context.Context) (err error) {
	if err := t.recover(ctx); err != nil {
		return obstacle("What an earlier run left in %s could not be committed: %v", t.Path, err)
	}
	if err := t.mustNotBeCheckedOutElsewhere(ctx); err != nil {
		return err
	}
	if err := t.prepareBranch(ctx); err != nil {
		return err
	}
	if err := t.checkOut(ctx); err != nil {
		return t.explainDownload(err)
	}
	if t.opened, err = t.git.resolve(ctx, t.ref()); err != nil {
		return err
	}
	// The worker's folder may have no tracked file.
	return os.MkdirAll(t.Dir(), 0o777)
}

// Dir is the folder in the worktree that stands for the one in which the worker was started.
func (t *Tree) Dir() string { return filepath.Join(t.Path, t.repo.prefix) }

func (t *Tree) ref() string { return "refs/heads/" + t.Branch }

func (t *Tree) privateRef(name string) string {
	return "refs/docket/" + t.task.Key + "/" + t.task.ID + "/" + name
}

func (t *Tree) lockFile() string { return filepath.Join(t.repo.git.dir, t.task.Key+".lock") }

func (t *Tree) hold(lock *os.File) { t.git.lock = lock }

// partialMark names a file that exists while the worktree is being made or removed. If the worker is killed then, the files that
// are missing must not be committed as deletions.
func (t *Tree) partialMark() string { return t.Path + ".partial" }

// inside returns a git that runs in the worktree.
func (t *Tree) inside() git {
	g := t.git
	g.dir, g.gitDir, g.workTree = t.Path, t.admin, t.Path
	return g
}

func (t *Tree) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// recover deals with a worktree that an earlier run left, in whatever state.
func (t *Tree) recover(ctx context.Context) error {
	t.admin = t.findAdmin()
	switch {
	case exists(t.partialMark()):
		return t.remove(ctx)
	case t.admin == "" && exists(t.Path):
		aside, err := os.MkdirTemp(t.repo.folder, t.task.Key+".left-")
		if err != nil {
			return err
		}
		t.notef("Git no longer knew the worktree %s, so its files were moved to %s.", t.Path, aside)
		return os.Rename(t.Path, filepath.Join(aside, t.task.Key))
	case t.admin == "":
		return nil
	}
	saved, err := t.save(ctx, t.task.Key+": Keep what an interrupted run left")
	if err != nil {
		return err
	}
	if saved.Flaw != "" {
		t.notef("An earlier run was interrupted. %s", saved.Flaw)
	}
	if !t.disposable {
		return nil
	}
	return t.remove(ctx)
}

// findAdmin looks up the worktree in the repository's records, and not through its .git file.
func (t *Tree) findAdmin() string {
	records := filepath.Join(t.repo.common, "worktrees")
	entries, _ := os.ReadDir(records) // it is made with the first worktree
	for _, entry := range entries {
		admin := filepath.Join(records, entry.Name())
		link, _ := os.ReadFile(filepath.Join(admin, "gitdir")) // without one it is not ours
		path, want := strings.TrimSpace(string(link)), filepath.Join(t.Path, ".git")
		if path == want || filepath.Join(admin, path) == want { // worktree.useRelativePaths gives the second
			return admin
		}
	}
	return ""
}

// mustNotBeCheckedOutElsewhere keeps the worker from moving a branch under somebody's checkout.
func (t *Tree) mustNotBeCheckedOutElsewhere(ctx context.Context) error {
	lock, err := t.repo.lockList(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	list, err := t.git.text(ctx, "worktree", "list", "--porcelain", "-z")
	var path string
	for _, line := range split(list) {
		if rest, ok := strings.CutPrefix(line, "worktree "); ok {
			path = rest
		} else if line == "branch "+t.ref() && path != t.Path {
			return obstacle("The branch %s is checked out in %s. Switch that to another branch.", t.Branch, path)
		}
	}
	return err
}

// checkOut makes the worktree, or brings one that had to stay up to date with the branch.
func (t *Tree) checkOut(ctx context.Context) error {
	if t.admin != "" {
		return t.reset(ctx)
	}
	if err := os.WriteFile(t.partialMark(), nil, 0o600); err != nil {
		return err
	}
	if err := t.register(ctx); err != nil {
		return err
	}
	if err := t.reset(ctx); err != nil {
		return err
	}
	return os.Remove(t.partialMark())
}

func (t *Tree) register(ctx context.Context) error {
	lock, err := t.repo.lockList(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	// It is not cancelled, since a record that is half written would break git for every worktree.
	if err := t.git.do(context.WithoutCancel(ctx), "worktree", "add", "--quiet", "--no-checkout", t.Path, t.Branch); err != nil {
		return err
	}
	if t.admin, t.disposable = t.findAdmin(), true; t.admin == "" {
		return fmt.Errorf("git has no record of the worktree that it made in %s", t.Path)
	}
	return t.shareKeys()
}

// reset makes the worktree's HEAD, index and files those of the branch. Call it only when its work is on the branch.
func (t *Tree) reset(ctx context.Context) error {
	for _, state := range rebaseStates {
		if err := os.RemoveAll(filepath.Join(t.admin, state)); err != nil {
			return err
		}
	}
	if err := t.inside().do(ctx, "symbolic-ref", "HEAD", t.ref()); err != nil {
		return err
	}
	return t.inside().do(ctx, "reset", "--quiet", "--hard")
}

// Close removes the worktree if all of its work is on the branch, and lets the next run have the task. It may be called again.
func (t *Tree) Close(ctx context.Context) error {
	if t.git.lock == nil {
		return nil
	}
	defer t.hold(nil)
	defer t.git.lock.Close()
	if !t.disposable {
		return nil
	}
	return t.remove(ctx)
}

// remove deletes the worktree and git's record of it. It does not use git worktree prune, which would also drop the records of the
// user's own worktrees on a disk that is not mounted.
func (t *Tree) remove(ctx context.Context) error {
	if err := os.WriteFile(t.partialMark(), nil, 0o600); err != nil {
		return err
	}
	if err := removeAll(t.Path); err != nil {
		return err
	}
	lock, err := t.repo.lockList(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := os.RemoveAll(t.admin); err != nil {
		return err
	}
	t.admin, t.disposable = "", false
	return os.Remove(t.partialMark())
}

// removeAll is [os.RemoveAll] that also removes read-only folders, which package caches have.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what stays in its way
		}
		return nil
	})
	return os.RemoveAll(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// named lists a few paths for a message.
func named(paths []string) string {
	const most = 5
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}
