package markdown

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

func TestSpansNeedNoSpacesInKoreanJapaneseAndChinese(t *testing.T) {
	tags := strings.NewReplacer("<strong>", "{", "</strong>", "}", "<em>", "‹", "</em>", "›", "<del>", "-", "</del>", "-", "<code>", "", "</code>", "")
	for source, want := range map[string]string{
		"**배포(운영)**를 확인":         "{배포(운영)}를 확인",
		"**[긴급]**은 **100%**가":    "{[긴급]}은 {100%}가",
		`**"인용"**이라고`:            `{"인용"}이라고`,
		"**`main`**에서":           "{main}에서",
		"이것은**(중요)**입니다":         "이것은{(중요)}입니다",
		"(참고)**중요**, API**변경**은": "(참고){중요}, API{변경}은",
		"*기울임(a)*을 ~~취소(b)~~를":   "‹기울임(a)›을 -취소(b)-를",
		"***둘(다)***를":            "‹{둘(다)}›를",
		"これは**「重要」**です":          "これは{「重要」}です",
		"**完了。**次は**（仮）**と":      "{完了。}次は{（仮）}と",
		"**注意：**请先备份":            "{注意：}请先备份",
		"**注意：**API 已变":          "{注意：}API 已变",
		"他说**“好”**了，见**《书》**。":   "他说{“好”}了，见{《书》}。",
		"**甲**、**（乙）**和**丙**":    "{甲}、{（乙）}和{丙}",
	} {
		if got := html.UnescapeString(tags.Replace(render(t, source))); got != "<p>"+want+"</p>" {
			t.Errorf("%s gave %s", source, got)
		}
	}
}

func TestMasksAndFlourishesAreText(t *testing.T) {
	for _, text := range []string{
		"010-****-1234, 010-****-5678", "김**, 이**, 박**", "김**(대리), 이**(과장)", "김**님과 이**님", "좋아요~~!! 감사합니다~~",
		"（甲）*乙（丙）*丁", "name ____, date ____.", "react@18.2.0", "https://로 시작", "www.라고",
	} {
		if got := html.UnescapeString(render(t, text)); got != "<p>"+text+"</p>" {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestAnAddressIsLinkedFromItsStartToItsEnd(t *testing.T) {
	link := regexp.MustCompile(`<a href="[^"]+"[^>]*>|</a>`)
	// Each text has bars around what must be a link.
	for _, want := range []string{
		"地址：|https://example.com/a|，然后", "見て|https://example.com|。", "（|https://example.com/a?b=c&d=e|）", "「|www.example.com/a|」",
		"|https://example.com/docs|를 보세요", "|https://example.com/|を見て", "|https://example.com/|에서 확인", "|https://a.example|、|https://b.example|！",
		"|https://ko.wikipedia.org/wiki/기생충_(영화)| 참고", "|https://de.wikipedia.org/wiki/Köln|.", "انظر |https://example.com/صفحة|، ثم",
		"邮箱：|first_last.x@example.com|。", "|a@example.com|으로", "(|https://example.com/a_(b)|).", `"|https://example.com|", url=|http://localhost:8080/a|`,
		"[|https://example.com/a[0]|]", "|https://example.com/_a_/*b*/c|", "|HTTPS://EXAMPLE.COM|", "|http://10.0.0.1|;",
		"|https://en.wikipedia.org/wiki/Michelson–Morley| – a", "|https://ja.wikipedia.org/wiki/ジョン・レノン|", "|https://a.example|・|https://b.example|",
		"|https://fa.wikipedia.org/wiki/می\u200cخواهم|", "|o'brien@example.com|", "'|a@example.com|'",
	} {
		source := strings.ReplaceAll(want, "|", "")
		if got := html.UnescapeString(link.ReplaceAllString(render(t, source), "|")); !strings.HasSuffix(got, ">"+want+"</p>") {
			t.Errorf("%s gave %s", source, got)
		}
	}
	for source, want := range map[string]string{
		"**https://example.com**를":        `<strong><a href="https://example.com">https://example.com</a></strong>를`,
		"_see a@example.com_":             `<em>see <a href="mailto:a@example.com">a@example.com</a></em>`,
		"：www.example.com":                `href="http://www.example.com"`,
		"[at https://a.example](/b)":      `noreferrer">at https://a.example</a>`,
		"ftp://example.com/?a&copy;=b&c=": "<p>ftp://example.com/?a&amp;copy;=b&amp;c=</p>",
	} {
		if got := render(t, source); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, which lacks %s", source, got, want)
		}
	}
}

func TestEachBlockTakesItsOwnDirection(t *testing.T) {
	for source, want := range map[string]string{
		"שלום!\n\nHello!":            "<p dir=\"rtl\">שלום!</p>\n<p>Hello!</p>",
		"`main` مرحبا":               `<p dir="rtl">`,
		"- واحد\n- two\n- 3":         "<ul dir=\"rtl\">\n<li>واحد</li>\n<li dir=\"ltr\">two</li>\n<li>3</li>",
		"> ציטוט":                    `<blockquote dir="rtl">`,
		"שם|Name\n-|-":               `<table dir="rtl">`,
		"ראו https://example.com/a/": `<a href="https://example.com/a/" dir="ltr">`,
	} {
		if got := render(t, source); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, which lacks %s", source, got, want)
		}
	}
}
