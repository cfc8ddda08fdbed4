package worktree

import "context"

// addToBase leaves another task's work out of this one's diff. before and after are the branch without and with that work.
func (t *Tree) addToBase(ctx context.Context, c, before, after Commit) error {
	ref := t.privateRef("base")
	base, err := t.git.resolve(ctx, ref)
	if err != nil {
		return err
	}
	if known, err := t.git.contains(ctx, base, c); known || err != nil {
		return err
	}
	own, err := t.ownWorkIn(ctx, c)
	if err != nil {
		return err
	}
	var merged Commit
	switch {
	case own != "":
		merged, err = t.baseWithout(ctx, own, c)
	case base == before:
		merged = after // so a branch with no work of its own stays equal to its base
	default:
		// A conflict stays in the base with its markers, so that the diff shows how it was resolved.
		merged, _, err = t.git.merge(ctx, base, c, "The base of "+t.Branch)
	}
	if err != nil {
		return err
	}
	return t.git.move(ctx, ref, base, merged)
}

// ownWorkIn returns the task's latest commit that c was built on, as a subtask's is built on its parent's, or none.
func (t *Tree) ownWorkIn(ctx context.Context, c Commit) (Commit, error) {
	for _, reported := range t.task.Reported {
		own, err := t.find(ctx, reported)
		if err != nil {
			return "", err
		}
		if own == "" {
			continue
		}
		if in, err := t.git.contains(ctx, c, own); in || err != nil {
			return own, err
		}
	}
	return "", nil
}

// baseWithout returns the base with what c has changed since the task's own commit, so that the task's edits stay in its diff. If c
// changed the same lines, the two cannot be told apart, and the diff shows both.
func (t *Tree) baseWithout(ctx context.Context, own, c Commit) (Commit, error) {
	base, err := t.diffBase(ctx, own)
	if err != nil {
		return "", err
	}
	// With own as a parent but none of its edits, a merge takes only what came after it.
	files, message := string(base)+"^{tree}", "The base of "+t.Branch
	undone, err := t.git.commit(ctx, files, message, base, own)
	if err != nil {
		return "", err
	}
	merged, conflicts, err := t.git.merge(ctx, undone, c, message)
	if err != nil || len(conflicts) == 0 {
		return merged, err
	}
	return t.git.commit(ctx, files, message, base, c)
}
