package markdown

import (
	"html"
	"strings"
	"testing"
)

func render(t *testing.T, source string) string {
	t.Helper()
	var b strings.Builder
	if err := new(Page).Render(&b, source); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(b.String())
}

func TestOnlyWebAndMailLinksAreLiveAndHTMLStaysText(t *testing.T) {
	const rel = ` rel="nofollow noreferrer"`
	for source, want := range map[string]string{
		"**bold** `code`":                 "<p><strong>bold</strong> <code>code</code></p>",
		"# Title":                         "<h3>Title</h3>",
		"<script>alert(1)</script>":       "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"a <b onclick=x>b</b>":            "<p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p>",
		"<!-- unseen -->":                 "<p>&lt;!-- unseen --&gt;</p>",
		"[a](https://example.com)":        `<p><a href="https://example.com"` + rel + ">a</a></p>",
		"[a](/t/WEB-1)":                   `<p><a href="/t/WEB-1"` + rel + ">a</a></p>",
		"[a](mailto:a@example.com)":       `<p><a href="mailto:a@example.com"` + rel + ">a</a></p>",
		"https://example.com":             `<p><a href="https://example.com">https://example.com</a></p>`,
		"![a](https://example.com/a.png)": `<p><a href="https://example.com/a.png"` + rel + ">a</a></p>",
		"[a *b*](javascript:alert(1))":    "<p>a <em>b</em></p>",
		"[a](JaVaScRiPt:alert(1))":        "<p>a</p>",
		"[a](java&#115;cript:alert(1))":   "<p>a</p>",
		"[a](javascript&colon;alert(1))":  "<p>a</p>",
		"[a](vscode://open)":              "<p>a</p>",
		"![a](data:image/png;base64,AA)":  "<p>a</p>",
		"[](<x:\\<b\\>>)":                 "<p>x:&lt;b&gt;</p>",
		"<javascript:alert(1)>":           "<p>&lt;javascript:alert(1)&gt;</p>",
		"[a]: /unseen":                    "<p>[a]: /unseen</p>",
	} {
		if got := render(t, source); got != want {
			t.Errorf("%s gave %s, want %s", source, got, want)
		}
	}
}

func TestTablesAlignWithoutInlineStyle(t *testing.T) {
	if got := render(t, "| a |\n|--:|\n| b |"); !strings.Contains(got, `<td align="right">b</td>`) {
		t.Errorf("got %s", got)
	}
}

func TestTextTooCostlyToParseIsShownAsTyped(t *testing.T) {
	for name, source := range map[string]string{
		"open links":    "\n# " + strings.Repeat("[a](", 1<<16),
		"nested lists":  "\n" + strings.Repeat("- ", 1000) + strings.Repeat("\n", 1<<16),
		"quotations":    "\n" + strings.Repeat(">", 1<<16),
		"escaped bars":  "\n\na|b\n-|-\n" + strings.Repeat("`\\|`|b\n", 30_000),
		"table cell":    "\n\na|b\n-|-\nc|" + strings.Repeat("[a](", 1<<15),
		"emphasis":      "\n# " + strings.Repeat("_a*", 1<<16),
		"padded tables": strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("a\n", 1000),
	} {
		if got := render(t, "<b>"+source); got != "<pre>"+html.EscapeString("<b>"+source)+"</pre>" {
			t.Errorf("%s were parsed", name)
		}
	}
}

func TestAPastedLogLeavesTheTextAroundItMarkdown(t *testing.T) {
	const line = "[12:00:01] [INFO] user_id=5 ok"
	for name, c := range map[string]struct {
		pasted string
		copies int
	}{
		"lines":       {strings.Repeat(line+"\n", 300), 300},
		"most lines":  {strings.Repeat(line+"\n", 8000), 8000},
		"one line":    {strings.Repeat(line+" ", 8000) + "\n", 8000},
		"false table": {"a|b|c\n-|-\n" + strings.Repeat(line+"|[a](\n", 5000), 5000},
	} {
		for _, start := range []string{"", "- ", "> "} {
			var b strings.Builder
			if err := new(Page).Render(&b, start+"@al, see:\n"+c.pasted+"**after**", "al"); err != nil {
				t.Fatal(err)
			}
			got := b.String()
			if !strings.Contains(got, `"mention">@al`) || !strings.Contains(got, "<strong>after") || strings.Count(got, line) != c.copies {
				t.Errorf("%s after %q gave %.200s", name, start, got)
			}
			if strings.Contains(got, "ok\n[") {
				t.Errorf("%s after %q lost a line break", name, start)
			}
		}
	}
}

func TestLongOrdinaryTextIsStillMarkdown(t *testing.T) {
	section := "## Step\n\nRun **the tests**, read [the plan](https://example.com/plan), and say what you found.\n\n- one\n- two\n\n"
	if got := strings.Count(render(t, strings.Repeat(section, 1000)), "<strong>"); got != 1000 {
		t.Errorf("%d of 1000 sections were rendered", got)
	}
}

func TestLongTablesAndListsAreRendered(t *testing.T) {
	const row = "| 2027-01-02 | **Fix** `a_b` | [the plan](https://example.com/a-b) | 1.5 | a \\| b | done. |\n"
	header := "| a | b | c | d | e | f |\n" + strings.Repeat("|"+strings.Repeat("-", 150), 6) + "|\n"
	for _, rows := range []int{300, 2500} {
		if got := strings.Count(render(t, header+strings.Repeat(row, rows)), "<strong>"); got != rows {
			t.Errorf("%d of a table's %d rows were rendered", got, rows)
		}
		if got := strings.Count(render(t, strings.Repeat("- [ ] "+row, rows)), "<strong>"); got != rows {
			t.Errorf("%d of a list's %d items were rendered", got, rows)
		}
	}
	if got := render(t, "```\n"+strings.Repeat(row, 2500)+"```\n**after**"); !strings.Contains(got, "<strong>after") {
		t.Error("a long code block kept the text after it from being rendered")
	}
}
