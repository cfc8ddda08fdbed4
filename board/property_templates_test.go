package board_test

import (
	"docket/board"
	"docket/board/template"
)

// playTemplate saves a task as a template, sometimes gives a step any blocker, and starts it. The rules must hold for whatever a
// template may store.
func (g *game) playTemplate(r *taskRow) {
	p, name := g.who(r, person), g.title()
	var saved board.SavedTemplate
	if !g.act(p, "save template", r, func() (_ any, err error) {
		saved, err = g.SaveTemplate(ctx, p.Actor, r.key, name)
		return nil, err
	}) {
		return
	}
	g.require(!p.assistant, "only a person saves a template", p.name)
	if steps := saved.Steps; g.chance(50) {
		steps[g.roll(len(steps))].BlockedBy = []int{g.roll(len(steps))}
		g.act(p, "edit template", r, func() (any, error) {
			_, err := g.Templates.Update(ctx, p.Actor, r.project, name, template.Change{Name: name, Steps: steps})
			return nil, err
		})
	}
	p = g.who(r, anybody)
	started := g.act(p, "start template", r, func() (any, error) {
		if g.chance(50) {
			return g.CreateTask(ctx, p.Actor, board.NewTask{Project: r.project, Template: name, Parent: oneOf(g, "", r.key)})
		}
		return g.StartTemplate(ctx, p.Actor, board.TemplateStart{Project: r.project, Template: name})
	})
	g.require(!started || p.task == "", "a task's token starts no template", p.name)
}
