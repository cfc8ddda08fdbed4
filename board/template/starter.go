package template

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Starter is a template that every project is offered. It assigns nobody, so any assistant can take its steps.
type Starter struct {
	Name string
	// About says in a sentence what it is for.
	About string
	Steps []Step
}

// Starters lists the templates on offer.
func Starters() []Starter {
	return []Starter{
		{"Article", "Find the trends in a topic, research one, write it up, and make the images.", []Step{
			{Title: "Article on {{topic}}, {{date}}", Group: true, Retries: new(1), DueInDays: new(7)},
			{
				Ref: "trends", Title: "Find the trends in {{topic}}", Labels: []string{"trends"},
				Description: "Find what is new and much discussed in {{topic}} as of {{date}}. Give three angles for an article, and recommend one.",
			},
			{
				Ref: "research", Title: "Research {{topic}}", Labels: []string{"research"}, BlockedBy: []int{1},
				Description: "Research the recommended angle. Give the facts and figures, each with its source, and say what you could not confirm.",
			},
			{
				Ref: "write", Title: "Write the article on {{topic}}", Labels: []string{"writing"}, BlockedBy: []int{2}, NeedsReview: true,
				Description: "Write about 1,000 words from the research, in Markdown. Link the sources, and add no fact that is not in them.",
			},
			{
				Ref: "images", Title: "Make the images for {{topic}}", Labels: []string{"images"}, BlockedBy: []int{3},
				Description: "Make a header image and one illustration for the article. Attach them, and give alternative text for each.",
			},
		}},
		{"Fact check", "Check one claim and give a verdict as JSON. Paste many claims to check them all.", []Step{{
			Title: "Check: {{claim}}", Labels: []string{"fact-check"}, Retries: new(2),
			Description: "Check this claim against primary sources. Give a verdict, your reason, and the addresses of the sources.\n\n{{claim}}",
			ResultSchema: `{"type":"object","required":["verdict","reason"],"properties":{"verdict":{"enum":["true","false","unclear"]},` +
				`"reason":{"type":"string"},"sources":{"type":"array","items":{"type":"string"}}}}`,
		}}},
		{"Bug fix", "Reproduce a bug with a test, then fix it, with a person's review.", []Step{
			{Title: "Bug: {{bug}}", Group: true},
			{
				Ref: "reproduce", Title: "Reproduce: {{bug}}", Labels: []string{"bug"},
				Description: "Write a test that fails because of this bug, and say what causes it.\n\n{{bug}}",
			},
			{
				Ref: "fix", Title: "Fix: {{bug}}", Labels: []string{"bug"}, BlockedBy: []int{1}, NeedsReview: true,
				Description: "Fix the cause, and look for the same mistake elsewhere.",
				Checklist:   []string{"The new test passes", "The other tests still pass"},
			},
		}},
	}
}

// AddStarter adds one of the [Starters] to a project, under its own name. Only people can.
func (s *Service) AddStarter(ctx context.Context, a store.Actor, project, name string) (Template, error) {
	return store.InTxResult(ctx, s.store, a, store.Write, func(tx *store.Tx) (Template, error) {
		p, err := tx.FindProject(project)
		if err != nil {
			return Template{}, err
		}
		var names []string
		for _, starter := range Starters() {
			if textutil.NameKey(starter.Name) == textutil.NameKey(name) {
				return s.Add(tx, p, starter.Name, starter.Steps)
			}
			names = append(names, starter.Name)
		}
		return Template{}, refusal.NotFound.Errorf("There is no starter template %s. They are: %s.", textutil.Quote(name), textutil.QuoteAll(names))
	})
}
