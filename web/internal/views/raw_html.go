package views

import (
	"bytes"
	"context"
	"io"

	"github.com/a-h/templ"

	"docket/web/internal/markdown"
	"docket/web/internal/patch"
	"docket/web/internal/verbatim"
)

// This file has the only places where a page takes HTML that templ has not escaped.

func markdownHTML(source string, mentions []string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error { return Texts(ctx).Render(w, source, mentions...) })
}

// charged draws its children, and charges their Markdown to the budget of the page's lists.
func charged() templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		children := templ.GetChildren(ctx)
		return Texts(ctx).Listed(func() error { return children.Render(templ.ClearChildren(ctx), w) })
	})
}

// OldestFirst shows a list that is given newest first. It renders the newest first, so that they get the page's budget for texts.
func OldestFirst[T any](newestFirst []T, draw func(T) templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		drawn := make([]bytes.Buffer, len(newestFirst))
		for i, item := range newestFirst {
			if err := draw(item).Render(ctx, &drawn[len(drawn)-1-i]); err != nil {
				return err
			}
		}
		for i := range drawn {
			if _, err := drawn[i].WriteTo(w); err != nil {
				return err
			}
		}
		return nil
	})
}

type textsKey struct{}

// WithTexts gives a page the renderer that all its Markdown shares.
func WithTexts(ctx context.Context, p *markdown.Page) context.Context {
	return context.WithValue(ctx, textsKey{}, p)
}

// Texts returns the page's renderer, or else one that links no keys.
func Texts(ctx context.Context) *markdown.Page {
	if p, ok := ctx.Value(textsKey{}).(*markdown.Page); ok {
		return p
	}
	return new(markdown.Page)
}

// VerbatimHTML shows a text exactly, with each invisible character replaced by its code.
func VerbatimHTML(text string) templ.Component {
	return templ.Raw(`<pre class="verbatim" translate="no"><code>` + verbatim.HTML(text) + `</code></pre>`)
}

// DisclosedHTML shows rendered Markdown that somebody decides on.
func DisclosedHTML(d markdown.Disclosed) templ.Component {
	return templ.Raw(`<div class="prose">` + d.HTML + `</div>`)
}

func lineHTML(l patch.Line) templ.Component { return templ.Raw(l.HTML()) }

func revealedHTML(text string) templ.Component { return templ.Raw(patch.Reveal(text)) }

// ChangesHTML shows how one text became another.
func ChangesHTML(before, after string) templ.Component {
	return templ.Raw(`<pre class="verbatim revision" translate="no">` + verbatim.Changes(before, after) + `</pre>`)
}
