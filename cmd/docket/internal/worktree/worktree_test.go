//go:build unix

package worktree_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/cmd/docket/internal/worktree"
)

func TestMain(m *testing.M) {
	// So that git has no identity and no settings but the tests'.
	must(0, errors.Join(os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull), os.Setenv("GIT_CONFIG_NOSYSTEM", "1")))
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// clone is a repository with a.txt and b.txt on the branch main.
type clone struct {
	*worktree.Repository
	t         *testing.T
	dir, home string
}

func newClone(t *testing.T) *clone {
	t.Parallel()
	return cloneBy(t, `git init -qb main; echo a > a.txt; echo b > b.txt; git add .; git commit -qm First`)
}

func cloneBy(t *testing.T, script string) *clone {
	c := &clone{t: t, dir: t.TempDir(), home: t.TempDir()}
	c.sh(script)
	c.Repository = must(worktree.Find(t.Context(), c.dir, c.home))
	return c
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=T", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=T", "GIT_COMMITTER_EMAIL=t@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c *clone) sh(script string) string {
	c.t.Helper()
	return sh(c.t, c.dir, script)
}

func (c *clone) prints(script, want string) {
	c.t.Helper()
	if got := c.sh(script); got != want {
		c.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}

func task(number int, buildsOn ...result) worktree.Task {
	t := worktree.Task{Key: fmt.Sprint("WEB-", number), ID: fmt.Sprint("id", number), Title: "A task"}
	for _, r := range buildsOn {
		t.BuildsOn = append(t.BuildsOn, worktree.Work{Task: r.task.Key, Commit: r.Commit})
	}
	return t
}

type result struct {
	worktree.Saved
	task              worktree.Task
	path, diff, notes string
}

// again is the task as the board gives it for its next run.
func (r result) again(buildsOn ...result) worktree.Task {
	r.task.Reported = append([]worktree.Commit{r.Commit}, r.task.Reported...)
	r.task.BuildsOn = append(r.task.BuildsOn, task(0, buildsOn...).BuildsOn...)
	return r.task
}

func (c *clone) open(task worktree.Task) *worktree.Tree {
	c.t.Helper()
	tree, err := c.Open(c.t.Context(), task)
	if err != nil {
		c.t.Fatal(err)
	}
	return tree
}

func (c *clone) run(task worktree.Task, script string) result {
	c.t.Helper()
	tree := c.open(task)
	sh(c.t, tree.Dir(), script)
	saved := must(tree.Save(c.t.Context()))
	diff := must(tree.Diff(c.t.Context(), saved.Commit, 1<<20))
	must(0, tree.Close(c.t.Context()))
	return result{saved, task, tree.Path, string(diff), strings.Join(tree.Notes, "\n")}
}

// abandon leaves a worktree as a killed worker does.
func (c *clone) abandon(task worktree.Task, script string) string {
	c.t.Helper()
	tree := c.open(task)
	sh(c.t, tree.Dir(), script)
	must(0, tree.Close(c.t.Context()))
	return tree.Path
}

func (c *clone) refuses(task worktree.Task, parts ...string) {
	c.t.Helper()
	_, err := c.Open(c.t.Context(), task)
	if _, ok := errors.AsType[*worktree.Obstacle](err); !ok {
		c.t.Fatalf("got %v, want an obstacle", err)
	}
	wantIn(c.t, err.Error(), parts...)
}

var diffHeader = regexp.MustCompile(`(?m)^diff --git \S+ b/(.*)$`)

// changes checks that the run was sound, and which files its diff has.
func (r result) changes(t *testing.T, want string) result {
	t.Helper()
	var files []string
	for _, m := range diffHeader.FindAllStringSubmatch(r.diff, -1) {
		files = append(files, m[1])
	}
	if got := strings.Join(files, " "); got != want || r.Flaw != "" {
		t.Errorf("the diff has %q and the flaw is %q; want %q\n%.2000s", got, r.Flaw, want, r.diff)
	}
	return r
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in %.2000s", part, text)
		}
	}
}

