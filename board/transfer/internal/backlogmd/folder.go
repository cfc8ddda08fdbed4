package backlogmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"docket/board/transfer/internal/source"
)

// maxFile limits the size of one file, and so the cost of parsing it. It is far more than a task can hold.
const maxFile = 4 << 20

// findRoot finds the backlog folder and reads its settings. A zip often wraps its contents in one more folder, so it also looks up to
// two levels down where a folder has only one subfolder.
func (r *reader) findRoot() error {
	dir := "."
	for range 3 {
		outer, err := r.settings(dir, "backlog.config.yml")
		if err != nil {
			return err
		}
		for _, name := range []string{cmp.Or(outer.text("backlog_directory", "backlogDirectory"), "backlog"), "backlog", ".backlog", "."} {
			if r.root = path.Join(dir, name); slices.ContainsFunc(taskFolders, r.hasFolder) {
				return r.configure(outer)
			}
		}
		entries, err := fs.ReadDir(r.folder, dir)
		if err != nil {
			return unreadable(dir, err)
		}
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() || unimportant(e.Name()) })
		if len(entries) != 1 {
			break
		}
		dir = path.Join(dir, entries[0].Name())
	}
	return source.Refuse("This is not a Backlog.md folder: it has neither tasks nor backlog/tasks. For any other program, give the exported file itself, unpacked.")
}

func (r *reader) hasFolder(name string) bool {
	info, err := fs.Stat(r.folder, path.Join(r.root, name))
	return err == nil && info.IsDir()
}

// configure reads the settings from beside the folder, or else from within it.
func (r *reader) configure(f fields) (err error) {
	if len(f) == 0 {
		if f, err = r.settings(r.root, "config.yml", "config.yaml"); err != nil {
			return err
		}
	}
	r.Name, r.prefix = f.text("project_name", "projectName"), strings.ToLower(f.text("task_prefix"))
	r.defaultStatus = fmt.Sprintf("%.200s", cmp.Or(f.text("default_status"), "To Do"))
	for _, status := range f.list("statuses") {
		r.Column(source.ColumnFor(status))
	}
	return nil
}

// settings reads the first of these files that is there.
func (r *reader) settings(dir string, names ...string) (fields, error) {
	for _, name := range names {
		if info, err := fs.Stat(r.folder, path.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			text, err := r.read(path.Join(dir, name))
			return parseFields(text), err
		}
	}
	return nil, nil
}

// unimportant reports whether a file is one that Backlog.md, git or the system puts in every folder.
func unimportant(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || strings.EqualFold(name, "readme.md")
}

// eachFile visits the Markdown files in and under dir, by their names from the root.
func (r *reader) eachFile(dir string, visit func(name, text string) error) error {
	if !r.hasFolder(dir) {
		return nil
	}
	return fs.WalkDir(r.folder, path.Join(r.root, dir), func(full string, e fs.DirEntry, err error) error {
		name := strings.TrimPrefix(full, r.root+"/")
		switch {
		case err != nil:
			return unreadable(full, err)
		case e.IsDir() && unimportant(e.Name()):
			return fs.SkipDir
		case e.IsDir() || unimportant(e.Name()):
			return nil
		case !e.Type().IsRegular() || !strings.EqualFold(path.Ext(name), ".md"):
			r.Warn(name, "It is left out, since it is a link or not a Markdown file.")
			return nil
		}
		text, err := r.read(full)
		if err != nil {
			return err
		}
		return visit(name, text)
	})
}

func (r *reader) read(name string) (string, error) {
	file, err := r.folder.Open(name)
	if err != nil {
		return "", unreadable(name, err)
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: maxFile + 1}
	text, err := r.decode(limited)
	if r.bytesLeft -= maxFile + 1 - limited.N; r.bytesLeft < 0 {
		return "", source.ErrTooLarge
	} else if limited.N == 0 {
		return "", source.Refuse("%.200s is larger than %d MiB, which is too much for a task. Move it out of the folder.", name, maxFile>>20)
	} else if err != nil {
		return "", unreadable(name, err)
	}
	return lineEnds.Replace(string(text)), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func unreadable(name string, err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return source.Refuse("%.200s cannot be read: %s.", name, strings.TrimSuffix(err.Error(), "."))
}
