package results_test

import (
	"slices"
	"strings"
	"testing"

	"docket/board/results"
)

func TestAValueIsShownAsItWasWritten(t *testing.T) {
	t.Parallel()
	o := results.Parse(` {"big": 12345678901234567890123, "price": 1.10, "low": -1E-7, "code": "007", "said": "\ud55c \"글\"\n",
		"list": [1.0, {"a": "<b>"}], "none": null, "twice": 1, "twice": true} `)
	for name, want := range map[string]string{
		"big": "12345678901234567890123", "price": "1.10", "low": "-1E-7", "code": "007", "said": "한 \"글\"\n",
		"list": `[1.0,{"a":"<b>"}]`, "none": "null", "twice": "true", "missing": "",
	} {
		if v := o.Values[name]; v.Text() != want || v.IsNumber() != slices.Contains([]string{"big", "price", "low"}, name) {
			t.Errorf("%s is %q, and a number: %v; want %q", name, v.Text(), v.IsNumber(), want)
		}
	}
	if got := strings.Join(o.Names, " "); got != "big price low code said list none twice" {
		t.Errorf("the names are %s", got)
	}
}

func TestOnlyAWholeObjectHasProperties(t *testing.T) {
	t.Parallel()
	for _, result := range []string{"", "nope", "42", "null", `[{"a": 1}]`, `{"a": 1`, `{"a": 1} and more`, `{"a": 1}{"b": 2}`} {
		if o := results.Parse(result); len(o.Names) > 0 {
			t.Errorf("%s has the properties %q", result, o.Names)
		}
	}
}

func TestColumnsFollowTheSchemaAndThenTheResults(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 101)
	last := results.Parse(`{"": 1, "` + long + `": 1, "b": 1, "a": 1, "z": 1}`)
	for schema, want := range map[string]string{
		"": "m z b", "true": "m z b", `{"properties": {"z": {}, "y": true}}`: "z y m", `{"properties": {"d": {}, "c": {}, "b": {}, "a": {}}}`: "d c b",
	} {
		c := results.NewColumns(schema, 3)
		c.Add(results.Parse(`{"m": 1, "z": 1}`))
		c.Add(last)
		if got := strings.Join(c.Names, " "); got != want {
			t.Errorf("with the schema %q the columns are %s, want %s", schema, got, want)
		}
		if rest := c.Rest(last); len(rest) < 3 || !slices.Contains(rest, long) || !slices.Contains(rest, "a") {
			t.Errorf("with the schema %q the rest is %q", schema, rest)
		}
	}
}