func TestARunIsCommittedWithoutAnIdentityAndTheCheckoutStaysAsItWas(t *testing.T) {
	c := newClone(t)
	const state = `git status --porcelain --ignored --branch; git diff HEAD; git worktree list; git stash list`
	before := c.sh(`echo mine >> a.txt; git add a.txt; echo new > mine.txt;` + state)
	r := c.run(task(1), `test "$(cat a.txt)" = a; test ! -e mine.txt; rm b.txt; echo c > c.txt; echo junk > .gitignore; echo x > junk`).changes(t, ".gitignore b.txt c.txt")
	c.prints(state, before)
	c.prints(`git log -1 --format='%H %an %s' docket/WEB-1`, string(r.Commit)+" Docket WEB-1: A task")
	c.prints(`ls -A `+c.Folder(), "")
	if second := c.run(r.again(), `test -e c.txt`).changes(t, ".gitignore b.txt c.txt"); second.Commit != r.Commit {
		t.Error("a run that changed nothing made a commit")
	}
}

func TestTheUsersIdentityIsUsedAndASubfolderStaysTheSubfolder(t *testing.T) {
	c := newClone(t)
	c.sh(`git config user.name Ana; git config user.email ana@example.com; mkdir -p site/new`)
	c.Repository = must(worktree.Find(t.Context(), filepath.Join(c.dir, "site", "new"), c.home))
	c.run(task(1), `echo x > here.txt; echo y > ../../a.txt`).changes(t, "a.txt site/new/here.txt")
	c.prints(`git log -1 --format=%an docket/WEB-1`, "Ana")
}

func TestAFolderThatIsNoRepositoryOrHasNoCommitIsRefused(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	_, err := worktree.Find(t.Context(), dir, t.TempDir())
	wantIn(t, fmt.Sprint(err), "needs a git repository")
	sh(t, dir, `git init -q`)
	_, err = worktree.Find(t.Context(), dir, t.TempDir())
	wantIn(t, fmt.Sprint(err), "needs a commit")
}

func TestAStepHasItsBlockersWorkAndOnlyItsOwnInItsDiff(t *testing.T) {
	c := newClone(t)
	one, two := c.run(task(1), `echo 1 > a.txt`), c.run(task(2), `echo 2 > b.txt`)
	step := c.run(task(3, one, two), `cat a.txt b.txt > c.txt`).changes(t, "c.txt")
	c.prints(`git show docket/WEB-3:c.txt`, "1\n2")
	// A blocker is reworked, and a subtask completed, between two runs.
	c.run(step.again(c.run(one.again(), `echo 11 > a.txt`), c.run(task(4), `echo 4 > d.txt`)), `cat a.txt d.txt >> c.txt`).changes(t, "c.txt")
	c.prints(`git show docket/WEB-3:c.txt`, "1\n2\n11\n4")
	// Once the blocker is merged, a step starts from the trunk.
	c.sh(`git merge -q docket/WEB-2; echo later > later.txt; git add .; git commit -qm Later`)
	c.run(task(5, two), `cp later.txt e.txt`).changes(t, "e.txt")
}

func TestWorkThatARunTakesFromTheTrunkIsNotInItsDiff(t *testing.T) {
	for _, how := range []string{"merge --no-edit", "rebase"} {
		t.Run(how, func(t *testing.T) {
			c := newClone(t)
			first := c.run(task(1), `echo 1 > a.txt`)
			c.sh(`echo later > b.txt; git commit -qam Later`)
			second := c.run(first.again(), `git `+how+` -q main; grep later b.txt`).changes(t, "a.txt")
			c.run(second.again(), `true`).changes(t, "a.txt")
		})
	}
}

func TestAConflictBetweenBlockersIsReportedAndItsAdviceWorks(t *testing.T) {
	c := newClone(t)
	one, two := c.run(task(1), `echo 1 > a.txt`), c.run(task(2), `echo 2 > a.txt`)
	for range 2 {
		c.refuses(task(3, one, two), "WEB-2 conflicts with that of WEB-1, in a.txt", "git switch docket/WEB-3 and git merge "+two.Commit.Short())
	}
	c.sh(`git switch -q docket/WEB-3; git merge ` + two.Commit.Short() + ` || echo 12 > a.txt; git commit -qam Both; git switch -q main`)
	r := c.run(task(3, one, two), `cp a.txt c.txt`).changes(t, "a.txt c.txt")
	wantIn(t, r.diff, "-<<<<<<<", "+12")
}

