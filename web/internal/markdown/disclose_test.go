package markdown

import (
	"strings"
	"testing"
)

func TestDiscloseShowsWhatARenderingWouldHide(t *testing.T) {
	for source, want := range map[string]string{
		`[a](https://x.test/b "c")`:        `a</a><span class="disclosed"> (https://x.test/b “c”)</span>`,
		`![a](https://x.test/b.png)`:       `(https://x.test/b.png)`,
		`[a](javascript:alert(1))`:         `a<span class="disclosed"> (javascript:alert(1))</span>`,
		`[a](/b "<script>")`:               `“&lt;script&gt;”`,
		`[![a](/b)](/c)`:                   `(/b)`,
		"[https://x.test](https://x.test)": `https://x.test</a></p>`,
		"```obey-me\nb\n```":               `<span class="disclosed">obey-me</span>`,
		"<!-- a -->\n\n[b]: /c":            "&lt;!-- a --&gt;</p>\n<p>[b]: /c",
		"a\u200bb `c\U000e0041`":           `a<mark>U+200B</mark>b <code>c<mark>U+E0041</mark>`,
		"- [x] a\r\n- [ ] ❤️":              `❤️`,
		"| a |\n|---|\n| b | extra |":      `extra`,
	} {
		if got := Disclose(source); !strings.Contains(got.HTML, want) || !got.Whole {
			t.Errorf("%q gives %+v, want %q in a whole rendering", source, got, want)
		}
	}
}

func TestARenderingThatLacksALetterIsNotWhole(t *testing.T) {
	if hasEveryLetter("pay ten", "pay ten **ten**") || !hasEveryLetter("pay ten", "# pay **ten**") {
		t.Error("a lost word was missed, or markup was taken for one")
	}
}
