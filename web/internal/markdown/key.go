package markdown

import (
	"html"
	"slices"

	"github.com/yuin/goldmark/ast"

	"docket/board/markup"
	"docket/board/reference"
)

// maxLookups is how many different keys one page looks up. Later ones stay text.
const maxLookups = 1000

// linkKeys makes a link of each key that names a task which the reader sees. Any other is left as the text that it was, so a
// hidden task's key cannot be told from one that no task has.
func (p *Page) linkKeys(document ast.Node, source []byte) error {
	if p.FindTasks == nil || !markup.MayHaveKeys(string(source)) {
		return nil
	}
	keys, uses := markup.SplitAtKeys(document, source)
	if err := p.lookUp(keys); err != nil {
		return err
	}
	for _, use := range uses {
		task := p.tasks[string(use.Value(source))]
		if task == (reference.Task{}) {
			continue
		}
		link := ast.NewString([]byte(`<a href="/t/` + task.Key + `" title="` + html.EscapeString(task.Title) + `">` + task.Key + `</a>`))
		link.SetCode(true) // written as it is
		use.Parent().ReplaceChild(use.Parent(), use, link)
	}
	return nil
}

// lookUp asks for the keys that the page has not asked for before.
func (p *Page) lookUp(keys []string) error {
	keys = slices.DeleteFunc(keys, func(key string) bool {
		_, asked := p.tasks[key]
		return asked
	})
	if len(keys) == 0 || len(p.tasks) >= maxLookups {
		return nil
	}
	if p.tasks == nil {
		p.tasks = map[string]reference.Task{}
	}
	for _, key := range keys {
		p.tasks[key] = reference.Task{}
	}
	found, err := p.FindTasks(keys)
	for _, task := range found {
		p.tasks[task.Key] = task
	}
	return err
}