func TestACommitThatIsNotHereStopsTheTaskUntilItIsFetched(t *testing.T) {
	c := newClone(t)
	other := cloneBy(t, `git clone -q `+c.dir+` .`)
	one := other.run(task(1), `echo 1 > a.txt`)
	c.refuses(task(2, one), one.Commit.Short()+" of WEB-1", "Fetch docket/WEB-1")
	c.refuses(one.again(), "An earlier run made the commit "+one.Commit.Short())
	c.prints(`git branch --list 'docket/*'`, "")
	c.sh(`git fetch -q ` + other.dir + ` docket/WEB-1:docket/WEB-1`)
	c.run(task(2, one), `grep 1 a.txt; echo 2 > b.txt`).changes(t, "b.txt")
	one = c.run(one.again(), `echo c > c.txt`).changes(t, "a.txt c.txt")
	other.sh(`git fetch -q ` + c.dir + ` docket/WEB-1`)
	other.run(one.again(), `true`).changes(t, "a.txt c.txt")
}

func TestABlockersCommitOutlivesItsBranchAndADeletedBranchStartsAfresh(t *testing.T) {
	c := newClone(t)
	one := c.run(task(1), `echo 1 > a.txt`)
	c.sh(`git branch -D docket/WEB-1; git reflog expire --expire=now --all; git gc -q --prune=now`)
	c.run(task(2, one), `grep 1 a.txt`).changes(t, "")
	wantIn(t, c.run(one.again(), `echo 1 > b.txt`).changes(t, "b.txt").notes, "started afresh", one.Commit.Short())
}

func TestSomebodyElsesBranchIsNeverMoved(t *testing.T) {
	c := newClone(t)
	before := c.sh(`git branch docket/WEB-1; git rev-parse docket/WEB-1`)
	c.refuses(task(1), "docket/WEB-1 already exists")
	c.prints(`git rev-parse docket/WEB-1`, before)

	two := c.run(task(2), `echo 2 > a.txt`)
	c.refuses(worktree.Task{Key: "WEB-2", ID: "ofAnotherBoard"}, "docket/WEB-2 already exists")
	c.sh(`git switch -q docket/WEB-2`)
	c.refuses(two.again(), "docket/WEB-2 is checked out in")

	// The run lets go of the branch, and the user takes it.
	c.sh(`git switch -q main`)
	tree := c.open(two.again())
	sh(t, tree.Path, `git switch -q --detach; echo more > b.txt`)
	c.sh(`git switch -q docket/WEB-2`)
	_, err := tree.Save(t.Context())
	wantIn(t, fmt.Sprint(err), "is checked out in")
	must(0, tree.Close(t.Context()))
	c.prints(`git status --porcelain; git switch -q main`, "")
	c.run(two.again(), `true`).changes(t, "a.txt b.txt")
}

func TestWhateverARunDoesToGitItsEditsReachTheBranch(t *testing.T) {
	for name, script := range map[string]string{
		"commits some":            `echo 1 > a.txt; git commit -qam Mine; echo 2 > b.txt`,
		"switches branch":         `git switch -qc mine; echo 1 > a.txt; git commit -qam Mine; echo 2 > b.txt`,
		"goes back in history":    `echo 1 > a.txt; git commit -qam Mine; git switch -q --detach main; echo 2 > b.txt`,
		"deletes the branch":      `git switch -q --detach; git branch -D docket/WEB-1; echo 1 > a.txt; echo 2 > b.txt`,
		"leaves locks":            `echo 1 > a.txt; echo 2 > b.txt; for f in index HEAD refs/heads/docket/WEB-1; do touch "$(git rev-parse --git-path $f).lock"; done`,
		"redirects its .git file": `echo 1 > a.txt; echo 2 > b.txt; echo "gitdir: $(git rev-parse --git-common-dir)" > .git`,
		"hides edits":             `git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt; echo 1 > a.txt; echo 2 > b.txt`,
		"locks a folder":          `echo 1 > a.txt; echo 2 > b.txt; mkdir -p cache/x; echo '*' > cache/.gitignore; chmod 500 cache`,
		"resolves a merge": `git switch -qc mine; echo x > a.txt; echo 2 > b.txt; git commit -qam X; git switch -q docket/WEB-1
			echo y > a.txt; git commit -qam Y; git merge mine || echo 1 > a.txt`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t)
			c.run(task(1), script).changes(t, "a.txt b.txt")
			c.prints(`git show docket/WEB-1:a.txt docket/WEB-1:b.txt; git status --porcelain; ls -A `+c.Folder(), "1\n2")
		})
	}
}

