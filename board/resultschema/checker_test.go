package resultschema_test

import (
	"strings"
	"testing"

	"docket/board/resultschema"
)

func TestOnlyAQuickMatchIsCheckedInsideTheTransaction(t *testing.T) {
	t.Parallel()
	schema, err := resultschema.Compile(`{"type": "array", "items": {"type": "integer"}}`)
	if err != nil {
		t.Fatal(err)
	}
	many := "[" + strings.Repeat("1,", 20_000)
	for _, c := range []struct {
		result          string
		putOff, matches bool
	}{
		{"[1]", false, true},
		{"[true]", true, false},
		{"[", true, false},
		{many + "1]", true, true},
		{many + "true]", true, false},
	} {
		var checker resultschema.Checker
		if err := checker.Check(schema, c.result); err != nil || checker.PutOff() != c.putOff {
			t.Errorf("%.20s at first: %v, put off: %v", c.result, err, checker.PutOff())
		}
		checker.CheckPutOff()
		if err := checker.Check(schema, c.result); (err == nil) != c.matches || checker.PutOff() {
			t.Errorf("%.20s again: %v, put off: %v", c.result, err, checker.PutOff())
		}
	}
}
