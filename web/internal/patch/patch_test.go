package patch_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"docket/web/internal/patch"
)

func list(t testing.TB, text string, from int) patch.Part {
	t.Helper()
	p, err := patch.List(strings.NewReader(text), from)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newFile(name, lines string) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n%s", name, strings.Count(lines, "\n"), lines)
}

// describe gives all that a file shows, but for its hunks' headers.
func describe(f patch.File) string {
	text := strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s +%d -%d", f.Change, f.OldPath, f.OldMode, f.Mode, f.Added, f.Removed)), " ")
	if f.Binary {
		text += " binary"
	}
	if f.Hides {
		text += " hides"
	}
	for _, l := range f.Lines {
		if l.Kind != patch.Hunk {
			text += fmt.Sprintf("|%s %d %d %s", l.Kind, l.Old, l.New, l.HTML())
		}
		if l.CRLF {
			text += " (CRLF)"
		}
	}
	return text
}

func TestWhatGitWritesIsReadAsGitMeantIt(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "user.name=Ana", "-c", "user.email=ana@example.com"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %s: %v", args, err)
		}
		return string(out)
	}
	write := func(files map[string]string) {
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		git("add", "-A")
	}
	git("init")
	write(map[string]string{"edit": "one\n-- two\nthree\n", "옛 이름": "kept\n", "gone": "bye\n", "run": "go\n", "open": "a", "dos": "a\r\nb\n", "logo": "\x00\x01"})
	git("commit", "-m", "Start")
	git("mv", "옛 이름", "새 이름")
	git("rm", "gone")
	write(map[string]string{
		"edit": "one\n++ <b>2</b>\nthree\n", "open": "b", "dos": "a\r\nb\r\n", "logo": "\x00\x02", "empty": "",
		"latin": "caf\xe9\n", "bidi": "a\u202eb\rc\n", "two\nlines\u202e": "x\n",
	})
	git("update-index", "--chmod=+x", "run")
	git("commit", "-m", "Change things")
	want := map[string]string{
		"edit":  "+1 -1|unchanged 1 1 one|removed 2 0 -- two|added 0 2 ++ &lt;b&gt;2&lt;/b&gt;|unchanged 3 3 three",
		"새 이름":  "Renamed 옛 이름 +0 -0",
		"gone":  "Deleted +0 -1|removed 1 0 bye",
		"run":   "100644 100755 +0 -0",
		"open":  "+1 -1|removed 1 0 a|remark 0 0 No newline at end of file|added 0 1 b|remark 0 0 No newline at end of file",
		"dos":   "+1 -1|unchanged 1 1 a (CRLF)|removed 2 0 b|added 0 2 b (CRLF)",
		"logo":  "+0 -0 binary",
		"empty": "New 100644 +0 -0",
		"latin": "New 100644 +1 -0 hides|added 0 1 caf<mark>0xE9</mark>",
		"bidi":  "New 100644 +1 -0 hides|added 0 1 a<mark>U+202E</mark>b<mark>U+000D</mark>c",

		"two<mark>U+000A</mark>lines<mark>U+202E</mark>": "New 100644 +1 -0 hides|added 0 1 x",
	}
	for _, option := range []string{"--patch", "--binary", "--no-prefix"} {
		p := list(t, git("diff", option, "HEAD^", "HEAD"), 0)
		if p.Total != (patch.Total{Files: len(want), Added: 6, Removed: 4}) || p.Incomplete {
			t.Errorf("%s: the total is %+v, incomplete: %t", option, p.Total, p.Incomplete)
		}
		for _, f := range p.Files {
			if got, path := describe(f), patch.Reveal(f.Path); got != want[path] {
				t.Errorf("%s: %q is\n%s, and not\n%s", option, path, got, want[path])
			}
		}
	}
	mail := list(t, git("format-patch", "--stdout", "--signature=Regards", "HEAD^"), 0)
	first, last := describe(mail.Files[0]), describe(mail.Files[len(mail.Files)-1])
	if mail.Total.Files != len(want) || !strings.Contains(first, "Change things") || !strings.Contains(last, "Regards") {
		t.Errorf("a mail has %d files, from %s to %s", mail.Total.Files, first, last)
	}
}