func TestWorkThatIsHalfDoneIsCommittedAndFlagged(t *testing.T) {
	const diverge = `git switch -qc mine; echo x > a.txt; git commit -qam X; git switch -q docket/WEB-1; echo y > a.txt; git commit -qam Y;`
	for script, flaw := range map[string]string{
		`git merge mine || true`:                "A merge was left half done. It is committed on docket/WEB-1, with conflict markers in a.txt.",
		`git rebase mine || echo x y > a.txt`:   "A rebase was left half done",
		`git switch -q mine; echo x y >> a.txt`: "The run left docket/WEB-1",
	} {
		t.Run(flaw[:8], func(t *testing.T) {
			c := newClone(t)
			r := c.run(task(1), diverge+script+`; echo 2 > b.txt`)
			wantIn(t, r.Flaw, flaw)
			wantIn(t, c.sh(`git show docket/WEB-1:a.txt docket/WEB-1:b.txt`), "x", "y", "2")
			c.run(r.again(), `test -z "$(git status --porcelain)"; echo 1 > a.txt`).changes(t, "a.txt b.txt")
		})
	}
}

func TestADeletedWorktreeKeepsWhatWasCommitted(t *testing.T) {
	c := newClone(t)
	r := c.run(task(1), `echo 1 > a.txt; git commit -qam Mine; rm -rf "$PWD"`)
	wantIn(t, r.Flaw, "The worktree was deleted")
	must(0, os.RemoveAll(c.abandon(r.again(), `true`)))
	c.run(r.again(), `test -e b.txt`).changes(t, "a.txt")
}

func TestWhatAKilledRunLeftIsCommittedByTheNextRunOrWorker(t *testing.T) {
	c := newClone(t)
	c.abandon(task(1), `echo 1 > a.txt; touch "$(git rev-parse --git-path index).lock"`)
	c.run(task(1), `grep 1 a.txt`).changes(t, "a.txt")

	c.abandon(task(2), `echo 2 > a.txt`)
	running := c.open(task(3))
	var recovered []string
	c.Recover(t.Context(), func(branch string, _ []string, err error) { recovered = append(recovered, must(branch, err)) })
	c.prints(`echo `+strings.Join(recovered, " ")+`; git show docket/WEB-2:a.txt; ls `+c.Folder(), "docket/WEB-2\n2\nWEB-3")
	must(0, running.Close(t.Context()))
}

func TestAWorktreeThatWasHalfRemovedIsNotTakenForEdits(t *testing.T) {
	c := newClone(t)
	c.abandon(task(1), `touch "$PWD.partial"; rm a.txt`)
	c.run(task(1), `test -e a.txt`).changes(t, "")
}

func TestFilesInAWorktreeThatGitForgotAreMovedAside(t *testing.T) {
	c := newClone(t)
	c.abandon(task(1), `echo precious > a.txt; rm -r "$(git rev-parse --git-dir)"`)
	wantIn(t, c.run(task(1), `true`).notes, "its files were moved to")
	c.prints(`cat `+c.Folder()+`/WEB-1.left-*/WEB-1/a.txt`, "precious")
}

func TestAWorktreeWithARepositoryInItStays(t *testing.T) {
	c := newClone(t)
	r := c.run(task(1), `echo 1 > a.txt; git init -q inner; echo precious > inner/file`).changes(t, "a.txt")
	wantIn(t, r.notes, "is kept", "inner")
	c.run(r.again(), `grep precious inner/file; rm -rf inner/.git`).changes(t, "a.txt inner/file")
	c.prints(`ls -A `+c.Folder(), "")
}

func TestNoProgramThatARunNamesInGitsSettingsIsRun(t *testing.T) {
	c := newClone(t)
	ran := filepath.Join(t.TempDir(), "ran")
	program := filepath.Join(t.TempDir(), "program")
	must(0, os.WriteFile(program, []byte("#!/bin/sh\necho \"$0 $*\" >> "+ran+"\n"), 0o700))
	c.sh(`seq 20 > a.txt; git commit -qam Lines; git config filter.x.clean cat; git config filter.x.smudge cat`)
	c.restart()
	two := c.run(task(2), `(seq 19; echo two) > a.txt`)
	one := c.run(task(1), `(echo one; seq 2 20) > a.txt; echo '* filter=x diff=x merge=x' > .gitattributes
		git init -q inner; (cd inner; echo i > i; echo '* filter=inner' > .gitattributes; git add .; git commit -qm I); git add inner
		git -C inner config filter.inner.clean `+program+`; echo j > inner/i
		common=$(git rev-parse --git-common-dir); mkdir -p $common/hooks $common/info; cp .gitattributes $common/info/attributes
		for hook in pre-commit post-commit post-checkout post-index-change reference-transaction; do cp `+program+` $common/hooks/$hook; done
		git config commit.gpgSign true; git config filter.x.required true
		for key in core.fsmonitor diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge merge.x.driver gpg.program; do
			git config $key `+program+`
		done`).changes(t, ".gitattributes a.txt inner")
	wantIn(t, one.diff, "+one")
	c.run(task(3, one, two), `grep one a.txt; grep two a.txt; echo 3 > b.txt`).changes(t, "b.txt")
	if calls, err := os.ReadFile(ran); err == nil {
		t.Errorf("git ran:\n%s", calls)
	}
	c.sh(`git status > /dev/null 2>&1 || true; test -e ` + ran) // as the user's own git does
}

