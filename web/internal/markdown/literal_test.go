package markdown

import (
	"html"
	"strings"
	"testing"
)

func TestOrdinaryTextKeepsEveryCharacter(t *testing.T) {
	for _, text := range []string{
		"10~20 USD, 3~5 days", "~5 min, or ~/a~", "10~20원, 3~5일",
		"2*3 and 4*5", "2**8 or 2**16", "(a+b)*c and (a-b)*d", "가로*세로*높이", "count(*), sum(*)", `"*" or "*"`,
		"rm *.log /tmp/*", "src/*/test/*.go", "skip **/build/**", "*args, x*y",
		"__init__.py", "call __enter__ first",
		`\\server\share`, `C:\temp\*.log`, `C:\Users\_old\.git`, `match \d+\.\d+\$`, `say \"hi\"`,
		"write &amp; or &#39;", "handlers[name](event)", "vector<std::string>, <xsl:template>",
		"^_^ and ^_^", "-_- or -_-", "(*^_^*)", ">_<", `¯\_(ツ)_/¯`, "src/_private_/a",
		">= 5 items", ">100 ms", "2027. 3. 14. 회의", "14. 3. 2027", "postgres://al:secret@db.example.com/a",
	} {
		if got := html.UnescapeString(render(t, text)); got != "<p>"+text+"</p>" {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestBlocksLoseNoText(t *testing.T) {
	for source, want := range map[string]string{
		"a | b\n--|--\nlist | ls | wc": "wc",
		"3. three\n7. seven":           `<li value="7">`,
		"~~~ Read this ~~~\nfirst":     "Read this",
		"cd C:\\temp\\\nthen":          `C:\temp\`,
		`[a](/b "the title")`:          "the title",
	} {
		if got := render(t, source); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, which lacks %s", source, got, want)
		}
	}
}

func TestMarkupThatIsMeantStillWorks(t *testing.T) {
	for source, want := range map[string]string{
		"~~gone~~ 1~2":                      "<del>gone</del> 1~2",
		"*a*, (*b*) and _c_":                "<em>a</em>, (<em>b</em>) and <em>c</em>",
		"***a*** **b *c***":                 "<em><strong>a</strong></em> <strong>b <em>c</em></strong>",
		"**.env** **/api** **a/**":          "<strong>.env</strong> <strong>/api</strong> <strong>a/</strong>",
		"이것은**굵게**를":                        "이것은<strong>굵게</strong>를",
		"__two words__":                     "<strong>two words</strong>",
		`\*a\* snake\_case\_name`:           "*a* snake_case_name",
		`1\. a`:                             "1. a",
		"1. a\n1. b":                        "<li>a</li>\n<li>b</li>",
		"a|b\n-|-\n`x\\|y`|z":               "<td><code>x|y</code></td>",
		">a\n\n> 5":                         "<blockquote>\n<p>a</p>\n</blockquote>\n<blockquote>\n<p>5</p>",
		"1. 2.5 kg":                         "<li>2.5 kg</li>",
		`(_a_), "_b_"`:                      "(<em>a</em>), &quot;<em>b</em>&quot;",
		"<https://a.example> <a@b.example>": `>https://a.example</a> <a href="mailto:a@b.example">a@b.example</a></p>`,
		"- [x] a":                           `aria-label="Done"`,
	} {
		if got := render(t, source); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, which lacks %s", source, got, want)
		}
	}
}
