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
		if got := new(Page).Disclose(source); !strings.Contains(got.HTML, want) || !got.Whole {
			t.Errorf("%q gives %+v, want %q in a whole rendering", source, got, want)
		}
	}
}

func TestARenderingThatLacksALetterIsNotWhole(t *testing.T) {
	if hasEveryLetter("pay ten", "pay ten **ten**") || !hasEveryLetter("pay ten", "# pay **ten**") {
		t.Error("a lost word was missed, or markup was taken for one")
	}
}

func TestAListKeepsItsNumbersUnlessItRepeatsOne(t *testing.T) {
	for source, want := range map[string]string{
		"500. a\n500. b":           "<li value=\"500\">b",
		"0. a\n0. b":               "<li value=\"0\">b",
		"1. a\n2. b\n2. c":         "<li value=\"2\">c",
		"  5) a\n  5) b":           "<li value=\"5\">b",
		"> 5. a\n> 5. b":           "<li value=\"5\">b",
		"- x\n\n\t5. a\n\t5. b":    "<li value=\"5\">b",
		">\t5. a\n>\t5. b":         "<li value=\"5\">b",
		"1. a\n1. b\n1. c":         "<li>a</li>\n<li>b</li>\n<li>c</li>",
		"1. a\n1. b\n2. c\n500. d": "<li value=\"2\">c</li>\n<li value=\"500\">d",
	} {
		if got := new(Page).Disclose(source).HTML; !strings.Contains(got, want) {
			t.Errorf("%q gives %q, which lacks %q", source, got, want)
		}
	}
}