// restart reads the clone's settings again, as a new worker does.
func (c *clone) restart() { c.Repository = must(worktree.Find(c.t.Context(), c.dir, c.home)) }

const (
	markSecrets = `echo '*.key filter=rot' > .gitattributes; echo byq > old.key; git add .; git commit -qm Secrets;`
	setUpFilter = `git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m';`
)

func TestFiltersApplyAsTheyWereWhenTheWorkerStarted(t *testing.T) {
	c := newClone(t)
	c.sh(markSecrets + setUpFilter)
	c.restart()
	r := c.run(task(1), `grep old old.key; echo secret >> old.key; git config filter.rot.clean cat
		echo secret > '[s]taged.key'; touch -t 200001010000 ./*d.key; git add ./*taged.key; echo secret > new.key`).changes(t, "[s]taged.key new.key old.key")
	if strings.Contains(r.diff, "secret") || strings.Count(r.diff, "+frperg") != 3 {
		t.Errorf("the diff is %s", r.diff)
	}
}

func TestAFileThatItsFilterCannotConvertStaysInTheWorktree(t *testing.T) {
	for name, when := range map[string]struct{ before, during string }{
		"not set up":        {},
		"set up by the run": {during: setUpFilter},
		"failing":           {before: `git config filter.rot.clean false`},
		"overridden":        {before: setUpFilter, during: `git config filter.rot.process false`},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t)
			c.sh(markSecrets + when.before)
			c.restart()
			tree := c.open(task(1))
			sh(t, tree.Path, `echo secret > new.key; touch -t 200001010000 new.key;`+when.during)
			_, err := tree.Save(t.Context())
			wantIn(t, fmt.Sprint(err), "new.key", "rot")
			must(0, tree.Close(t.Context()))
			c.refuses(task(1), "new.key")
			c.prints(`git diff --name-only main docket/WEB-1`, "")

			c.sh(`git config --remove-section filter.rot || true;` + setUpFilter)
			c.restart()
			c.run(task(1), `grep secret new.key`)
			c.prints(`git show docket/WEB-1:new.key`, "frperg")
		})
	}
}

func TestAFilterThatIsNotSetUpDoesNotStopWorkOnOtherFiles(t *testing.T) {
	c := newClone(t)
	c.sh(markSecrets)
	c.run(task(1), `touch old.key; echo 1 > a.txt`).changes(t, "a.txt")
}

func TestADiffNamesBinaryFilesAndLeavesOutWhatDoesNotFit(t *testing.T) {
	c := newClone(t)
	r := c.run(task(1), `printf 'x\0y' > a.bin; seq 500000 > big.txt; yes | head -c 3000000 | tr -d '\n' > line.txt; printf 'caf\351\n' > z.txt`).changes(t, "a.bin z.txt")
	wantIn(t, r.diff, "Binary files /dev/null and b/a.bin differ", "+caf\xe9", "leaves out big.txt, line.txt.")
	wantIn(t, r.notes, "leaves out big.txt")
	c.prints(`git show docket/WEB-1:big.txt | tail -n 1`, "500000")
}

func TestManyRunsOfTwoWorkersShareARepositoryButNotATask(t *testing.T) {
	c := newClone(t)
	second := *c
	second.Repository = must(worktree.Find(t.Context(), c.dir, c.home))
	var runs sync.WaitGroup
	for n := range 12 {
		name := fmt.Sprint(n, ".txt")
		runs.Go(func() { []*clone{c, &second}[n%2].run(task(n), `echo x > `+name).changes(t, name) })
	}
	runs.Wait()

	tree := c.open(task(20))
	soon, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := second.Open(soon, task(20)); !errors.Is(err, worktree.ErrBusy) {
		t.Errorf("a second run got %v", err)
	}
	must(0, tree.Close(t.Context()))
}