func TestColoursFollowEachSideOfAHunk(t *testing.T) {
	p := list(t, "--- a/x.go\n+++ b/x.go\n@@ -1,2 +1,2 @@\n-/* open\n+return \"<b>\"\n if */\n", 0)
	want := `+1 -1|removed 1 0 <span class="comment">/* open</span>` +
		`|added 0 1 <span class="keyword">return</span> <span class="string">&#34;&lt;b&gt;&#34;</span>|unchanged 2 2 <span class="keyword">if</span> */`
	if got := describe(p.Files[0]); got != want {
		t.Errorf("got %s", got)
	}
}

func TestPagesHoldEveryFileAndEveryLineOnce(t *testing.T) {
	var text, lines strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&lines, "+%d\n", i+1)
	}
	text.WriteString(newFile("long", lines.String()))
	for i := 1; i < 3000; i++ {
		text.WriteString(newFile(fmt.Sprint(i), "+x\n"))
	}
	for from := 0; from < 3000; from += 100 {
		if p := list(t, text.String(), from); len(p.Files) != 100 || p.Files[0].Index != from || p.Later != 2900-from || p.Total.Added != 6999 {
			t.Fatalf("from %d there are %d files, %d later, and %+v", from, len(p.Files), p.Later, p.Total)
		}
	}
	f := list(t, text.String(), 0).Files[0]
	if len(f.Lines) > 0 {
		t.Fatal("a long file is not folded")
	}
	seen := 0
	for f.Remaining() > 0 {
		p, err := patch.OneFile(strings.NewReader(text.String()), 0, f.Next)
		if f = p.Files[0]; err != nil || len(f.Lines) == 0 || len(f.Lines) > 1500 {
			t.Fatalf("a page has %d lines: %v", len(f.Lines), err)
		}
		for _, l := range f.Lines {
			if l.Index != seen || l.New != seen || seen > 0 && l.Text != fmt.Sprint(seen) {
				t.Fatalf("row %d is %+v", seen, l)
			}
			seen++
		}
	}
	if seen != 4001 {
		t.Errorf("%d rows were shown", seen)
	}
}

func TestALongLineIsCutBetweenCharactersAndCounted(t *testing.T) {
	l := list(t, newFile("min.js", "+"+strings.Repeat("가", 350_000)+"\n"), 0).Files[0].Lines[1]
	if l.HTML() != strings.Repeat("가", 666) || l.Omitted != 3*(350_000-666) {
		t.Errorf("%d bytes are kept, and %d left out", len(l.Text), l.Omitted)
	}
}

func TestWhatIsNoPartOfAFileIsShownOrReported(t *testing.T) {
	good := newFile("a", "+x\n")
	for _, text := range []string{"Dear Ana,\nhello\n", "\x00\xff\x01", "--- so\nwhat\n", strings.Repeat("\n", 2_000_000)} {
		if p := list(t, text, 0); p.Total != (patch.Total{}) {
			t.Errorf("%.20q has %+v", text, p.Total)
		}
	}
	for _, text := range []string{
		good + "junk\n@@ -1 +1 @@\n+stray\n", good + "stray\n" + good, good + "diff --git a/b b/b\nstray\n" + good,
		good + "diff --git a/b b/b\nstray\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n-a\n+b\n",
		"diff --git a/stray b/stray\nindex 1..2 100644\nBinary files a/stray and b/stray differ\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n-a\n+b\n",
	} {
		if p := list(t, text, 0); !slices.ContainsFunc(p.Files, func(f patch.File) bool { return strings.Contains(describe(f), "stray") }) {
			t.Errorf("text is hidden in %q", text)
		}
	}
	for _, text := range []string{good + "--- a/b\n+++ b/b\n@@ nonsense\n", good + newFile("b", strings.Repeat("+\n", 1_100_000))} {
		if p := list(t, text, 0); !p.Incomplete || len(p.Files) != 1 {
			t.Errorf("%.150q has %d files, incomplete: %t", text, len(p.Files), p.Incomplete)
		}
	}
	broken := errors.New("the database is down")
	if _, err := patch.List(io.MultiReader(strings.NewReader(good), iotest.ErrReader(broken)), 0); !errors.Is(err, broken) {
		t.Errorf("a failed read gives %v", err)
	}
}

func BenchmarkListing20MB(b *testing.B) {
	text := newFile("main.go", strings.Repeat("+\ttotal += price(item) * count // each\n", 520_000))
	b.ReportAllocs()
	for b.Loop() {
		list(b, text, 0)
	}
}
