package diff3_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/board/internal/diff3"
)

func TestChangesAreMergedUnlessTheyOverlap(t *testing.T) {
	const overlap = ""
	for _, c := range []struct{ base, a, b, want string }{
		{"a\nb", "A\nb", "a\nB", "A\nB"},
		{"a\nb", "a\nB", "a\nb\nc", "a\nB\nc"},
		{"a\nb\nc", "b\nc", "a\nb\nC", "b\nC"},
		{"One. Two.", "Uno. Two.", "One. Dos.", "Uno. Dos."},
		{"一。二。", "壹。二。", "一。貳。", "壹。貳。"},
		{"a\nb\nc", "A\nb\nc", "A\nb\nC", "A\nb\nC"},
		{"Buy 3 apples", "Buy 5 apples", "Buy 3 pears", overlap},
		{"a", "a\nb", "a\nc", overlap},
		{"a\nb\nc", "a\nc", "a\nB\nc", overlap},
		{"", "a", "b", overlap},
		{"a\nb", "", "a\nB", overlap},
	} {
		for _, pair := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			if got, ok := diff3.Merge(c.base, pair[0], pair[1]); got != c.want || ok != (c.want != overlap) {
				t.Errorf("%q with %q gave %q, %t", c.base, pair, got, ok)
			}
		}
	}
}

func TestAMergeKeepsEveryLineThatEitherSideWrote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func(own string) string {
			return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"x.", "y", "", own})).Draw(t, own), "\n")
		}
		base, a, b := text("z"), text("A"), text("B")
		if got, ok := diff3.Merge(base, a, base); got != a || !ok {
			t.Fatalf("one edit alone gave %q", got)
		}
		got, ok := diff3.Merge(base, a, b)
		if ok && (strings.Count(got, "A") != strings.Count(a, "A") || strings.Count(got, "B") != strings.Count(b, "B")) {
			t.Fatalf("got %q", got)
		}
	})
}