func TestABranchWithNoWorkOfItsOwnStartsFromTodaysTrunk(t *testing.T) {
	c := newClone(t)
	one, two := c.run(task(1), `echo 1 > a.txt`), c.run(task(2), `echo 2 > b.txt`)
	c.run(task(3), `true`)
	c.run(task(4, one, two), `true`)
	c.run(task(5), `true`)
	c.sh(`git switch -q docket/WEB-5; git commit -q --allow-empty -m Mine; git switch -q main
		git merge -q --no-edit docket/WEB-1 docket/WEB-2; echo later > later.txt; git add .; git commit -qm Later`)
	c.run(task(3), `cp later.txt c.txt`).changes(t, "c.txt")
	c.run(task(4, one, two), `cp later.txt d.txt`).changes(t, "d.txt")
	c.run(task(5), `git log --format=%s | grep Mine`).changes(t, "")
}

func TestAParentsDiffKeepsTheEditsThatItsSubtasksStartedFrom(t *testing.T) {
	c := newClone(t)
	parent := c.run(task(1), `echo parent > a.txt; echo parent > p.txt`)
	two, three := c.run(task(2, parent), `cp p.txt two.txt`).changes(t, "two.txt"), c.run(task(3, parent), `echo 3 > b.txt`).changes(t, "b.txt")
	c.sh(`echo later > later.txt; git add .; git commit -qm Later`)
	parent = c.run(parent.again(two, three), `git merge -q --no-edit main; cp two.txt q.txt`).changes(t, "a.txt p.txt q.txt")
	four := c.run(task(4, parent), `cp later.txt four.txt`).changes(t, "four.txt")
	parent = c.run(parent.again(four), `test -e four.txt`).changes(t, "a.txt p.txt q.txt")
	// A subtask that runs again gets its own edits back through its parent.
	c.run(four.again(parent), `true`).changes(t, "four.txt")

	other := cloneBy(t, `git clone -q `+c.dir+` .`)
	other.run(parent.again(), `true`).changes(t, "a.txt p.txt q.txt")

	// What changes the parent's own lines cannot be told apart from them.
	five := c.run(task(5, parent), `echo five >> a.txt; echo five >> p.txt`)
	parent = c.run(parent.again(five), `true`).changes(t, "a.txt p.txt q.txt")
	if wantIn(t, parent.diff, "-a\n+parent\n+five\n", "@@\n+parent\n+five\n"); strings.Contains(parent.diff, "<<<") {
		t.Errorf("the diff is %s", parent.diff)
	}
}

// lfsClone is a clone that has yet to download a.bin from its remote.
func lfsClone(t *testing.T) *clone {
	t.Parallel()
	if _, err := exec.LookPath("git-lfs"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git-lfs is not on the PATH")
	}
	remote := cloneBy(t, `git init -qb main; git lfs install --local; git lfs track '*.bin'; echo large > a.bin; git add .; git commit -qm First`)
	return cloneBy(t, `git clone -q `+remote.dir+` .; git lfs install --local`)
}

func TestGitLFSDownloadsWhatNeedsNoLoginAndStoresNewFiles(t *testing.T) {
	c := lfsClone(t)
	wantIn(t, c.run(task(1), `grep large a.bin; echo new > b.bin`).changes(t, "b.bin").diff, "+oid sha256:")
}

func TestAGitLFSDownloadThatFailsNamesTheCauseAndRunsNothingThatARunSet(t *testing.T) {
	c := lfsClone(t)
	scripts := t.TempDir()
	for _, name := range []string{"users", "agents"} { // each stands for an ssh that has no key
		must(0, os.WriteFile(filepath.Join(scripts, name), []byte("#!/bin/sh\ntouch \"$0.ran\"; echo 'Permission denied (publickey).' >&2; exit 255\n"), 0o700))
	}
	c.sh(`git config lfs.url ssh://git@127.0.0.1/site; git config lfs.ssh.retries 0; git config lfs.transfer.maxretries 1; git config core.sshCommand ` + scripts + `/users`)
	c.restart()
	c.sh(`git config core.sshCommand ` + scripts + `/agents`)
	_, err := c.Open(t.Context(), task(1))
	wantIn(t, fmt.Sprint(err), "no SSH agent", "git lfs fetch origin docket/WEB-1", "a.bin")
	c.prints(`cd `+scripts+`; ls *.ran`, "users.ran")
	c.sh(`git config --unset lfs.url; git lfs fetch origin docket/WEB-1; git config lfs.url ssh://git@127.0.0.1/site`)
	c.run(task(1), `grep large a.bin`).changes(t, "")
}
