package terms

import (
	"strings"
	"testing"
)

func TestTheMatchingLineIsMarkedAndCut(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, query, want string }{
		{"one red\ntwo  RED\tfishes\nred fish", "red fish", "two [RED] [fishes]"},
		{"Trip to Łódź, İstanbul", "lodz istanbul", "Trip to [Łódź], [İstanbul]"},
		{"C and cats\nUse C++ or C", "c++", "Use [C++] or C"},
		{"ASP.NET on a network", ".net", "ASP[.NET] on a network"},
		{"서버 오류를 고침", "오류가", "서버 [오류를] 고침"},
		{"東京都に行く", "京都", "東[京都]に行く"},
		{`{"city":"Lisbon"}`, "lisbon", `{"city":"[Lisbon]"}`},
		{strings.Repeat("long ", 100) + "needle" + strings.Repeat(" tail", 100), "needle",
			"…" + strings.Repeat("long ", 7) + "[needle]" + strings.Repeat(" tail", 31) + " tai…"},
		{strings.Repeat("x", 300), "x", "[" + strings.Repeat("x", 200) + "]…"},
		{"nothing here", "needle", ""},
	} {
		query := Query(c.query, false)
		line, _ := BestLine(c.text, query)
		got := ""
		for _, p := range Mark(line, query) {
			got += map[bool]string{true: "[" + p.Text + "]", false: p.Text}[p.Matches]
		}
		if got != c.want {
			t.Errorf("%q in %q gives %q, want %q", c.query, c.text, got, c.want)
		}
	}
}
