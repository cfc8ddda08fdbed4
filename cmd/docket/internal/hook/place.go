package hook

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"docket/board/policy"
)

// PlaceOf finds the git worktree and the repository that hold a folder, if any do. It reads git's files and does not run git,
// which may be missing, and which obeys settings that the agent can edit.
func PlaceOf(folder string) policy.Place {
	at := policy.Place{Folder: folder}
	if !filepath.IsAbs(folder) {
		return at
	}
	for dir := filepath.Clean(folder); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			at.Checkout, at.Repository = dir, repositoryOf(dir)
			break
		}
	}
	return at
}

// repositoryOf gives the main worktree of a linked one, or its bare repository. Any other checkout is its own repository.
// A .git file can be written by anybody, so it counts only if the repository's list of worktrees points back at it.
func repositoryOf(checkout string) string {
	checkout = realPath(checkout)
	dotGit := filepath.Join(checkout, ".git")
	entry := pathIn(dotGit, "gitdir: ") // such as /srv/site/.git/worktrees/WEB-12
	if filepath.Base(filepath.Dir(entry)) != "worktrees" || pathIn(filepath.Join(entry, "gitdir"), "") != dotGit {
		return checkout
	}
	common := filepath.Dir(filepath.Dir(entry))
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return common
}

// pathIn reads the path that one of git's files holds after a label. It returns "" if there is none.
func pathIn(name, label string) string {
	const longest = 4096
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, longest))
	path, labelled := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), label)
	if err != nil || !labelled {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(name), path)
	}
	return realPath(path)
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
