package markdown

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"docket/board/markup"
	"docket/board/reference"
)

func (p *Page) rendered(t *testing.T, source string) string {
	t.Helper()
	var b strings.Builder
	if err := p.Render(&b, source); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(b.String())
}

func TestOnlyTheKeyOfATaskInRunningTextIsALink(t *testing.T) {
	t.Parallel()
	var asked []string
	p := &Page{FindTasks: func(keys []string) ([]reference.Task, error) {
		asked = append(asked, keys...)
		if slices.Contains(keys, "WEB-1") {
			return []reference.Task{{Key: "WEB-1", Title: `"><b>`}}, nil
		}
		return nil, nil
	}}
	const link = `<a href="/t/WEB-1" title="&#34;&gt;&lt;b&gt;">WEB-1</a>`
	for _, source := range []string{
		"WEB-1", "See WEB-1.", "(WEB-1, WEB-1)", "WEB-1\nWEB-1\nend", "**WEB-1** _WEB-1_", "WEB-1을 보세요", "이슈WEB-1", "# WEB-1", "- [ ] WEB-1", "| a |\n|---|\n| WEB-1 |",
	} {
		if got, want := p.rendered(t, source), strings.ReplaceAll(new(Page).rendered(t, source), "WEB-1", link); got != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
	for _, source := range []string{
		"`WEB-1`", "```\nWEB-1\n```", "    WEB-1", "[WEB-1](https://example.com)", "https://example.com/WEB-1", "web-1", "xWEB-1", "X_WEB-1",
		"WEB-1a", "WEB-1.2", "WEB-1-2", "WEB-01", "WEB-2\nUTF-8 and SHA-256",
	} {
		if got, want := p.rendered(t, source), new(Page).rendered(t, source); got != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
	if want := []string{"WEB-1", "WEB-2", "UTF-8", "SHA-256"}; !slices.Equal(asked, want) {
		t.Errorf("looked up %v", asked)
	}
	if d := p.Disclose("Done with WEB-1"); !d.Whole || !strings.Contains(d.HTML, link) {
		t.Errorf("a review shows %+v", d)
	}

	var many strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&many, "OPS-%d\n\n", i+1)
	}
	asked = nil
	p.rendered(t, many.String())
	if len(asked) != markup.MaxKeys {
		t.Errorf("looked up %d keys", len(asked))
	}
}

func TestFencedCodeIsColouredAndKeepsItsText(t *testing.T) {
	t.Parallel()
	const code = "if a < b {\n\n\treturn \"</pre><script>\" // ok\n}\n"
	got := new(Page).rendered(t, "```Go\n"+code+"```")
	if !strings.Contains(got, `<span class="keyword">return</span>`) || strings.Contains(got, "<script") || html.UnescapeString(tag.ReplaceAllString(got, "")) != code {
		t.Errorf("got %s", got)
	}
	for _, name := range []string{"js", "ts", "py", "sh", "yml", "cpp", "dockerfile"} {
		if lexersByName()[name] == nil {
			t.Errorf("%s is not coloured", name)
		}
	}
	for name, c := range map[string]struct {
		page           Page
		language, code string
	}{
		"no language":         {code: code},
		"an unknown language": {language: `x"><b>`, code: code},
		"a long block":        {language: "go", code: strings.Repeat(code, maxColouredBlock/len(code)+1)},
		"a long line":         {language: "go", code: strings.Repeat("if ", maxColouredLine) + "\n"},
		"no time left":        {Page{colouring: colourTime}, "go", code},
	} {
		got := c.page.rendered(t, "```"+c.language+"\n"+c.code+"```")
		if strings.Contains(got, "<span") || html.UnescapeString(tag.ReplaceAllString(got, "")) != c.code {
			t.Errorf("%s gives %.200s", name, got)
		}
	}
}
