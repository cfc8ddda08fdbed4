package template

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board/internal/refusal"
)

func fillOne(t *testing.T, s Step, inputs ...Input) (Step, error) {
	t.Helper()
	names, err := inputsOf([]Step{s})
	if err != nil {
		t.Fatal(err)
	}
	copies, err := Template{Summary{Inputs: names}, []Step{s}}.Fill([]Set{{Inputs: inputs}}, time.Date(2027, 3, 9, 0, 0, 0, 0, time.UTC))
	if err != nil {
		return Step{}, err
	}
	return copies[0][0], nil
}

func TestWhatIsAnInput(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, want string // an empty want is the text itself
		inputs     []string
	}{
		{"{{a}}, {{ a }} and {{A}} on {{date}}, {{Date}}", "X, X and X on 2027-03-09, 2027-03-09", []string{"a"}},
		{"{{주제}}와 {{대상 독자}}, {{first-name}}{{n_2}}", "X와 X, XX", []string{"주제", "대상 독자", "first-name", "n_2"}},
		{"From {{start}} to {{end}}, for ${{amount}}", "From X to X, for $X", []string{"start", "end", "amount"}},
		{`\{{a}} is not {{b}}`, "{{a}} is not X", []string{"b"}},
		{"{{if .Ok}}{{.Name}}{{else}}{{ $x }}{{end}}", "", nil},
		{"{{#if ok}}yes{{else}}no{{/if}}", "", nil},
		{"${{ github.ref }} ${{secrets.KEY}} ${{ matrix }} ${{ always() }}", "", nil},
		{"{{}} {{ }} {{1}} {a} {{a} {{a\nb}} {{" + strings.Repeat("a", 41) + "}}", "", nil},
	} {
		step := Step{Description: c.text}
		if names, _ := inputsOf([]Step{step}); !slices.Equal(names, c.inputs) {
			t.Errorf("%q has the inputs %q", c.text, names)
			continue
		}
		var inputs []Input
		for _, name := range c.inputs {
			inputs = append(inputs, Input{strings.ToUpper(name), "X"})
		}
		if c.want == "" {
			c.want = c.text
		}
		if got, err := fillOne(t, step, inputs...); err != nil || got.Description != c.want {
			t.Errorf("%q became %q, %v", c.text, got.Description, err)
		}
	}
}

func TestAValueIsOnlyText(t *testing.T) {
	t.Parallel()
	const value = `{{b}}, {{date}}，$1 "},"type":"x" \`
	got, err := fillOne(t, Step{
		Description: "{{a}}{{b}}", Labels: []string{"on {{b}}"}, ResultSchema: `{"const":"{{a}}","title":"\\{{c}}"}`,
	}, Input{"a", value}, Input{"b", "Seoul, Korea、KR"})
	if err != nil {
		t.Fatal(err)
	}
	var schema map[string]string
	if err := json.Unmarshal([]byte(got.ResultSchema), &schema); err != nil || len(schema) != 2 || schema["const"] != value || schema["title"] != "{{c}}" {
		t.Errorf("the schema is %s", got.ResultSchema)
	}
	if got.Description != value+"Seoul, Korea、KR" || got.Labels[0] != "on Seoul Korea KR" {
		t.Errorf("the step is %+v", got)
	}
}

// It is not parallel, since it counts what the whole process allocates.
func TestAHugeResultIsRefusedBeforeItIsBuilt(t *testing.T) {
	step, value := Step{Description: strings.Repeat("{{a}}", 10_000)}, strings.Repeat("x", refusal.MaxBody) // 2.5 GiB
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := fillOne(t, step, Input{"a", value})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || refusal.Of(err).Code != refusal.TooLarge || used > 256<<20 {
		t.Errorf("it took %d bytes to say: %v", used, err)
	}
}
