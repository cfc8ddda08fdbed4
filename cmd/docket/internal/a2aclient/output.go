package a2aclient

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
)

// maxFiles bounds the files and links of one task, and maxFetched the bytes that are fetched for it.
const (
	maxFiles   = 100
	maxFetched = 4 * board.MaxAttachment
)

// Output is what an agent made.
type Output struct {
	Result string
	Files  []File
	// Links are the addresses of the files that were not fetched.
	Links []string
}

// outcome reads a task that has ended. A failure has an output too.
func (j *job) outcome(ctx context.Context) (Output, error) {
	status := j.remote.Status
	out, err := j.collect(ctx, j.remote.Artifacts)
	if err != nil {
		return out, err
	}
	var what string
	switch status.State {
	case a2a.TaskStateFailed:
		what = "The remote agent failed."
	case a2a.TaskStateRejected:
		what = "The remote agent rejected the task."
	case a2a.TaskStateCanceled:
		what = "The task was cancelled at the remote agent."
	}
	if what != "" {
		return out, Failure(strings.TrimSpace(what + " " + j.blank(textOf(status.Message))))
	}
	if out.Result != "" || status.Message == nil {
		return out, nil
	}
	last, err := j.collect(ctx, []*a2a.Artifact{{Parts: status.Message.Parts}})
	return Output{last.Result, slices.Concat(out.Files, last.Files), slices.Concat(out.Links, last.Links)}, err
}

// collect sorts artifacts into a result, files and links. The result is their text. Data is the result if it is all there
// is, or if the task wants JSON and the text is not that. Otherwise it is a file.
func (j *job) collect(ctx context.Context, artifacts []*a2a.Artifact) (out Output, err error) {
	var texts []string
	var data []File
	room := maxFetched
	for _, artifact := range artifacts {
		if artifact == nil {
			continue
		}
		var text strings.Builder // an artifact that was streamed has a part for each piece
		for _, p := range artifact.Parts {
			if p == nil {
				continue
			}
			if len(out.Files)+len(out.Links)+len(data) > maxFiles {
				break
			}
			switch content := p.Content.(type) {
			case a2a.Text:
				if p.Filename == "" {
					text.WriteString(string(content))
				} else {
					out.Files = append(out.Files, j.file(p.Filename, string(content)))
				}
			case a2a.Raw:
				out.Files = append(out.Files, j.file(nameOf(artifact, p), string(content)))
			case a2a.Data:
				data = append(data, j.file(cmp.Or(p.Filename, cmp.Or(artifact.Name, "data")+".json"), jsonOf(content)))
			case a2a.URL:
				if fetched, ok := j.fetch(ctx, p, min(room, board.MaxAttachment)); ok {
					room -= len(fetched)
					out.Files = append(out.Files, j.file(p.Filename, string(fetched)))
				} else {
					out.Links = append(out.Links, j.blank(string(content)))
				}
			}
		}
		if text.Len() > 0 {
			texts = append(texts, text.String())
		}
	}
	out.Result = j.blank(strings.Join(texts, "\n\n"))
	if len(out.Files)+len(out.Links)+len(data) > maxFiles {
		return Output{Result: out.Result}, Failure(fmt.Sprintf("The remote agent gave more than %d files.", maxFiles))
	}
	if len(data) == 1 && (out.Result == "" || j.WantsJSON && !json.Valid([]byte(out.Result))) {
		j.say(out.Result)
		out.Result, data = string(data[0].Content), nil
	}
	out.Files = append(out.Files, data...)
	return out, ctx.Err()
}

func (j *job) file(name, content string) File { return File{j.blank(name), []byte(j.blank(content))} }

// fetch downloads a named file from the agent's own origin, since people could not open an address that needs its token.
func (j *job) fetch(ctx context.Context, p *a2a.Part, limit int) (content []byte, ok bool) {
	address := string(p.URL())
	if p.Filename == "" || !j.owns(address) {
		return nil, false
	}
	err := j.persist(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		content, err = j.download(ctx, address, int64(limit))
		return err
	})
	if err != nil {
		j.say(fmt.Sprintf("%.200q is kept as a link, since it could not be fetched: %s", p.Filename, j.reason(err)))
	}
	return content, err == nil
}

func nameOf(artifact *a2a.Artifact, p *a2a.Part) string {
	if name := cmp.Or(p.Filename, artifact.Name); name != "" {
		return name
	}
	if extensions, _ := mime.ExtensionsByType(p.MediaType); len(extensions) > 0 {
		return "file" + extensions[len(extensions)-1]
	}
	return "file"
}

func jsonOf(d a2a.Data) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(d.Value) // it was read from JSON
	return strings.TrimSpace(text.String())
}

// textOf writes a message for people to read.
func textOf(m *a2a.Message) string {
	if m == nil {
		return ""
	}
	parts := m.Parts
	if docketQuestion(m) != "" {
		parts = parts[:1] // its data repeats its text
	}
	var lines []string
	for _, p := range parts {
		if p == nil {
			continue
		}
		switch content := p.Content.(type) {
		case a2a.Text:
			lines = append(lines, string(content))
		case a2a.Data:
			lines = append(lines, jsonOf(content))
		case a2a.URL:
			lines = append(lines, string(content))
		case a2a.Raw:
			lines = append(lines, fmt.Sprintf("(A file of %d bytes, which is not shown: %s)", len(content), p.Filename))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n\n"))
}
