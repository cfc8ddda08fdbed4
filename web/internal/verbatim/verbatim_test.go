package verbatim

import (
	"fmt"
	"testing"
)

func TestHiddenCharactersAreNamed(t *testing.T) {
	for _, r := range "\x1b\r\u00a0\u00ad\u034f\u061c\u200b\u200d\u200f\u2028\u202e\u2066\u2800\u3000\u3164\ufe0f\ufeff\U000e0041" {
		text := "a" + string(r) + "b"
		if got, want := HTML(text), fmt.Sprintf("<span>a<mark>%U</mark>b</span>", r); got != want || !Hides(text) {
			t.Errorf("got %q, want %q and a warning", got, want)
		}
	}
}

func TestOrdinaryTextIsOnlyEscaped(t *testing.T) {
	const text = "\t한국어 é <b>\n- שלום\n"
	if got, want := HTML(text), "<span>\t한국어 é &lt;b&gt;\n</span><span>- שלום\n</span>"; got != want || Hides(text) {
		t.Errorf("got %q, want %q and no warning", got, want)
	}
	if Hides("a\r\nb") {
		t.Error("a Windows line ending gave a warning")
	}
}

func TestDiffLinesAreMarked(t *testing.T) {
	want := "<span class=\"hunk\">@@ -1 +1 @@\n</span><span> a\n</span><span class=\"removed\">-b\n</span><span class=\"added\">+c</span>"
	if got := HTML("@@ -1 +1 @@\n a\n-b\n+c"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEmojiRaiseNoAlarmButNothingHidesBehindOne(t *testing.T) {
	const scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
	for _, text := range []string{"❤️", "⚠️ ✔️", "1️⃣", "👩🏽\u200d💻", "👨\u200d👩\u200d👧\u200d👦", "🏳️\u200d🌈", "🧑🏿\u200d❤️\u200d💋\u200d🧑🏻", "🇰🇷", scotland} {
		if got := HTML(text); got != "<span>"+text+"</span>" || Hides(text) {
			t.Errorf("%+q gives %+q, or a warning", text, got)
		}
	}
	for _, text := range []string{"❤\ufe0f\ufe0f", "😀\ufe01", "😀\U000e0100", "😀\u200drm", "a\u200d😀", "1\ufe0f", "🏴\U000e0072\U000e006d\U000e007f"} {
		if !Hides(text) {
			t.Errorf("%+q gives no warning", text)
		}
	}
}

func TestChangesMarkWordsAndLeaveOutWhatStayed(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a <b> c", "a x\u202e c", "a <del>&lt;b&gt;</del><ins>x<mark>U+202E</mark></ins> c\n"},
		{"a", "a\r\nb", "a\n<ins>b\n</ins>"},
		{"", "a", "<ins>a\n</ins>"},
		{"so one two end", "so six ten end", "so <del>one two</del><ins>six ten</ins> end\n"},
		{"1\n2\n3\n4\nold\n6\n7\n8", "1\n2\n3\n4\nnew\n6\n7\n8", "<i>2 unchanged lines</i>3\n4\n<del>old</del><ins>new</ins>\n6\n7\n8\n"},
	} {
		if got := Changes(c.before, c.after); got != c.want {
			t.Errorf("from %q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
