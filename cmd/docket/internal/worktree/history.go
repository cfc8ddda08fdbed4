package worktree

import (
	"context"
	"slices"
	"strings"
)

// Commit is a commit's hash. The empty Commit means none.
type Commit string

// Short is the start of the hash, for messages.
func (c Commit) Short() string { return string(c[:min(len(c), 12)]) }

// resolve returns the commit that a name means, or none if the repository has no such commit.
func (g git) resolve(ctx context.Context, name string) (Commit, error) {
	hash, err := g.text(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if isNo(err) {
		return "", nil
	}
	return Commit(hash), err
}

// contains reports whether c is tip, or in its history.
func (g git) contains(ctx context.Context, tip, c Commit) (bool, error) {
	if tip == c {
		return true, nil
	}
	err := g.do(ctx, "merge-base", "--is-ancestor", string(c), string(tip))
	if isNo(err) {
		return false, nil
	}
	return err == nil, err
}

// forkPoint returns the latest commit that a and b share, or none.
func (g git) forkPoint(ctx context.Context, a, b Commit) (Commit, error) {
	hash, err := g.text(ctx, "merge-base", string(a), string(b))
	if isNo(err) {
		return "", nil
	}
	return Commit(hash), err
}

// merge returns a commit that contains both ours and theirs, which is one of them if it can be. It moves no branch. If some files
// conflict it names them, and the commit has them with git's conflict markers.
func (g git) merge(ctx context.Context, ours, theirs Commit, message string) (merged Commit, conflicts []string, err error) {
	if ours == "" || theirs == "" {
		return ours + theirs, nil, nil
	}
	switch shared, err := g.forkPoint(ctx, ours, theirs); {
	case err != nil:
		return "", nil, err
	case shared == theirs:
		return ours, nil, nil
	case shared == ours:
		return theirs, nil, nil
	}
	out, err := g.text(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories", string(ours), string(theirs))
	fields := split(out)
	if err != nil && (!isNo(err) || len(fields) == 0) {
		return "", nil, err
	}
	if conflicts = fields[1:]; err != nil && len(conflicts) == 0 {
		conflicts = []string{"a renamed folder"} // such a conflict belongs to no file
	}
	merged, err = g.commit(ctx, fields[0], message, ours, theirs)
	return merged, conflicts, err
}

// commit makes a commit of a tree, and moves no branch. Empty parents are left out.
func (g git) commit(ctx context.Context, tree, message string, parents ...Commit) (Commit, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range slices.DeleteFunc(parents, func(c Commit) bool { return c == "" }) {
		args = append(args, "-p", string(parent))
	}
	var hash strings.Builder
	err := g.run(ctx, message+"\n", &hash, args...)
	return Commit(strings.TrimSpace(hash.String())), err
}

// move points a ref at a commit. It fails if the ref is no longer at from, or exists although from is empty.
func (g git) move(ctx context.Context, ref string, from, to Commit) error {
	if from == to {
		return nil
	}
	return g.do(ctx, "update-ref", "--no-deref", "-m", "docket work", ref, string(to), string(from))
}

func (g git) set(ctx context.Context, ref string, to Commit) error {
	return g.do(ctx, "update-ref", "--no-deref", ref, string(to))
}
