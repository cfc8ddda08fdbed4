package worker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

type attachment struct{ ID, Name, Task string }

type partCall struct {
	Part   string `json:"part"`
	Cursor string `json:"cursor,omitempty"`
}

type part struct {
	Task struct {
		Attachments []attachment
		Subtasks    []struct {
			Key         string
			Attachments []attachment
		}
	}
	Next string `json:"next_cursor"`
}

// listFiles gives the task's own files, then its blockers' and its subtasks'.
func (r *run) listFiles(ctx context.Context) (files []attachment, err error) {
	for _, name := range []string{"attachments", "subtasks"} {
		for p := (part{}); ; {
			if p, err = call[part](ctx, r.worker, r.task, "get_task", partCall{name, p.Next}); err != nil {
				return nil, err
			}
			files = append(files, p.Task.Attachments...)
			for _, s := range p.Task.Subtasks {
				for _, f := range s.Attachments {
					files = append(files, attachment{f.ID, f.Name, s.Key})
				}
			}
			if p.Next == "" {
				break
			}
		}
	}
	return files, nil
}

// fetchFiles fills the folder DOCKET_IN, and describes what is in it. Of two files with one name, the later of a task's keeps it.
func (r *run) fetchFiles(ctx context.Context) (described []string, err error) {
	files, err := r.listFiles(ctx)
	if err != nil {
		return nil, err
	}
	slices.Reverse(files)
	slices.SortStableFunc(files, func(a, b attachment) int { return cmp.Compare(r.distance(a), r.distance(b)) })
	taken := map[string]bool{}
	for _, f := range files {
		name := freeName(f, taken)
		path := filepath.Join(r.path(inFolder), name)
		if err := r.download(ctx, r.Server.At("/mcp/attachments/"+url.PathEscape(f.ID)), path); err == nil {
			described = append(described, name+", from "+f.Task)
		} else if client.CodeOf(err) != board.NotFound || os.Remove(path) != nil { // a person may just have removed it
			return nil, err
		}
	}
	return described, nil
}

func (r *run) distance(f attachment) int {
	if f.Task == r.Task.Key {
		return 0
	}
	return 1
}

// freeName does not trust a name to be one that a folder can hold, nor a folder to tell names apart by case.
func freeName(f attachment, taken map[string]bool) string {
	const longest = 200 // bytes, which leaves room for a prefix
	base := filepath.Base(f.Name)
	if base = strings.ToValidUTF8(base[max(0, len(base)-longest):], ""); !filepath.IsLocal(base) || base == "." {
		base = f.ID
	}
	name := base
	for n := 1; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d-%s", f.Task, n, base)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// sendFiles attaches what is in DOCKET_OUT, and returns the first refusal. It follows no link, which could lead to any file of the worker's.
func (r *run) sendFiles() (refusal error) {
	err := filepath.WalkDir(r.path(outFolder), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.ReplaceAll(strings.TrimPrefix(path, r.path(outFolder)+string(filepath.Separator)), string(filepath.Separator), "-")
		switch info, err := entry.Info(); {
		case err != nil:
			return err
		case !info.Mode().IsRegular() || info.Size() == 0:
			r.say("did not attach %q, which is empty or is not a file", name)
		case info.Size() > board.MaxAttachment:
			refusal = cmp.Or(refusal, fmt.Errorf("%q is over the limit of %d MiB for a file", name, board.MaxAttachment>>20))
		default:
			refusal = cmp.Or(refusal, r.upload(path, name))
		}
		return nil
	})
	if os.IsNotExist(err) {
		err = nil // the command removed its folder
	}
	return cmp.Or(refusal, err)
}

// upload is safe to repeat, since the same name and bytes add nothing.
func (r *run) upload(path, name string) error {
	to := r.Server.At("/mcp/tasks/" + r.Task.Key + "/attachments?" + url.Values{"name": {r.tokens.text(name)}}.Encode())
	return r.persist(r.gone, func() error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		blanked := r.tokens.reader(file)
		defer blanked.Close()
		return to.Transfer(r.gone, http.MethodPost, blanked, io.Discard)
	})
}
