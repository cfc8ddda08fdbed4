package markup_test

import (
	"strings"
	"testing"

	"docket/board/markup"
)

func TestOnlyANameInRunningTextIsAMention(t *testing.T) {
	names := []string{"Al", "Al Wu", "Bo", "al@example.com", "김민준", "이수", "علي", "İpek", "Işık", "Việt", "O'Brien", "राम"}
	for want, sources := range map[string][]string{
		"al": {
			"@al", "(@al)", "@al.", "@al's", "cc:@al", "담당：@al，", "请@al看看", "**@al**", "_@al_", "__@al, now__", "~~@al~~", "# @al", "> @al",
			"- [ ] @al", "a|b\n-|-\n@al|c", "`x` @al `y`", "an open ` @al", "[@al]", "@al @al", "https://example.com @al", "@al/ and", "\u200f@al",
		},
		"al,bo":          {"@al/@bo", "@al,@bo"},
		"AL WU":          {"@AL WU"},
		"al@example.com": {"@al@example.com."},
		"김민준":            {"@김민준님", "@김민준확인요"},
		"이수":             {"@이수", "@이수님", "@이수팀장님께", "@이수한테"},
		"علي":            {"شكرا @علي،", "و@علي"},
		"ışık,IŞIK":      {"@ışık'ın @IŞIK"},
		"Viê\u0323t":     {"@Viê\u0323t"},
		"O’Brien":        {"@O’Brien"},
		"राम":            {"@राम।", "⚠️@राम"},
		"ipek":           {"@ipek"},
		"": {
			"`@al`", "``a ` @al``", "`a\n@al`", "```\n@al\n```", "~~~\n@al", "    @al", "- a\n\n  ```\n  @al\n  ```", "```@al\nx\n```",
			"@al/widgets", "@al/*", "@al/_private", "@alan", "@al-x", "@al_b", "@al.example.com", "@al@social.example", "me@al", "my_@al", `\@al`,
			"@रामू", "@이수진님", "@al\u0301",
			"https://example.com/@al", "https://example.com/?by=@al", "주소：https://example.com/a,@al", "example.com/@al", "<https://example.com/?@al>",
			"[a](/users?by=@al)", `[a](/b "@al")`, "[@al](https://example.com/al)", "![@al](/a.png)", "[https://example.com/?by=@al]",
		},
	} {
		for _, source := range sources {
			if got := strings.Join(markup.Mentions(source, names), ","); got != want {
				t.Errorf("%q mentions %q, want %q", source, got, want)
			}
		}
	}
}

func FuzzAMentionIsInItsText(f *testing.F) {
	f.Add("**(@al)**를 https://a.b/(c)_d a_b@c.de [www.a.bc](x)\n\na|b\n-|-\n`\\|`|@al/@al")
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range markup.Mentions(source, []string{"al"}) {
			if !strings.Contains(source, "@"+name) {
				t.Errorf("%q mentions %q", source, name)
			}
		}
	})
}
