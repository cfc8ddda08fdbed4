package template_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board/template"
)

// parsed writes each set as "LINE: NAME=VALUE ...", or gives the refusal.
func parsed(inputs, text string) string {
	sets, err := template.Summary{Name: "Check", Inputs: strings.Fields(inputs)}.ParseLines(text)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, set := range sets {
		line := fmt.Sprintf("%d:", set.Line)
		for _, in := range set.Inputs {
			line += fmt.Sprintf(" %s=<%s>", in.Name, in.Value)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " ")
}

func TestPastedLinesBecomeSetsOfInputs(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ inputs, text, want string }{
		{"claim", "Rome, Italy is \"old\"\n\n  a\tb  ", "1: claim=<Rome, Italy is \"old\"> 3: claim=<a\tb>"},
		{"claim", "\ufeffClaim\r\none\r\n \r\nclaim\rtwo\r\n", "2: claim=<one> 4: claim=<claim> 5: claim=<two>"},
		{"a b", "1,2\n\n3, \"4,5\"\n,\n  \n6,7,,", "1: a=<1> b=<2> 3: a=<3> b=<4,5> 6: a=<6> b=<7>"},
		{"a b", "\ufeffB,A\r\n서울,\"say \"\"hi\"\"\"\r\n", `2: b=<서울> a=<say "hi">`},
		{"a b", "\n1, one\t2\n\t\n\"x\ny\"\t3\n4\t5\t", "2: a=<1, one> b=<2> 4: a=<x\ny> b=<3> 6: a=<4> b=<5>"},
		{"a b", "5\" nail\t1\n\"Hi\" there\t2\n3\t4", `1: a=<5" nail> b=<1> 2: a=<"Hi" there> b=<2> 3: a=<3> b=<4>`},
		{"a b c", "1\t\t3", "1: a=<1> b=<> c=<3>"},
		{"a b", "a,a", "1: a=<a> b=<a>"},
	} {
		if got := parsed(c.inputs, c.text); got != c.want {
			t.Errorf("%q gave %q, want %q", c.text, got, c.want)
		}
	}
}

func TestBadPastedLinesAreRefusedByNumber(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ inputs, text, want string }{
		{"a b", "1,2\n\n3,4,5", "Line 3: It has 3 values, and needs 2"},
		{"a b", "1\t2\n3,4", "Line 2: It has 1 value, and needs 2"},
		{"a b", "1,2\n\"3,4\n5,6", "Line 2: A quote is out of place"},
		{"a b", "a,b\n\n", "There is nothing to start"},
		{"", "x", "takes no inputs"},
		{"a", "x\x00", "not plain text"},
		{"a", "a\n" + strings.Repeat("x\n", template.MaxSets+1), "Line 102: At most 100"},
		{"a b", strings.Repeat("x,y\n", 100_000), "Line 101: At most 100"},
	} {
		if got := parsed(c.inputs, c.text); !strings.Contains(got, c.want) {
			t.Errorf("%.30q gave %.200q, want %q", c.text, got, c.want)
		}
	}
	if got := parsed("a", "a\n"+strings.Repeat("x\n", template.MaxSets)); !strings.HasSuffix(got, "101: a=<x>") {
		t.Errorf("a header and the most lines gave %.100q", got)
	}
}
