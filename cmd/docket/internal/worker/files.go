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

// fetchFiles downloads the attachments into the folder DOCKET_IN, and returns a line on each for the brief. If names clash, the task's
// own newest file keeps the name and the others get a prefix.
func (r *run) fetchFiles(ctx context.Context) (described []string, err error) {
	files, err := r.listFiles(ctx)
	if err != nil {
		return nil, err
	}
	slices.Reverse(files)
	slices.SortStableFunc(files, func(a, b attachment) int { return cmp.Compare(r.sortKey(a), r.sortKey(b)) })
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

// sortKey puts the task's own files before those of its blockers and subtasks.
func (r *run) sortKey(f attachment) int {
	if f.Task == r.Task.Key {
		return 0
	}
	return 1
}

// freeName returns a safe, unused file name for an attachment. Names that differ only in case count as the same, as on some file systems.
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
		if strings.EqualFold(name, diffName) && r.tree != nil {
			name = "out-" + name // so that it cannot be taken for the branch's diff
		}
		switch info, err := entry.Info(); {
		case err != nil:
			return err
		case !info.Mode().IsRegular() || info.Size() == 0:
			r.logf("did not attach %q, which is empty or is not a file", name)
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

// upload attaches a file, with its tokens redacted. Retrying is safe, since the board ignores a second file with the same name and bytes.
func (r *run) upload(path, name string) error {
	to := r.Server.At("/mcp/tasks/" + r.Task.Key + "/attachments?" + url.Values{"name": {r.tokens.text(name)}}.Encode())
	return r.retry(r.hardStop, func() error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		redacted := r.tokens.reader(file)
		defer redacted.Close()
		return to.Transfer(r.hardStop, http.MethodPost, redacted, io.Discard)
	})
}
