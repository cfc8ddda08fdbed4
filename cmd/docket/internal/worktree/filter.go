package worktree

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// filters are the settings of the programs that convert files on their way into and out of git, such as Git LFS and git-crypt.
type filters []setting

// filterSettings matches the names of filters' settings, and of the programs that Git LFS runs in turn, as when it downloads a file.
const filterSettings = `filter\..*\.|lfs\.(customtransfer|extension)\..*\.(path|args|clean|smudge)$|core\.(sshcommand|askpass)$|credential\.(.*\.)?helper$`

func (g git) readFilters(ctx context.Context) (f filters, _ error) {
	var out strings.Builder
	if err := g.runWith(ctx, nil, "", &out, "config", "-z", "--get-regexp", `^(`+filterSettings+`)`); err != nil && !isNo(err) {
		return nil, err
	}
	for _, entry := range split(out.String()) {
		name, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		f = append(f, setting{name, value})
	}
	return f, nil
}

// has reports whether a filter has a command under any of the keys.
func (f filters) has(filter string, keys ...string) bool {
	return slices.ContainsFunc(f, func(s setting) bool {
		key, ok := strings.CutPrefix(s.name, "filter."+filter+".")
		return ok && s.value != "" && slices.Contains(keys, key)
	})
}

// shareKeys lets git-crypt find the clone's keys, which it looks for in each worktree's own folder under .git.
func (t *Tree) shareKeys() error {
	keys := filepath.Join(t.repo.common, "git-crypt")
	if !exists(keys) {
		return nil
	}
	return os.Symlink(keys, filepath.Join(t.admin, "git-crypt"))
}

// explainDownload adds the likely cause to a checkout's error, if Git LFS could not download a file.
func (t *Tree) explainDownload(err error) error {
	if !strings.Contains(err.Error(), "Error downloading object") {
		return err
	}
	return fmt.Errorf("a Git LFS file could not be downloaded. The worker's git has no SSH agent, proxy variables or tokens, "+
		"so run git lfs fetch origin %s in the clone, and start the worker again (%w)", t.Branch, err)
}

// convert makes sure that each staged change has been through its file's filter. Git alone stores a file as it is if its filter is
// unknown or fails, which would put a secret in the commit and the diff.
func (t *Tree) convert(ctx context.Context, parents ...Commit) error {
	paths, err := t.stagedChanges(ctx, parents)
	if err != nil || len(paths) == 0 {
		return err
	}
	var attributes strings.Builder
	if err := t.inside().run(ctx, strings.Join(paths, "\x00"), &attributes, "check-attr", "-z", "--stdin", "filter"); err != nil {
		return err
	}
	filtered := map[string][]string{}
	for fields := strings.Split(attributes.String(), "\x00"); len(fields) >= 3; fields = fields[3:] {
		path, filter := fields[0], fields[2]
		if slices.Contains([]string{"unspecified", "unset", "set", ""}, filter) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(t.Path, path)); err == nil && info.Mode().IsRegular() {
			filtered[filter] = append(filtered[filter], path)
		}
	}
	for filter, paths := range filtered {
		if err := t.restage(ctx, filter, paths); err != nil {
			return err
		}
	}
	return nil
}

// restage runs a filter on files even if git takes them for up to date, since they may have been staged without it.
func (t *Tree) restage(ctx context.Context, filter string, paths []string) error {
	g := t.inside()
	if !g.filters.has(filter, "clean", "smudge", "process") {
		return fmt.Errorf("the git filter %q, which is for %s, was not set up when the worker started. Set it up in the clone, and start the worker again",
			filter, named(paths))
	}
	if !g.filters.has(filter, "clean", "process") {
		return nil // it converts only on checkout
	}
	g.filters = slices.Concat(g.filters, filters{{"filter." + filter + ".required", "true"}})
	return g.run(ctx, strings.Join(paths, "\x00"), io.Discard,
		"--literal-pathspecs", "add", "--renormalize", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// stagedChanges lists the files in the index that differ from every parent's. Empty parents are left out.
func (t *Tree) stagedChanges(ctx context.Context, parents []Commit) ([]string, error) {
	all, err := t.inside().text(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	paths := split(all)
	for _, parent := range parents {
		if parent == "" {
			continue
		}
		out, err := t.inside().text(ctx, "diff-index", "--cached", "-z", "--name-only", "--ignore-submodules", string(parent), "--")
		if err != nil {
			return nil, err
		}
		changed := map[string]bool{}
		for _, path := range split(out) {
			changed[path] = true
		}
		paths = slices.DeleteFunc(paths, func(path string) bool { return !changed[path] })
	}
	return paths, nil
}
