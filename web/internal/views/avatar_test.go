package views

import "testing"

func TestInitialsTellSimilarNamesApart(t *testing.T) {
	for name, want := range map[string]string{
		"Ana": "A", "Ana Maria Lindgren": "AL", "writer-2": "W2", "élodie_b": "ÉB", "김 민준": "김", "🙂": "🙂", "": "",
	} {
		if got := initials(name); got != want {
			t.Errorf("%q has the initials %q, not %q", name, got, want)
		}
	}
}
