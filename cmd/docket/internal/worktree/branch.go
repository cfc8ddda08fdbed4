package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// prepareBranch makes sure that the task's branch exists, is its own, and has all the work that the task builds on.
func (t *Tree) prepareBranch(ctx context.Context) error {
	t.task.BuildsOn = slices.Clone(t.task.BuildsOn)
	for i, w := range t.task.BuildsOn {
		found, err := t.find(ctx, w.Commit)
		if err != nil {
			return err
		}
		if t.task.BuildsOn[i].Commit = found; found == "" {
			return obstacle("It builds on the commit %s of %s, which the worker's repository does not have. Fetch docket/%s from the clone in which that ran.",
				w.Commit.Short(), w.Task, w.Task)
		}
	}
	tip, err := t.git.resolve(ctx, t.ref())
	if err != nil {
		return err
	}
	base, err := t.git.resolve(ctx, t.privateRef("base"))
	if err != nil {
		return err
	}
	elsewhere, err := t.workFromElsewhere(ctx)
	if err != nil {
		return err
	}
	if tip != "" && base == "" {
		if err := t.mustBeOwnBranch(ctx, tip, elsewhere); err != nil {
			return err
		}
	}
	if tip == "" && base != "" && t.task.Earlier != "" && elsewhere == "" {
		t.notef("The branch %s had been deleted, so it was started afresh. The earlier work is the commit %s.", t.Branch, t.task.Earlier.Short())
	}
	if tip == "" || base == "" {
		if tip, err = t.startBranch(ctx, tip, elsewhere); err != nil {
			return err
		}
	}
	if tip, err = t.takeIn(ctx, tip, Work{t.task.Key, elsewhere}); err != nil {
		return err
	}
	for _, w := range t.task.BuildsOn {
		if tip, err = t.takeIn(ctx, tip, w); err != nil {
			return err
		}
		if err := t.addToBase(ctx, w.Commit); err != nil {
			return err
		}
	}
	return nil
}

// find returns the full hash of a commit that a run reported, or none. A branch whose name looks like that hash does not count.
func (t *Tree) find(ctx context.Context, c Commit) (Commit, error) {
	found, err := t.git.resolve(ctx, string(c))
	if !strings.HasPrefix(string(found), string(c)) {
		return "", err
	}
	return found, err
}

// workFromElsewhere returns the task's earlier commit if a run in another clone made it. One that was made here is left out, since
// a person may have rebased or deleted the branch on purpose.
func (t *Tree) workFromElsewhere(ctx context.Context) (Commit, error) {
	if t.task.Earlier == "" {
		return "", nil
	}
	earlier, err := t.find(ctx, t.task.Earlier)
	if err != nil {
		return "", err
	}
	if earlier == "" {
		return "", obstacle("An earlier run made the commit %s, which the worker's repository does not have. Fetch %s from the clone in which that ran.",
			t.task.Earlier.Short(), t.Branch)
	}
	saved, err := t.git.resolve(ctx, t.privateRef("saved"))
	if err != nil || saved == "" {
		return earlier, err
	}
	if known, err := t.git.contains(ctx, saved, earlier); known || err != nil {
		return "", err
	}
	return earlier, nil
}

// mustBeOwnBranch checks a branch that no worker made here. It is the task's only if it was fetched with the task's earlier work.
func (t *Tree) mustBeOwnBranch(ctx context.Context, tip, earlier Commit) error {
	if earlier != "" {
		if own, err := t.git.contains(ctx, tip, earlier); own || err != nil {
			return err
		}
	}
	return obstacle("The branch %s already exists, and was not made for this task. Rename it, as with: git branch -m %s old-%s", t.Branch, t.Branch, t.task.Key)
}

// startBranch records the task's base, and makes its branch unless that is at tip already. earlier is its work from another clone.
func (t *Tree) startBranch(ctx context.Context, tip, earlier Commit) (Commit, error) {
	start, err := t.startingPoint(ctx)
	if err != nil {
		return "", err
	}
	base := start
	if earlier != "" {
		if base, err = t.git.forkPoint(ctx, start, earlier); err != nil {
			return "", err
		}
		if base == "" {
			return "", obstacle("An earlier run made the commit %s, which shares no history with %s.", earlier.Short(), t.repo.Trunk())
		}
		start = earlier
	}
	// The base comes first, or a worker that is killed in between would leave a branch that looks like somebody else's.
	if err := t.git.set(ctx, t.privateRef("base"), base); err != nil || tip != "" {
		return tip, err
	}
	if err := t.git.move(ctx, t.ref(), "", start); err != nil {
		return "", fmt.Errorf("could not make the branch %s: %w", t.Branch, err)
	}
	return start, nil
}

// startingPoint is the first commit that the task builds on and the trunk lacks, or else the trunk's latest.
func (t *Tree) startingPoint(ctx context.Context) (Commit, error) {
	trunk, err := t.git.resolve(ctx, t.repo.trunk)
	if err != nil {
		return "", err
	}
	if trunk == "" {
		return "", fmt.Errorf("the branch %s, on which the worker was started, is gone", t.repo.Trunk())
	}
	for _, w := range t.task.BuildsOn {
		if merged, err := t.git.contains(ctx, trunk, w.Commit); !merged || err != nil {
			return w.Commit, err
		}
	}
	return trunk, nil
}

// takeIn merges some work into the branch, and returns the new tip. After a conflict the branch is as it was.
func (t *Tree) takeIn(ctx context.Context, tip Commit, w Work) (Commit, error) {
	merged, conflicts, err := t.git.merge(ctx, tip, w.Commit, "Merge "+w.Task+" into "+t.Branch)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", obstacle("The work of %s conflicts with %s, in %s. Run git switch %s and git merge %s, resolve that, and switch back.",
			w.Task, t.describeBranch(ctx, tip), named(conflicts), t.Branch, w.Commit.Short())
	}
	return merged, t.git.move(ctx, t.ref(), tip, merged)
}

// describeBranch says whose work the branch has so far, for the report of a conflict.
func (t *Tree) describeBranch(ctx context.Context, tip Commit) string {
	var keys []string
	for _, w := range t.task.BuildsOn {
		if in, _ := t.git.contains(ctx, tip, w.Commit); in { // an error only shortens the list
			keys = append(keys, w.Task)
		}
	}
	if t.task.Earlier != "" || len(keys) == 0 {
		keys = append(keys, t.task.Key)
	}
	return "that of " + named(keys)
}

// addToBase leaves another task's work out of this one's diff. A conflict stays in the base with its markers, so that the diff shows
// how it was resolved.
func (t *Tree) addToBase(ctx context.Context, c Commit) error {
	ref := t.privateRef("base")
	base, err := t.git.resolve(ctx, ref)
	if err != nil {
		return err
	}
	merged, _, err := t.git.merge(ctx, base, c, "The base of "+t.Branch)
	if err != nil {
		return err
	}
	return t.git.move(ctx, ref, base, merged)
}
