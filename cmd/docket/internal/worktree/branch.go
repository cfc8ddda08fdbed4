package worktree

import (
	"context"
	"fmt"
	"io"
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
	if tip == "" && base != "" && t.task.earlier() != "" && elsewhere == "" {
		t.notef("The branch %s had been deleted, so it was started afresh. The earlier work is the commit %s.", t.Branch, t.task.earlier().Short())
	}
	switch {
	case tip == "" || base == "":
		tip, err = t.startBranch(ctx, tip, elsewhere)
	case tip == base && t.task.earlier() == "":
		tip, err = t.restartBranch(ctx, tip)
	}
	if err != nil {
		return err
	}
	if tip, err = t.takeIn(ctx, tip, Work{t.task.Key, elsewhere}); err != nil {
		return err
	}
	for _, w := range t.task.BuildsOn {
		before := tip
		if tip, err = t.takeIn(ctx, before, w); err != nil {
			return err
		}
		if err := t.addToBase(ctx, w.Commit, before, tip); err != nil {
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
	if t.task.earlier() == "" {
		return "", nil
	}
	earlier, err := t.find(ctx, t.task.earlier())
	if err != nil {
		return "", err
	}
	if earlier == "" {
		return "", obstacle("An earlier run made the commit %s, which the worker's repository does not have. Fetch %s from the clone in which that ran.",
			t.task.earlier().Short(), t.Branch)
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

// restartBranch moves a branch that has no work of its own, and its base, to where a new one would start today.
func (t *Tree) restartBranch(ctx context.Context, tip Commit) (Commit, error) {
	start, err := t.startingPoint(ctx)
	if err != nil || start == tip {
		return tip, err
	}
	// One transaction, since a difference between the two would count as the task's work.
	updates := fmt.Sprintf("update %[1]s %[3]s %[4]s\nupdate %[2]s %[3]s %[4]s\n", t.ref(), t.privateRef("base"), start, tip)
	return start, t.git.run(ctx, updates, io.Discard, "update-ref", "--no-deref", "-m", "docket work", "--stdin")
}

// startingPoint is the first commit that the task builds on and the trunk lacks, or else the trunk's latest. A commit that holds the
// task's own work cannot be its base, and is passed over.
func (t *Tree) startingPoint(ctx context.Context) (Commit, error) {
	trunk, err := t.git.resolve(ctx, t.repo.trunk)
	if err != nil {
		return "", err
	}
	if trunk == "" {
		return "", fmt.Errorf("the branch %s, on which the worker was started, is gone", t.repo.Trunk())
	}
	for _, w := range t.task.BuildsOn {
		merged, err := t.git.contains(ctx, trunk, w.Commit)
		if err != nil {
			return "", err
		}
		if merged {
			continue
		}
		if own, err := t.ownWorkIn(ctx, w.Commit); own == "" || err != nil {
			return w.Commit, err
		}
	}
	return trunk, nil
}

// takeIn merges some work into the branch, and returns the new tip. After a conflict the branch is as it was.
func (t *Tree) takeIn(ctx context.Context, tip Commit, w Work) (Commit, error) {
	message := "Merge " + w.Task + " into " + t.Branch
	merged, conflicts, err := t.git.merge(ctx, tip, w.Commit, message)
	if err == nil && merged != tip && merged == w.Commit && w.Task != t.task.Key && t.task.earlier() != "" {
		// As git merge --no-ff does, or the task could report another's commit, and later take that for its own work.
		merged, err = t.git.commit(ctx, string(merged)+"^{tree}", message, tip, merged)
	}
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
	if t.task.earlier() != "" || len(keys) == 0 {
		keys = append(keys, t.task.Key)
	}
	return "that of " + named(keys)
}
